/*
 * For this folder: adds what one copy of a trajectory holds besides its facts to another copy. Each
 * rule picks the greatest under a fixed order, or takes a union, so no order of joining matters.
 */
#pragma once

#include "core/case/copy.h"
#include "core/case/merge.h"

struct join {
    struct merger *merger;
    const char *id;
    struct holder from;
    struct holder to;
    bool is_shorter; /* `from` has fewer facts, so its built-in scores are out of date */
    bool is_held;    /* `from` was in the case, and `to` is about to take its place */
};

/* Writes within the caller's transaction. */
MUST_USE bool join_opinions(const struct join *join, struct error *err);
