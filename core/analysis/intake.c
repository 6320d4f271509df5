/*
 * Taking in events, as the handle stores them or from the case. Either takes about as long as
 * analysing them, so one batch is filled while a worker, which never touches the case, has the
 * last.
 */
#include "core/analysis/state.h"

#define LOSS_LIMIT 10000 /* later losses widen the last */

static bool add_loss(struct workings *work, const struct event *event, struct error *err)
{
    if (work->losses.count < LOSS_LIMIT) {
        if (!ARRAY_RESERVE(&work->losses, work->losses.count + 1))
            return fail_memory(err);
        work->losses.items[work->losses.count++] = (struct loss){.first_ns = event->time_ns};
    }

    struct loss *loss = &work->losses.items[work->losses.count - 1];
    loss->last_ns = MAX(event->time_ns, event->last_ns);
    loss->count += event->count;
    return true;
}

static bool take_event(struct workings *work, const struct event *event, struct error *err)
{
    if (tree_may_miss(work->tree, event))
        reach_back_to(work, 1);
    work->events = event->number;
    work->latest_ns = MAX(work->latest_ns, event->time_ns);
    return tree_add_event(work->tree, event, err) && linker_add_event(work->linker, event, err) &&
           note_gap(work, event, err) && note_streak(work, event, err) &&
           (event->kind != EVENT_LOST || add_loss(work, event, err)) &&
           (event_is_hole(event) || signals_add_event(&work->signals, event, err));
}

static void analyse_batch(void *context)
{
    struct workings *work = context;
    struct intake *intake = &work->intake;
    const struct event_batch batch = intake->handed_over;
    bool ok = true;

    for (size_t i = 0; ok && i < batch.count; i++)
        ok = take_event(work, &batch.items[i], &intake->failure);
    intake->failed = !ok || !find_runs(work, &batch, &intake->runs, &intake->failure);
}

bool intake_wait(struct workings *work, struct error *err)
{
    struct intake *intake = &work->intake;

    worker_wait(intake->worker);
    if (intake->failed) {
        *err = intake->failure;
        return false;
    }

    bool ok = store_runs(work, &intake->runs, err);
    intake->runs.count = 0;
    event_batch_clear(&intake->handed_over);
    return ok;
}

/* A thread is worth starting only if more events are likely to follow. */
static bool hand_over(struct workings *work, bool expect_more, struct error *err)
{
    struct intake *intake = &work->intake;

    if (!intake_wait(work, err))
        return false;
    if (intake->filling.count == 0)
        return true;
    if (expect_more && !intake->worker)
        intake->worker = worker_new();

    struct event_batch empty = intake->handed_over;
    intake->handed_over = intake->filling;
    intake->filling = empty;
    worker_start(expect_more ? intake->worker : NULL, analyse_batch, work);
    return true;
}

bool intake_hear(struct workings *work, const struct event *event, struct error *err)
{
    struct intake *intake = &work->intake;
    struct event_batch *batch = &intake->filling;

    if (event->number != intake->received + 1)
        return true;

    struct event *copy = ARRAY_PUSH(batch);
    if (!copy)
        return fail_memory(err);
    *copy = copy_event(&batch->arena, event);
    copy->argv.data = arena_copy(&batch->arena, event->argv.data, event->argv.size);
    copy->argv.size = event->argv.size;
    if (batch->arena.failed)
        return fail_memory(err);
    intake->received++;
    return (batch->count < EVENT_BATCH && !event_batch_is_heavy(batch)) ||
           hand_over(work, true, err);
}

static bool read_events(struct workings *work, int64_t total, struct error *err)
{
    struct intake *intake = &work->intake;
    bool ok = hand_over(work, intake->received < total, err);

    while (ok && intake->received < total) {
        int64_t last = intake->received + MIN(EVENT_BATCH, total - intake->received);

        if (!case_read_events(work->cf, work->trajectory, intake->received + 1, last,
                              &intake->filling, err))
            return false;
        intake->received += (int64_t)intake->filling.count;
        ok = hand_over(work, intake->received < total, err) && case_take_turns(work->cf, err);
    }
    return ok && intake_wait(work, err);
}

static bool attend_to_event(void *context, const struct event *event, struct attribution stored,
                            struct error *err)
{
    struct workings *work = context;

    inquiry_attend(work->matcher.inquiry, stored.step, event->number);
    return take_event(work, event, err);
}

/* An inquiry knows its events by the stored links, so none is replaced until all are read. */
static bool read_events_for_inquiry(struct workings *work, int64_t total, struct error *err)
{
    struct event_range rest = {work->trajectory, ANY_STEP, work->events, total - work->events};

    return case_scan_events(work->cf, rest, attend_to_event, work, err);
}

bool take_events(struct workings *work, int64_t total, struct error *err)
{
    bool ok = work->matcher.inquiry ? read_events_for_inquiry(work, total, err)
                                    : read_events(work, total, err);

    worker_wait(work->intake.worker); /* which a failure may have left busy */
    inquiry_attend(work->matcher.inquiry, NO_STEP, 0);
    work->judged = total;
    return ok;
}

void intake_free(struct intake *intake)
{
    worker_free(intake->worker);
    event_batch_free(&intake->filling);
    event_batch_free(&intake->handed_over);
    ARRAY_FREE(&intake->runs);
}
