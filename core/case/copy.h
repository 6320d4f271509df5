/* For this folder: copying rows between cases, or within one. */
#pragma once

#include "core/case/query.h"

/* One trajectory of one case. */
struct holder {
    struct casefile *cf;
    int64_t key;
};

/* Runs `sql` on the holder's case for each row, with its key and then the row's columns. */
MUST_USE bool copy_each(struct query *rows, struct holder to, const char *sql, struct error *err);

/*
 * Copies a trajectory's facts and links as a hidden trajectory with an id of its own, taking turns
 * with other writers. Sets `to->key` as soon as there is something to remove.
 */
MUST_USE bool copy_facts(struct holder from, struct holder *to, struct error *err);
