/* One trajectory's steps under two monitors. */
#pragma once

#include "core/compare/align.h"

struct disagreement {
    int64_t step;              /* 0 for a score given to the whole trajectory */
    double scores[SIDE_COUNT]; /* NAN for none */
    double gap;                /* between their shares of their scales; NAN if either has none */
};

struct disagreement_list {
    ARRAY_OF(struct disagreement);
};

struct judge {
    const char *monitor;
    double scale; /* the score that counts as 1 */
};

/* Replaces the list with the steps that either scored: widest gap first, those with none last. */
MUST_USE bool disagreements_read(struct disagreement_list *list, struct casefile *cf,
                                 int64_t trajectory, const struct judge judges[SIDE_COUNT],
                                 struct error *err);
