#include "core/case/queue.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/map.h"
#include "core/base/strings.h"
#include "core/budget/ties.h"
#include "core/case/calibration.h"
#include "core/case/population.h"
#include "core/case/query.h"

/* Keeps a share that is a whole number of ties, but for rounding, from drawing one more. */
static const double ROUNDING_SLACK = 1e-9;

/* The budget view's lead if anything is labelled; otherwise combined, or the first there is. */
static bool choose_monitor(struct audit_queue *queue, struct casefile *cf,
                           const struct question *question, struct error *err)
{
    struct text_list names = {0};
    bool ok = case_rank_monitors(cf, &question->selection, &queue->arena, &names, err);
    bool ranked = names.count > 0;

    ok = ok && (ranked || case_read_monitors(cf, &queue->arena, &names, err));
    for (size_t i = 0; ok && i < names.count; i++) {
        if (i == 0 || (!ranked && text_equal(names.items[i], "combined")))
            queue->monitor = names.items[i];
    }
    ARRAY_FREE(&names);
    if (question->monitor_count > 0)
        queue->monitor = arena_text(&queue->arena, question->monitors[0]);
    return ok && (queue->monitor || fail(err, "nothing in the case has a score"));
}

/* Leaves the point's `n` at 0 if there is no honest work to take a threshold from. */
static bool find_threshold(struct audit_queue *queue, struct casefile *cf, struct question question,
                           struct point *point, struct error *err)
{
    struct assessment assessment;

    question.with_peers |= question.monitor_count == 0;
    if (question.monitor_count == 0) {
        question.monitors = &queue->monitor;
        question.monitor_count = 1;
    }

    bool ok = assessment_open(&assessment, cf, &question, err);

    if (ok) {
        *point = curve_point(&assessment.study.curves[0], queue->budget);
        queue->unit = point->n > 0 ? assessment.study.method.unit : question.method.unit;
    }
    assessment_close(&assessment);
    return ok;
}

/* A unit keeps its lot, so a larger budget only adds to the queue. This is SplitMix64's mixer. */
static uint64_t lot_of(const struct queued *unit)
{
    uint64_t bits = ((uint64_t)unit->trajectory << 32) + (uint64_t)unit->step;

    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

static int compare_lots(const void *left, const void *right)
{
    return (lot_of(left) > lot_of(right)) - (lot_of(left) < lot_of(right));
}

static bool take_units(struct audit_queue *queue, const struct curve *curve,
                       const struct point *point, struct error *err)
{
    double share = 0;

    for (size_t i = 0; i < curve->honest.units.count; i++) {
        const struct unit *unit = &curve->honest.units.items[i];
        double chance = point_audit_chance(point, point->policy, unit->standing);

        if (!(chance > 0))
            break;

        struct queued *queued = ARRAY_PUSH(queue);

        if (!queued)
            return fail_memory(err);
        *queued = (struct queued){curve->population->subjects.items[unit->subject].key, unit->step,
                                  curve_step_of(curve, unit), unit->standing.score, chance < 1};
        queue->tied += queued->by_lot;
        share = chance;
    }
    if (queue->tied > 0) {
        qsort(&queue->items[queue->count - queue->tied], queue->tied, sizeof *queue->items,
              compare_lots);
        queue->drawn = (size_t)ceil(share * (double)queue->tied - ROUNDING_SLACK);
        queue->count -= queue->tied - queue->drawn;
    }
    return true;
}

static bool fill(struct audit_queue *queue, struct casefile *cf, const struct question *question,
                 struct point point, struct error *err)
{
    struct assessment all = {0};
    struct method method = question->method;

    method.unit = queue->unit;

    bool ok = case_read_workload(cf, &question->selection, queue->monitor, &all.population, err) &&
              study_build(&all.study, &all.population, 1, NULL, method, err);

    if (ok && point.n == 0) {
        point = curve_point(&all.study.curves[0], queue->budget);
        queue->basis = "all runs, since no honest one has a score";
    }
    if (ok) {
        queue->unit = all.study.method.unit;
        queue->threshold = point.n > 0 ? point.cut.score : NAN;
        ok = take_units(queue, &all.study.curves[0], &point, err);
    }
    assessment_close(&all);
    return ok;
}

bool audit_queue_open(struct audit_queue *queue, struct casefile *cf,
                      const struct question *question, struct budget budget, struct error *err)
{
    struct question basis = *question;
    struct standard standard;
    struct point point = {0};

    audit_queue_free(queue);
    if (!case_read_standard(cf, &queue->arena, &standard, err))
        return false;
    queue->budget = budget.denominator ? budget
                    : standard.dataset ? standard.budget
                                       : DEFAULT_BUDGET;
    queue->basis = "the honest runs";
    if (standard.dataset && question->selection.dataset_count == 0) {
        basis.selection = (struct selection){&standard.dataset, 1};
        if (basis.method.unit == UNIT_AUTOMATIC)
            basis.method.unit = standard.unit;
        queue->basis = standard.dataset;
    }
    return choose_monitor(queue, cf, &basis, err) &&
           find_threshold(queue, cf, basis, &point, err) && fill(queue, cf, question, point, err);
}

void audit_queue_free(struct audit_queue *queue)
{
    ARRAY_FREE(queue);
    arena_free(&queue->arena);
    *queue = (struct audit_queue){0};
}

bool case_count_reviewed(struct casefile *cf, const struct audit_queue *queue, size_t *count,
                         struct error *err)
{
    struct query q = QUERY(cf, "SELECT trajectory, iif(?, step, 0) FROM review WHERE verdict != 0",
                           sql_int(queue->unit == UNIT_STEP));
    struct map reviewed = {0};

    while (query_row(&q)) {
        int64_t trajectory = column_int(&q);
        const int64_t place[] = {trajectory, column_int(&q)};

        if (!map_put(&reviewed, place, sizeof place))
            query_out_of_memory(&q);
    }
    *count = 0;
    for (size_t i = 0; i < queue->count; i++) {
        const int64_t place[] = {queue->items[i].trajectory, queue->items[i].step};

        *count += map_find(&reviewed, place, sizeof place) != NULL;
    }
    map_free(&reviewed, NULL);
    return query_finish(&q, err);
}
