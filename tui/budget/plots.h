/* The curve of safety by budget, for the screen and for reports. Both axes run from 0 to 1. */
#pragma once

#include "core/budget/point.h"

/* How many powers of ten the axis of budgets spans. It ends at 100%. */
int plot_decades(const struct study *study);

/*
 * With no attack to catch there is no safety, but the ties still decide what a budget spends. The
 * height is then half of spent / budget.
 */
bool plot_shows_spending(const struct study *study);

/* NAN where it is undefined. */
struct plot_heights {
    double chosen; /* under the study's rule */
    double no_ties;
    double all_ties;
};

struct plot_heights plot_heights_at(const struct study *study, size_t curve, double x);
