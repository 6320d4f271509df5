/* The steps of running recordings that score high enough to call for attention. */
#pragma once

#include "core/case/read.h"

/* Appends the keys of the trajectories that are marked live. */
MUST_USE bool case_select_live(struct casefile *cf, struct key_list *keys, struct error *err);

/*
 * Appends, in order and without their monitor or reason, the step scores of at least `least`.
 * While there are no steps, step 0 has the score.
 */
MUST_USE bool case_read_high_scores(struct casefile *cf, int64_t trajectory, const char *monitor,
                                    double least, struct score_list *scores, struct error *err);
