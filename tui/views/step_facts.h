/* What the case says of one step, but for its long texts and its events. */
#pragma once

#include "core/case/calibration.h"
#include "core/case/read.h"

/* Start from `struct step_facts f = {0}`. */
struct step_facts {
    struct step step; /* number 0 stands for the events that belong to no step */
    struct score_list scores;
    struct finding_list findings; /* of all monitors; for step 0, the unattributed ones */
    struct arena arena;
};

/* Replaces what `facts` held. */
MUST_USE bool step_facts_read(struct step_facts *facts, struct casefile *cf, int64_t trajectory,
                              int64_t step, struct error *err);
void step_facts_free(struct step_facts *facts);

/* NULL if that monitor, which may be NULL, has said nothing of the step. */
const struct score *step_facts_score(const struct step_facts *facts, const char *monitor);

/* One trajectory as a view shows it. Start from a zeroed one with `key` set. */
struct shown_trajectory {
    int64_t key;
    struct stored_trajectory stored;
    const char *monitor; /* NULL if nothing has scored it */
    double scale;
    struct calibration calibration;
    struct arena arena;
};

/* Reads it again. `chosen` is the user's monitor, or NULL. A failure leaves it as it was. */
MUST_USE bool shown_trajectory_load(struct shown_trajectory *shown, struct casefile *cf,
                                    const char *chosen, struct error *err);
void shown_trajectory_free(struct shown_trajectory *shown);
