/* The score at which a step is held: given outright, or by a budget on an honest dataset. */
#pragma once

#include "core/base/buf.h"
#include "core/budget/budget.h"
#include "tui/cli/command.h"

/* Strings are borrowed. A zeroed one holds at no score. */
struct threshold {
    const char *monitor;
    const char *dataset; /* NULL unless the score comes from `budget` */
    struct budget budget;
    double score;
    bool holds_ties;       /* a step that scores just that is held */
    uint64_t honest_steps; /* these three are set by threshold_calibrate */
    uint64_t honest_above;
    uint64_t honest_ties;
};

/* Reads --hold-at, --calibrate and --monitor. A failure is one of usage. */
MUST_USE bool threshold_read(struct threshold *threshold, const struct invocation *call,
                             struct error *err);

/* With a dataset, works out the score. Refuses one that the rules in force did not score. */
MUST_USE bool threshold_calibrate(struct threshold *threshold, struct casefile *cf,
                                  struct error *err);

bool threshold_is_crossed(const struct threshold *threshold, double score);

/* Appends a sentence that says what is held, and why that. */
void threshold_describe(struct buf *out, const struct threshold *threshold);
