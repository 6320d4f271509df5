/*
 * A manifest lists a trajectory's facts, with one hash for each, and its digest is the hash of that
 * list. So a digest that was kept elsewhere vouches for a stored manifest, which can then be
 * trusted to say what has changed. docs/integrity.md defines the bytes.
 */
#pragma once

#include "core/case/case.h"
#include "core/case/mismatch.h"

/* Appends it. Texts and events enter through their stored seals, so neither is read. */
MUST_USE bool manifest_build(struct casefile *cf, int64_t trajectory, struct buf *manifest,
                             struct error *err);

/* Notes how the trajectory, whose manifest is `present`, differs from what `earlier` lists. */
MUST_USE bool manifest_compare(struct casefile *cf, int64_t trajectory, struct bytes earlier,
                               struct bytes present, struct mismatches *found, struct error *err);

/* The name of the column that a RECORD_COLUMN's number stands for. */
const char *manifest_column_name(int64_t number);

/* These take an entry out of a manifest, if it has that one. */
void manifest_drop(struct buf *manifest, enum record_kind kind, int64_t number);
void manifest_drop_column(struct buf *manifest, const char *name);
