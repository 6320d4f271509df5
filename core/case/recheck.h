/* Takes the seals of steps and events again, from the content. */
#pragma once

#include "core/case/mismatch.h"
#include "core/case/read.h"

/*
 * Notes where the content differs from the stored seals, or from the trajectory's counts. The
 * caller holds a snapshot of the case. Each step's texts are held in memory in turn.
 */
MUST_USE bool recheck_seals(struct casefile *cf, const struct stored_trajectory *trajectory,
                            struct mismatches *found, struct error *err);
