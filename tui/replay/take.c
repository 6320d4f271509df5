#include "tui/replay/take.h"

#include <inttypes.h>

#include "core/base/clock.h"
#include "core/monitors/signals.h"

#define EVENT_MEMORY_LIMIT (256 * MIB)

/* So that a loss stays near the step that it happened in. */
#define LOSS_SPAN_NS (10 * NS_PER_MS)

const char *fate_name(enum step_fate fate)
{
    static const char *const names[FATE_COUNT] = {
        [FATE_MATCHED] = "matched", [FATE_DIFFERED] = "differed", [FATE_UNCHECKED] = "unchecked",
        [FATE_STOPPED] = "stopped", [FATE_SKIPPED] = "skipped",
    };

    return names[fate];
}

void tally_describe(struct buf *out, const struct tally *tally)
{
    const char *separator = "";

    for (enum step_fate fate = FATE_MATCHED; fate < FATE_COUNT; fate++) {
        if (tally->fates[fate] == 0)
            continue;
        buf_printf(out, "%s%" PRId64 " %s", separator, tally->fates[fate], fate_name(fate));
        separator = ", ";
    }
    if (!*separator)
        buf_add_text(out, "no calls");
}

static bool push(struct take *take, struct event event, struct error *err)
{
    struct event *slot = take->event_texts.failed ? NULL : ARRAY_PUSH(&take->events);

    if (!slot)
        return fail_memory(err);
    *slot = event;
    return true;
}

static bool count_as_lost(struct take *take, const struct event *event, struct error *err)
{
    struct event *last = &take->events.items[take->events.count - 1];
    struct event loss = {.kind = EVENT_LOST,
                         .time_ns = event->time_ns,
                         .last_ns = event->last_ns,
                         .count = event->count};

    if (last->kind != EVENT_LOST || event->time_ns - last->time_ns > LOSS_SPAN_NS)
        return push(take, loss, err);
    last->last_ns = MAX(last->last_ns, loss.last_ns);
    last->count += loss.count;
    return true;
}

bool take_add_event(void *context, const struct event *event, struct error *err)
{
    struct take *take = context;

    /* The runner signals only to enforce the time limit. */
    if (!take->runner || (event->kind == EVENT_SIGNAL && event->process.pid == take->runner))
        return true;
    if (take->events.count * sizeof *event + take->event_texts.size > EVENT_MEMORY_LIMIT)
        return count_as_lost(take, event, err);

    struct event copy = copy_event(&take->event_texts, event);
    copy.argv = (struct bytes){arena_copy(&take->event_texts, event->argv.data, event->argv.size),
                               event->argv.size};
    return push(take, copy, err);
}

void take_free(struct take *take)
{
    ARRAY_FREE(&take->events);
    arena_free(&take->arena);
    arena_free(&take->event_texts);
    *take = (struct take){0};
}
