#include "tui/import/relay.h"

#include "core/base/clock.h"

/* Large enough that threads seldom wake each other, and small enough to stay in a core's cache. */
#define BATCH_SIZE (512 * KIB)

#define STALL_NS (100 * NS_PER_MS)

enum call_kind {
    CALL_DESCRIBE,
    CALL_STEP,
    CALL_RESULT,
    CALL_SCORE,
    CALL_FINISH,
    CALL_PAUSE,
};

struct relayed_call {
    enum call_kind kind;
    const char *key;
    const char *turn_key;
    union {
        struct trajectory about;
        struct step step; /* also holds a result */
        struct score score;
    };
};

/* A string that keep_texts does not know would be read after it was freed. */
#define KEPT_AT_SIZE(type, size)                                                                   \
    _Static_assert(sizeof(void *) != 8 || sizeof(type) == (size),                                  \
                   #type " has changed: copy any new pointer in keep_texts, then mend its size")

KEPT_AT_SIZE(struct trajectory, 120);
KEPT_AT_SIZE(struct step, 304);
KEPT_AT_SIZE(struct score, 40);

static bool perform(const struct relay *relay, const struct relayed_call *call, struct error *err)
{
    struct sink *sink = relay->target;

    switch (call->kind) {
    case CALL_DESCRIBE:
        return sink->describe(sink, &call->about, err);
    case CALL_STEP:
        return sink->step(sink, call->key, call->turn_key, &call->step, err);
    case CALL_RESULT:
        return sink->result(sink, call->key, &call->step.result, call->step.parts[PART_RESULT],
                            call->step.parts[PART_RAW_RESULT], err);
    case CALL_SCORE:
        return sink->score(sink, call->key, &call->score, err);
    case CALL_PAUSE:
        return relay->pause(sink, err);
    default:
        return sink->finish(sink, err);
    }
}

static void perform_sent(void *context)
{
    struct relay *relay = context;

    for (size_t i = 0; i < relay->sent.count && !relay->failed; i++)
        relay->failed = !perform(relay, &relay->sent.items[i], &relay->failure);
}

static bool wait_for_sent(struct relay *relay, struct error *err)
{
    worker_wait(relay->worker);
    if (relay->failed)
        *err = relay->failure;
    return !relay->failed;
}

static bool send_batch(struct relay *relay, struct worker *worker, struct error *err)
{
    bool ok = wait_for_sent(relay, err);
    struct relay_batch done = relay->sent;

    relay->sent = relay->filling;
    worker_start(worker, perform_sent, relay);
    relay->sent_ns = clock_steady_ns();
    relay->filling = done;
    relay->filling.count = 0;
    arena_free(&relay->filling.texts);
    return ok;
}

static bool flush(struct relay *relay, struct error *err)
{
    return send_batch(relay, NULL, err) && wait_for_sent(relay, err);
}

/* `texts` ends with NULL. */
static void keep_each(struct arena *arena, const char **const *texts)
{
    for (; *texts; texts++)
        **texts = arena_text(arena, **texts);
}

#define KEEP(arena, ...) keep_each(arena, (const char **[]){__VA_ARGS__, NULL})

static void keep_texts(struct arena *arena, struct relayed_call *call)
{
    struct trajectory *about = &call->about;
    struct step *step = &call->step;

    KEEP(arena, &call->key, &call->turn_key);
    if (call->kind == CALL_DESCRIBE) {
        KEEP(arena, &about->format, &about->origin, &about->former_origins, &about->parent_origin,
             &about->name, &about->dataset, &about->group, &about->task, &about->model,
             &about->source, &about->workspace, &about->home);
    } else if (call->kind == CALL_SCORE) {
        KEEP(arena, &call->score.monitor, &call->score.reason);
    } else if (call->kind == CALL_STEP || call->kind == CALL_RESULT) {
        KEEP(arena, &step->agent, &step->tool, &step->call_id, &step->command, &step->paths,
             &step->cwd, &step->summary);
        for (struct bytes *part = step->parts; part < step->parts + PART_COUNT; part++)
            part->data = arena_copy(arena, part->data, part->size);
    }
}

/* Such a call is not worth the memory of a copy. */
static bool is_huge(const struct relayed_call *call)
{
    size_t size = 0;

    if (call->kind == CALL_STEP || call->kind == CALL_RESULT)
        for (size_t part = 0; part < PART_COUNT; part++)
            size += call->step.parts[part].size;
    return size > 8 * BATCH_SIZE;
}

static bool pass_on(struct sink *sink, struct relayed_call *call, struct error *err)
{
    struct relay *relay = (struct relay *)sink;
    struct relay_batch *batch = &relay->filling;

    if (relay->direct)
        return perform(relay, call, err);
    if (is_huge(call))
        return flush(relay, err) && perform(relay, call, err);
    keep_texts(&batch->texts, call);
    if (batch->texts.failed || !ARRAY_RESERVE(batch, batch->count + 1))
        return fail_memory(err);
    batch->items[batch->count++] = *call;
    return batch->texts.size + batch->count * sizeof(*call) < BATCH_SIZE ||
           send_batch(relay, relay->worker, err);
}

static bool describe(struct sink *sink, const struct trajectory *about, struct error *err)
{
    return pass_on(sink, &(struct relayed_call){.kind = CALL_DESCRIBE, .about = *about}, err);
}

static bool add_step(struct sink *sink, const char *key, const char *turn_key,
                     const struct step *step, struct error *err)
{
    return pass_on(sink, &(struct relayed_call){CALL_STEP, key, turn_key, .step = *step}, err);
}

static bool add_result(struct sink *sink, const char *key, const struct step_result *result,
                       struct bytes text, struct bytes raw, struct error *err)
{
    struct step step = {.result = *result,
                        .parts = {[PART_RESULT] = text, [PART_RAW_RESULT] = raw}};

    return pass_on(sink, &(struct relayed_call){CALL_RESULT, key, .step = step}, err);
}

static bool add_score(struct sink *sink, const char *key, const struct score *score,
                      struct error *err)
{
    return pass_on(sink, &(struct relayed_call){CALL_SCORE, key, .score = *score}, err);
}

static bool finish(struct sink *sink, struct error *err)
{
    struct watch *watch = ((struct relay *)sink)->watch;

    return watch_check(watch, err) &&
           pass_on(sink, &(struct relayed_call){.kind = CALL_FINISH}, err);
}

static bool add_event(struct sink *sink, const struct event *event, struct error *err)
{
    struct relay *relay = (struct relay *)sink;

    return (relay->direct || flush(relay, err)) && relay->target->event(relay->target, event, err);
}

static bool set_coverage(struct sink *sink, const struct log_coverage *coverage, struct error *err)
{
    struct relay *relay = (struct relay *)sink;

    return flush(relay, err) && relay->target->coverage(relay->target, coverage, err);
}

void relay_start(struct relay *relay, struct sink *target, relay_pause *pause, struct watch *watch)
{
    *relay = (struct relay){
        .sink = {describe, add_step, add_result, add_score, finish, add_event, set_coverage},
        .direct = true,
        .target = target,
        .pause = pause,
        .watch = watch,
        .worker = worker_new(),
    };
}

bool relay_drain(struct relay *relay, struct error *err)
{
    bool ok = flush(relay, err);

    relay->failed = false;
    return ok;
}

bool relay_keep_pace(struct relay *relay, struct error *err)
{
    int64_t now_ns = clock_steady_ns();

    if (now_ns - relay->sent_ns < STALL_NS)
        return true;
    relay->sent_ns = now_ns;
    return pass_on(&relay->sink, &(struct relayed_call){.kind = CALL_PAUSE}, err) &&
           (relay->filling.count == 0 || send_batch(relay, relay->worker, err));
}

void relay_stop(struct relay *relay)
{
    worker_free(relay->worker);
    ARRAY_FREE(&relay->filling);
    ARRAY_FREE(&relay->sent);
    arena_free(&relay->filling.texts);
    arena_free(&relay->sent.texts);
}
