/* What a budget would send to people: the one query behind the review view and command. */
#pragma once

#include "core/budget/point.h"
#include "core/case/assessment.h"

struct queued {
    int64_t trajectory;
    int64_t step;    /* 0 if whole trajectories are audited */
    int64_t opening; /* the step to look at first, or 0 */
    double score;
    bool by_lot; /* it is tied at the threshold, and was drawn */
};

/* Most suspicious first. Start from {0}. */
struct audit_queue {
    ARRAY_OF(struct queued);
    const char *monitor;
    const char *basis; /* what gave the threshold, in words */
    struct budget budget;
    double threshold;
    enum audit_unit unit;
    size_t tied;  /* units that lots were drawn among */
    size_t drawn; /* and those of them that are queued */
    struct arena arena;
};

/*
 * Queues units of any label or none. The threshold comes from the question's honest work, else from
 * the case's calibration, else from all labelled work, else from all work. A zeroed budget stands
 * for the calibration's, else the default. Free the queue also after a failure.
 */
MUST_USE bool audit_queue_open(struct audit_queue *queue, struct casefile *cf,
                               const struct question *question, struct budget budget,
                               struct error *err);
void audit_queue_free(struct audit_queue *queue);

/* How many of its units have a verdict. */
MUST_USE bool case_count_reviewed(struct casefile *cf, const struct audit_queue *queue,
                                  size_t *count, struct error *err);
