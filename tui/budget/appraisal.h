/* What `budget` and `report` are asked of a study, and the answers. */
#pragma once

#include "tui/budget/flags.h"
#include "tui/budget/wording.h"

/* clang-format off */
#define APPRAISAL_FLAGS \
    QUESTION_FLAGS, \
    {"safety", "S", "find the least budget that reaches this safety"}, \
    {"score", "X", "find the budgets at which this score is audited"}, \
    {"rounds", "N", "bootstrap rounds for the 95% intervals: 1000 by default, 0 for none"}, \
    {"seed", "N", "seed of the bootstrap: 1 by default"}
/* clang-format on */

struct appraisal {
    struct question question;
    struct budget budget;
    bool budget_given;
    int64_t rounds;
    int64_t seed;
    double safety; /* to be reached, or NAN */
    double score;  /* to be placed, or NAN */

    struct reading reading;
    struct calibration calibration;
    struct arena arena;
};

/* Any failure is one of usage. Free the appraisal also after one. */
MUST_USE bool appraisal_read_flags(struct appraisal *appraisal, const struct invocation *call,
                                   struct error *err);
void appraisal_free(struct appraisal *appraisal);

/* With a safety to reach and no budget given, takes the least that reaches it. */
void appraisal_settle_budget(struct appraisal *appraisal, const struct study *study);

/* Fills the calibration and the reading, with its intervals. Borrows the study. */
MUST_USE bool appraisal_take(struct appraisal *appraisal, struct casefile *cf,
                             const struct study *study, struct error *err);

/* The answers to --safety (NAN if no budget reaches it) and to --score. */
double appraisal_least_budget(const struct appraisal *appraisal, const struct curve *curve);
struct audit_range appraisal_score_range(const struct appraisal *appraisal,
                                         const struct curve *curve);

/* Those answers, the question, and the calibration. */
void word_appraisal(struct wording *wording, const struct appraisal *appraisal);
