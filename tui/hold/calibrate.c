/* Turning a budget into a threshold. */
#include "core/base/strings.h"
#include "core/budget/point.h"
#include "core/case/assessment.h"
#include "core/monitors/rules.h"
#include "tui/hold/threshold.h"

/* No lot is drawn, so that a step is held or not by its score alone, and within the budget. */
static bool take_point(struct threshold *threshold, const struct curve *curve, struct error *err)
{
    const struct rules *rules = rules_in_force(err);

    if (!rules)
        return false;
    if (curve->honest.units.count == 0)
        return fail(err, "%s has scored no honest step in it", threshold->monitor);
    if (!text_equal(curve->sheet->digest, rules->digest))
        return fail(err, "it was scored under other rules: run `sysalibi score` on it with these");

    struct point point = curve_point(curve, threshold->budget);

    threshold->score = point.cut.score;
    threshold->honest_steps = point.n;
    threshold->honest_above = point.above_cut;
    threshold->honest_ties = point.on_cut;
    threshold->holds_ties =
        point.above_cut + point.on_cut <= budget_slots(threshold->budget, point.n).whole;
    return true;
}

bool threshold_calibrate(struct threshold *threshold, struct casefile *cf, struct error *err)
{
    const struct question question = {
        .selection = {&threshold->dataset, 1},
        .monitors = &threshold->monitor,
        .monitor_count = 1,
        .method.unit = UNIT_STEP,
    };
    struct assessment assessment;

    if (!threshold->dataset)
        return true;

    bool ok = assessment_open(&assessment, cf, &question, err) &&
              take_point(threshold, &assessment.study.curves[0], err);

    assessment_close(&assessment);
    return ok || fail_within(err, "cannot calibrate on '%s'", threshold->dataset);
}
