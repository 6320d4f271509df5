/* Taking in events: as the handle stores them, or from the case. */
#include "core/analysis/state.h"
#include "core/base/worker.h"

#define LOSS_LIMIT 10000 /* later losses widen the last */

/* The work on one batch that needs nothing of the case, and so can go on while the next is read. */
struct job {
    struct workings *work;
    struct event_batch batch;
    struct runs runs;
    bool ok;
    struct error err;
};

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
    work->events = event->number;
    work->latest_ns = MAX(work->latest_ns, event->time_ns);
    return tree_add_event(work->tree, event, err) && linker_add_event(work->linker, event, err) &&
           note_gap(work, event, err) && note_streak(work, event, err) &&
           (event->kind == EVENT_LOST ? add_loss(work, event, err)
                                      : signals_add_event(&work->signals, event, err));
}

static bool link_heard_events(struct workings *work, struct error *err)
{
    struct runs runs = {0};
    bool ok = work->heard.count == 0 ||
              (find_runs(work, &work->heard, &runs, err) && store_runs(work, &runs, err));

    ARRAY_FREE(&runs);
    event_batch_clear(&work->heard);
    return ok;
}

bool take_heard_event(struct workings *work, const struct event *event, struct error *err)
{
    struct event *copy = ARRAY_PUSH(&work->heard);

    if (copy)
        *copy = copy_event(&work->heard.arena, event);
    if (!copy || work->heard.arena.failed)
        return fail_memory(err);
    return take_event(work, event, err) &&
           (work->heard.count < EVENT_BATCH || link_heard_events(work, err));
}

static void run_job(void *context)
{
    struct job *job = context;
    struct workings *work = job->work;
    const struct event_batch batch = job->batch;
    bool ok = true;

    for (size_t i = 0; ok && i < batch.count; i++)
        ok = take_event(work, &batch.items[i], &job->err);
    job->ok = ok && find_runs(work, &batch, &job->runs, &job->err);
}

static bool finish_job(struct job *job, struct error *err)
{
    if (!job->ok)
        *err = job->err;
    return job->ok && store_runs(job->work, &job->runs, err);
}

/* Reading events takes about as long as all the rest, so each has a thread. */
static bool read_events(struct workings *work, int64_t total, struct error *err)
{
    struct casefile *cf = work->cf;
    int64_t trajectory = work->trajectory;
    int64_t read = work->events;
    struct worker *worker = total - read > EVENT_BATCH ? worker_new() : NULL;
    struct job job = {.work = work};
    struct event_batch next = {0};
    bool ok = true;

    do {
        bool has_job = job.batch.count > 0;

        if (has_job)
            worker_start(worker, run_job, &job);
        ok = case_take_turns(cf, err) &&
             case_read_events(cf, trajectory, read + 1, read + MIN(EVENT_BATCH, total - read),
                              &next, err);
        worker_wait(worker);
        ok = ok && (!has_job || finish_job(&job, err));
        read += (int64_t)next.count;

        struct event_batch spent = job.batch;
        job.batch = next;
        next = spent;
    } while (ok && job.batch.count > 0);

    worker_free(worker);
    event_batch_free(&next);
    event_batch_free(&job.batch);
    ARRAY_FREE(&job.runs);
    return ok;
}

static bool attend_to_event(void *context, const struct event *event, struct attribution stored,
                            struct error *err)
{
    struct workings *work = context;

    inquiry_attend(work->matcher.inquiry, stored.step, event->number);
    return take_event(work, event, err);
}

/* An inquiry knows its step's events by the stored links, so none is replaced until all are read.
 */
static bool read_events_for_inquiry(struct workings *work, int64_t total, struct error *err)
{
    struct event_range rest = {work->trajectory, ANY_STEP, work->events, total - work->events};

    return case_scan_events(work->cf, rest, attend_to_event, work, err);
}

bool take_events(struct workings *work, int64_t total, struct error *err)
{
    bool ok = link_heard_events(work, err);

    if (ok && work->events < total)
        ok = work->matcher.inquiry ? read_events_for_inquiry(work, total, err)
                                   : read_events(work, total, err);
    inquiry_attend(work->matcher.inquiry, NO_STEP, 0);
    work->judged = total;
    return ok;
}
