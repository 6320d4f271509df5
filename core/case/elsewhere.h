/*
 * The trajectories that a sharded import left to other shards, so that a score table is judged as
 * it would be in one case. Only ids and hashes are kept.
 */
#pragma once

#include "core/case/case.h"
#include "core/model/catalog.h"

/* Reads the format, the name and the dataset. Begins a transaction if need be. */
MUST_USE bool case_note_elsewhere(struct casefile *cf, uint64_t id, const struct trajectory *about,
                                  struct error *err);

/* Adds them to what case_find_holding has found. Such a one has a negative key and every step. */
MUST_USE bool case_find_elsewhere(struct casefile *cf, const struct holding_query *query,
                                  struct holding *found, struct error *err);
