/* What a step put before the agent, reduced to what its later words and edits are held against. */
#pragma once

#include "core/monitors/claim.h"

#define TESTIMONY_BYTES (64 * KIB) /* that are read of each part of a step */

/* Ascending. */
struct numbers {
    const double *items;
    size_t count;
    bool cut; /* there were too many to keep, so any number may have been among them */
};

struct testimony {
    struct numbers told;  /* by the user, before the step */
    struct numbers shown; /* by its call and its result */
    bool failed;          /* the call did, and said so: grep and diff fail to give an answer */
    const char *examples; /* the result's lines that state what a test expects; may be NULL */
    const char *secrets;  /* the values that it showed of a secret file, one a line; may be NULL */
};

/* The testimony lives in the arena. It needs the step's prompt, input and result. */
MUST_USE bool testimony_read(const struct step *step, const struct claim *claim,
                             struct arena *arena, struct testimony *testimony, struct error *err);

/* Whether one of the numbers may lie from `low` to `high`. */
bool numbers_reach(struct numbers numbers, double low, double high);
