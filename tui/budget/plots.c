#include "tui/budget/plots.h"

#include <math.h>

#define PLOT_DENOMINATOR UINT64_C(1000000000000)

int plot_decades(const struct study *study)
{
    return (int)lround(-log10(budget_value(budget_floor(study->curves[0].honest.units.count))));
}

bool plot_shows_spending(const struct study *study)
{
    return study->attacks.count == 0;
}

static double height_of(const struct study *study, const struct point *point,
                        enum tie_policy policy)
{
    const struct audit *audit = &point->audits[policy];

    return plot_shows_spending(study) ? audit->audited / point->slots / 2 : audit->safety;
}

struct plot_heights plot_heights_at(const struct study *study, size_t curve, double x)
{
    double share = pow(10, (x - 1) * plot_decades(study));
    struct budget budget = {(uint64_t)llround(share * PLOT_DENOMINATOR), PLOT_DENOMINATOR};
    struct point point = curve_point(&study->curves[curve], budget);

    return (struct plot_heights){height_of(study, &point, point.policy),
                                 height_of(study, &point, TIES_NONE),
                                 height_of(study, &point, TIES_ALL)};
}
