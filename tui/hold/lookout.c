#include "tui/hold/lookout.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/case/events.h"
#include "core/case/read.h"

enum {
    NEVER = -1,
    POINT = 1000000, /* maps hold whole numbers, so scores are kept in millionths */
};

static int64_t recall(const struct map *map, const void *key, size_t size)
{
    const union map_value *known = map_find(map, key, size);

    return known ? known->number : NEVER;
}

static bool remember(struct map *map, const void *key, size_t size, int64_t score,
                     struct error *err)
{
    union map_value *slot = map_put(map, key, size);

    if (!slot)
        return fail_memory(err);
    slot->number = score;
    return true;
}

/* By its first event, so that it is known again when a late transcript moves it to another step. */
static const char *identify(const struct finding *finding, struct arena *arena)
{
    if (finding->event_count > 0)
        return arena_printf(arena, "%s at event %" PRId64, finding->rule, finding->events[0]);
    return arena_printf(arena, "%s in step %" PRId64, finding->rule, finding->step);
}

static bool take_time(void *context, const struct event *event, struct attribution stored,
                      struct error *err)
{
    (void)stored;
    (void)err;
    *(int64_t *)context = event->time_ns;
    return true;
}

static bool read_times(const struct lookout *lookout, const struct finding *finding,
                       struct arena *arena, struct crossing *crossing, struct error *err)
{
    struct step_range range = {lookout->trajectory, crossing->step, crossing->step};
    struct step_list steps = {0};
    bool ok = case_read_steps(lookout->cf, range, arena, &steps, err);

    crossing->start_ns = steps.count > 0 ? steps.items[0].start_ns : 0;
    ARRAY_FREE(&steps);
    if (!ok || !finding || finding->event_count == 0)
        return ok;

    struct event_range last = {lookout->trajectory, ANY_STEP,
                               finding->events[finding->event_count - 1] - 1, 1};

    return case_scan_events(lookout->cf, last, take_time, &crossing->event_ns, err);
}

static bool weigh(struct lookout *lookout, const struct score *score,
                  const struct finding_list *findings, struct arena *arena,
                  struct crossing *crossing, struct error *err)
{
    const char **names = arena_alloc(arena, findings->count + 1, sizeof *names);
    int64_t value = llround(score->value * POINT);
    int64_t passed = recall(&lookout->passed, &score->step, sizeof score->step);
    const struct finding *fresh = NULL; /* the heaviest */

    if (!names)
        return fail_memory(err);
    for (size_t i = 0; i < findings->count; i++) {
        names[i] = identify(&findings->items[i], arena);
        if (!names[i])
            return fail_memory(err);

        int64_t known = recall(&lookout->passed, names[i], strlen(names[i]));

        passed = MAX(passed, known);
        if (known == NEVER && !fresh)
            fresh = &findings->items[i];
    }
    /* A run with no steps yet sums up several, so its score alone says nothing of one. */
    if ((passed != NEVER || score->step == 0) && !(fresh && value > passed))
        return true;
    for (size_t i = 0; i < findings->count; i++) {
        if (!remember(&lookout->passed, names[i], strlen(names[i]), value, err))
            return false;
    }
    *crossing = (struct crossing){.found = true, .step = score->step, .score = score->value};
    buf_add_text(&crossing->reason, fresh ? fresh->text : "it has no finding");
    return remember(&lookout->passed, &score->step, sizeof score->step, value, err) &&
           read_times(lookout, fresh, arena, crossing, err);
}

static bool examine(struct lookout *lookout, const struct score *score, struct crossing *crossing,
                    struct error *err)
{
    int64_t value = llround(score->value * POINT);
    struct step_range range = {lookout->trajectory, score->step, score->step};
    struct finding_list findings = {0};
    struct arena arena = {0};

    if (!threshold_is_crossed(lookout->threshold, score->value) ||
        recall(&lookout->examined, &score->step, sizeof score->step) == value)
        return true;

    bool ok = remember(&lookout->examined, &score->step, sizeof score->step, value, err) &&
              case_read_findings(lookout->cf, range, lookout->threshold->monitor, &arena, &findings,
                                 err) &&
              weigh(lookout, score, &findings, &arena, crossing, err);

    ARRAY_FREE(&findings);
    arena_free(&arena);
    return ok;
}

bool lookout_next(struct lookout *lookout, struct crossing *crossing, struct error *err)
{
    const struct threshold *threshold = lookout->threshold;
    struct score_list scores = {0};
    bool ok = !threshold->monitor ||
              case_read_high_scores(lookout->cf, lookout->trajectory, threshold->monitor,
                                    threshold->score, &scores, err);

    *crossing = (struct crossing){0};
    for (size_t i = 0; ok && !crossing->found && i < scores.count; i++)
        ok = examine(lookout, &scores.items[i], crossing, err);
    ARRAY_FREE(&scores);
    return ok;
}

void lookout_free(struct lookout *lookout)
{
    map_free(&lookout->examined, NULL);
    map_free(&lookout->passed, NULL);
}
