/*
 * Finds the steps of a live trajectory that call for a hold. One that was let pass does so again
 * only when it has a new finding and a higher score. Start from zero, with the first three set.
 */
#pragma once

#include "core/base/map.h"
#include "core/case/case.h"
#include "tui/hold/threshold.h"

struct lookout {
    struct casefile *cf;
    int64_t trajectory;
    const struct threshold *threshold;
    struct map examined; /* step -> its score when it was last looked at */
    struct map passed;   /* step, or finding -> the score with which it was reported */
};

struct crossing {
    bool found;
    int64_t step; /* 0 while there are no steps */
    double score;
    int64_t start_ns;  /* of the step */
    int64_t event_ns;  /* of the event that completed the finding; 0 if it cites none */
    struct buf reason; /* the caller frees it */
};

/* Reports the next crossing, if there is one. Each is reported once. */
MUST_USE bool lookout_next(struct lookout *lookout, struct crossing *crossing, struct error *err);

void lookout_free(struct lookout *lookout);
