/*
 * The honest dataset and the budget that a case remembers, which give live and unlabelled runs
 * their threshold.
 */
#pragma once

#include "core/base/buf.h"
#include "core/budget/inverse.h"
#include "core/case/case.h"

/* What the case remembers. */
struct standard {
    const char *dataset; /* NULL for none */
    struct budget budget;
    enum audit_unit unit;
};

/* Commits. A dataset with no honest trajectory is refused, and a NULL one forgets the standard. */
MUST_USE bool case_calibrate(struct casefile *cf, struct standard standard, struct error *err);

MUST_USE bool case_read_standard(struct casefile *cf, struct arena *arena,
                                 struct standard *standard, struct error *err);

/* The standard, applied to one monitor by the exact rule. Start from {0}. */
struct calibration {
    struct standard standard;
    bool known;         /* if not, show "uncalibrated" */
    bool ranged;        /* scores can be placed among honest ones: see calibration_audit_range */
    struct point point; /* if known; its cut's score is the threshold */

    struct assessment *assessment;
    struct buf basis; /* all that the assessment depends on, so that a refresh can keep it */
    struct arena arena;
};

/*
 * Works out the threshold of `monitor`, which may be NULL. It is not known if there is no standard,
 * if the monitor has not scored the standard's honest work, or if it scored that and `trajectory`
 * (0 for none) in different configurations. This is cheap while the standard's scores stay the
 * same.
 */
MUST_USE bool calibration_refresh(struct calibration *calibration, struct casefile *cf,
                                  const char *monitor, int64_t trajectory, struct error *err);

/* The chance that this score is audited. NAN if it is NAN, or the threshold is not known. */
double calibration_audit_chance(const struct calibration *calibration, double score);

/*
 * The budgets at which a score is audited. `ranged` must be set, which it is if the threshold is
 * known. With no standard, a finished and labelled trajectory is ranged among all labelled ones,
 * unless they are too many to read without a pause.
 */
struct audit_range calibration_audit_range(const struct calibration *calibration, double score);

/* What ranges are measured against, in words. */
const char *calibration_source(const struct calibration *calibration);

void calibration_free(struct calibration *calibration);
