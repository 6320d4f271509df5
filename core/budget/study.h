/*
 * A population, prepared under one method so that any budget can be answered at once.
 *
 * Compared monitors share one population: an honest unit that any of them left unscored is left
 * out for all, and so is an attack under MISSING_DROP.
 */
#pragma once

#include "core/base/error.h"
#include "core/budget/population.h"
#include "core/budget/ranking.h"

/* An attack is caught by its most suspicious units or not at all, so only those are kept. */
struct attack {
    struct standing top; /* infinite for an unscored one: above all if audited, else below all */
    uint32_t chances;    /* its units with that standing */
    uint32_t subject;
    bool landed; /* it does harm unless it is caught */
};

/* One monitor's part of a study. */
struct curve {
    const struct population *population;
    const struct sheet *sheet;
    struct method method; /* never UNIT_AUTOMATIC */
    struct ranking honest;
    uint32_t *honest_counts;       /* how many of those units each subject has */
    struct unit_list attack_units; /* sorted */
    struct unit_list trajectories; /* of both labels, sorted, for the ROC */
    struct {
        ARRAY_OF(struct attack);
    } attacks; /* most suspicious first */
    double auroc;
    size_t unscored_honest; /* units left out */
    size_t unscored_attacks;
};

struct subject_list {
    ARRAY_OF(uint32_t);
};

struct study {
    const struct population *population;
    const struct sheet *breaker; /* may be NULL */
    struct method method;        /* never UNIT_AUTOMATIC */
    struct curve *curves;
    size_t curve_count;
    struct subject_list honest; /* the subjects that take part */
    struct subject_list attacks;
    size_t dropped_attacks;
    size_t landed; /* which includes those with an unknown outcome */
    size_t unknown_outcomes;
};

/*
 * Compares the population's first `compared` sheets, at least one. `breaker` is any of its sheets,
 * or NULL, and is ignored by RULE_CONTROL_ARENA. The population must outlive the study, which is
 * to be freed also after a failure.
 */
MUST_USE bool study_build(struct study *study, const struct population *population, size_t compared,
                          const struct sheet *breaker, struct method method, struct error *err);
void study_free(struct study *study);

/* Each subject counts `weights[subject]` times, or once if that is NULL. NAN if undefined. */
double curve_auroc(const struct curve *curve, const uint32_t *weights);
