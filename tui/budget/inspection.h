/* The ties at one budget: the one query behind the ties view and the `ties` command. */
#pragma once

#include "core/budget/ties.h"
#include "core/case/assessment.h"
#include "core/case/caption.h"
#include "tui/budget/wording.h"
#include "tui/cli/table.h"

#define DEFAULT_NEAR 5

/* Start from a zeroed one with `budget` and `near` set. It must not move once opened. */
struct inspection {
    struct budget budget;
    size_t near;                  /* how many units to list on each side of the ties */
    struct assessment assessment; /* has every monitor's sheet, and no tie-breaker */
    struct study broken;          /* the same under the tie-breaker; zeroed if there is none */
    struct reading reading;       /* of whichever of the two is in use */
    struct tie_list rows;
};

/* Replaces what it held. After any failure there are no rows, and `reading` has no study. */
MUST_USE bool inspection_open(struct inspection *inspection, struct casefile *cf,
                              const struct question *question, struct error *err);
void inspection_close(struct inspection *inspection);

/* Lists the ties again, after `budget` has changed. */
MUST_USE bool inspection_refresh(struct inspection *inspection, struct error *err);

/* Orders the ties by one of the population's sheets or, for NULL, by none. */
MUST_USE bool inspection_break_ties(struct inspection *inspection, const struct sheet *breaker,
                                    struct error *err);

/* What the rule achieves with no tie-breaker. */
struct audit inspection_unbroken(const struct inspection *inspection);

/* The attacks that hang on the ties, and the tie-breaker's gain. */
void word_stakes(struct wording *wording, const struct inspection *inspection);

/* The three outcomes, then that, and warnings. */
void word_inspection(struct wording *wording, const struct inspection *inspection);

/* All that is said of one row. */
struct tie {
    struct tie_row row;
    int64_t trajectory;
    int64_t step; /* see curve_step_of */
    enum label label;
    struct caption caption;
    double audit_chance;
    double catch_chance; /* of its attack; NAN for an honest unit */
    struct audit_range range;
};

MUST_USE bool inspection_read(const struct inspection *inspection, struct casefile *cf,
                              size_t index, struct arena *arena, struct tie *tie,
                              struct error *err);

/* The score that the population's sheet at `index` gave it, or NAN. The lead's sheet is first. */
double tie_score(const struct inspection *inspection, const struct tie *tie, size_t index);

/* Adds its row, and to an empty table the columns first. */
void inspection_tabulate(const struct inspection *inspection, const struct tie *tie,
                         struct table *table);
