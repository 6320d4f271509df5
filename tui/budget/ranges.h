/* For `show`: the budgets at which each step of one trajectory is audited, by each monitor. */
#pragma once

#include "core/case/calibration.h"
#include "tui/cli/dossier.h"

struct ranges {
    const struct stored_trajectory *trajectory;
    struct calibration *calibrations; /* one for each of its scores */
};

/* Borrows the trajectory. Free the ranges also after a failure. */
MUST_USE bool ranges_read(struct ranges *ranges, struct casefile *cf,
                          const struct stored_trajectory *trajectory, struct error *err);
void ranges_free(struct ranges *ranges);

/* Both leave out a monitor with no score for the step, or no honest scores to set it against. */
json_t *json_of_ranges(const struct ranges *ranges, const struct dossier *dossier);
void ranges_write(struct buf *out, const struct ranges *ranges, const struct dossier *dossier);
