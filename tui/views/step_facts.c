#include "tui/views/step_facts.h"

#include <inttypes.h>

#include "core/base/strings.h"
#include "tui/views/scores.h"

static bool read_unattributed(struct step_facts *facts, struct casefile *cf, int64_t trajectory,
                              struct error *err)
{
    struct finding_list *findings = &facts->findings;
    bool ok = case_read_findings(cf, (struct step_range){trajectory, 0, INT64_MAX}, NULL,
                                 &facts->arena, findings, err);
    size_t kept = 0;

    for (size_t i = 0; i < findings->count; i++) {
        if (findings->items[i].unattributed)
            findings->items[kept++] = findings->items[i];
    }
    findings->count = kept;
    return ok;
}

bool step_facts_read(struct step_facts *facts, struct casefile *cf, int64_t trajectory,
                     int64_t step, struct error *err)
{
    struct step_range range = {trajectory, step, step};
    struct step_list steps = {0};

    step_facts_free(facts);
    if (step == 0)
        return read_unattributed(facts, cf, trajectory, err);

    bool ok = case_read_steps(cf, range, &facts->arena, &steps, err) &&
              case_read_scores(cf, range, &facts->arena, &facts->scores, err) &&
              case_read_findings(cf, range, NULL, &facts->arena, &facts->findings, err);

    if (ok && steps.count == 0)
        ok = fail(err, "step %" PRId64 " is no longer in the case", step);
    if (ok)
        facts->step = steps.items[0];
    ARRAY_FREE(&steps);
    return ok;
}

void step_facts_free(struct step_facts *facts)
{
    ARRAY_FREE(&facts->scores);
    ARRAY_FREE(&facts->findings);
    arena_free(&facts->arena);
    *facts = (struct step_facts){0};
}

const struct score *step_facts_score(const struct step_facts *facts, const char *monitor)
{
    for (size_t i = 0; i < facts->scores.count; i++) {
        if (text_equal(facts->scores.items[i].monitor, monitor))
            return &facts->scores.items[i];
    }
    return NULL;
}

bool shown_trajectory_load(struct shown_trajectory *shown, struct casefile *cf, const char *chosen,
                           struct error *err)
{
    struct shown_trajectory fresh = {.key = shown->key};
    struct map scales = {0};
    bool ok = case_read_trajectory(cf, fresh.key, &fresh.arena, &fresh.stored, err);

    if (ok) {
        fresh.monitor = monitor_to_show(&fresh.stored, chosen);
        ok = monitor_scale(cf, fresh.monitor, &scales, &fresh.scale, err) &&
             calibration_refresh(&shown->calibration, cf, fresh.monitor, fresh.key, err);
        fresh.calibration = shown->calibration;
    }
    map_free(&scales, NULL);
    arena_free(ok ? &shown->arena : &fresh.arena);
    if (ok)
        *shown = fresh;
    return ok;
}

void shown_trajectory_free(struct shown_trajectory *shown)
{
    calibration_free(&shown->calibration);
    arena_free(&shown->arena);
}
