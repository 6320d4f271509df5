/* Storing the linker's answers as runs of events. */
#include "core/analysis/state.h"
#include "core/case/opinions.h"

/* Shorter streaks are forgotten, which bounds their memory. */
#define LONG_STREAK 256

static bool add_to_runs(void *context, const struct event *event, struct attribution stored,
                        struct error *err)
{
    struct runs *runs = context;
    struct attribution attribution = linker_attribute(runs->linker, event);
    struct run *run = runs->count > 0 ? &runs->items[runs->count - 1] : NULL;

    (void)stored;
    if (!run || run->attribution.step != attribution.step ||
        run->attribution.link != attribution.link) {
        run = ARRAY_PUSH(runs);
        if (!run)
            return fail_memory(err);
        *run = (struct run){.first = event->number, .attribution = attribution};
    }
    run->last = event->number;
    return true;
}

static bool drop_stale_links(struct workings *work, struct error *err)
{
    for (size_t i = 0; i < work->steps.count; i++) {
        struct step_state *step = &work->steps.items[i];

        step->dirty |= step->last_event > work->linked;
        step->last_event = MIN(step->last_event, work->linked);
    }
    return case_begin(work->cf, err) &&
           case_drop_links(work->cf, work->trajectory, work->linked + 1, err);
}

bool store_runs(struct workings *work, const struct runs *runs, struct error *err)
{
    if (runs->count == 0)
        return true;
    if (!drop_stale_links(work, err))
        return false;
    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = &runs->items[i];
        struct step_state *step = &work->steps.items[run->attribution.step];

        if (!case_add_links(work->cf, work->trajectory, run->first, run->last, run->attribution,
                            err))
            return false;
        step->last_event = work->linked = run->last;
        step->dirty = true;
    }
    return true;
}

bool settle_links(struct workings *work, struct error *err)
{
    int64_t stale;

    if (!linker_settle(work->linker, &stale, err))
        return false;
    work->linked = MIN(work->linked, stale - 1);
    work->sifted = MIN(work->sifted, stale - 1);
    return true;
}

bool find_runs(struct workings *work, const struct event_batch *batch, struct runs *runs,
               struct error *err)
{
    bool ok = settle_links(work, err);

    runs->linker = work->linker;
    runs->count = 0;
    if (work->linked + (int64_t)batch->count < work->events)
        return ok;
    for (size_t i = 0; ok && i < batch->count; i++)
        ok = add_to_runs(runs, &batch->items[i], (struct attribution){0}, err);
    return ok;
}

bool note_streak(struct workings *work, const struct event *event, struct error *err)
{
    const struct image *image = event_is_hole(event) ? NULL : tree_image_of(work->tree, event);
    size_t count = work->streaks.count;
    struct streak *streak = count > 0 ? &work->streaks.items[count - 1] : NULL;

    if (streak && streak->image == image) {
        streak->last = event->number;
        return true;
    }
    if (!streak || streak->last - streak->first >= LONG_STREAK)
        streak = ARRAY_PUSH(&work->streaks);
    if (!streak)
        return fail_memory(err);
    *streak = (struct streak){event->number, event->number, image};
    return true;
}

/* The first streak, from `*index` on, that has unlinked events and needs no reading. */
static const struct streak *next_owned_streak(const struct workings *work, size_t *index)
{
    for (; *index < work->streaks.count; ++*index) {
        const struct streak *streak = &work->streaks.items[*index];

        if (streak->last > work->linked && streak->image &&
            linker_owns_outright(work->linker, streak->image))
            return streak;
    }
    return NULL;
}

/* Finds the runs of at least one more event. */
static bool find_next_runs(struct workings *work, const struct streak *streak, struct runs *runs,
                           struct error *err)
{
    runs->count = 0;
    if (streak && streak->first <= work->linked + 1) {
        struct run *run = ARRAY_PUSH(runs);

        if (run)
            *run = (struct run){work->linked + 1, streak->last,
                                linker_attribute_image(work->linker, streak->image)};
        return run || fail_memory(err);
    }

    int64_t last = streak ? streak->first - 1 : work->events;
    struct event_range range = {work->trajectory, ANY_STEP, work->linked,
                                MIN(EVENT_BATCH, last - work->linked)};
    return case_scan_events(work->cf, range, add_to_runs, runs, err) &&
           (runs->count > 0 || fail(err, "the case is damaged: some events are missing"));
}

bool link_the_rest(struct workings *work, struct error *err)
{
    struct runs runs = {.linker = work->linker};
    size_t streak = 0;
    bool ok = true;

    while (ok && work->linked < work->events)
        ok = find_next_runs(work, next_owned_streak(work, &streak), &runs, err) &&
             store_runs(work, &runs, err) && case_take_turns(work->cf, err);
    ARRAY_FREE(&runs);
    return ok;
}
