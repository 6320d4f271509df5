#include "importers/kernel/backlog.h"

#include <string.h>

#include "core/base/clock.h"
#include "core/base/strings.h"
#include "core/monitors/signals.h"

#define HOLD_NS (250 * NS_PER_MS)
#define FOLD_SPAN_NS (100 * NS_PER_MS)

/* Past either of these, all is sent on at once. */
#define MOST_HELD 4096
#define MOST_BYTES (16 * MIB)

#define NO_DESCRIPTOR (-1)

struct held_event {
    struct event event;
    int64_t descriptor; /* while an open waits to be resolved */
};

static bool is_open(const struct event *event)
{
    return event->kind == EVENT_READ || event->kind == EVENT_WRITE;
}

/* After a rename a descriptor may show the new name, and an exec closes some unseen. */
static void end_waits(struct backlog *backlog, const struct event *cause)
{
    for (size_t i = backlog->first; i < backlog->held.count; i++) {
        struct held_event *held = &backlog->held.items[i];

        if (cause->kind == EVENT_RENAME || process_equal(cause->process, held->event.process))
            held->descriptor = NO_DESCRIPTOR;
    }
}

static bool hold(struct sink *sink, const struct event *event, struct error *err)
{
    struct backlog *backlog = (struct backlog *)sink;
    bool is_full = backlog->held.count == MOST_HELD || backlog->texts.size > MOST_BYTES;

    if (is_full && !backlog_release(backlog, INT64_MAX, err))
        return false;
    if ((event->kind == EVENT_RENAME || event->kind == EVENT_EXEC) && !event->error)
        end_waits(backlog, event);

    struct held_event *held = ARRAY_PUSH(&backlog->held);
    if (!held)
        return fail_memory(err);
    held->event = copy_event(&backlog->texts, event);
    held->event.argv = (struct bytes){
        arena_copy(&backlog->texts, event->argv.data, event->argv.size), event->argv.size};
    held->descriptor =
        is_open(event) && event->path && !event->error ? backlog->opened : NO_DESCRIPTOR;
    return !backlog->texts.failed || fail_memory(err);
}

void backlog_start(struct backlog *backlog, struct sink *next)
{
    *backlog = (struct backlog){.sink.event = hold, .next = next, .opened = NO_DESCRIPTOR};
}

void backlog_free(struct backlog *backlog)
{
    ARRAY_FREE(&backlog->held);
    arena_free(&backlog->texts);
}

void backlog_resolve(struct backlog *backlog, int64_t pid, int64_t descriptor, const char *path)
{
    for (size_t i = backlog->held.count; descriptor >= 0 && i-- > backlog->first;) {
        struct held_event *held = &backlog->held.items[i];
        struct event *event = &held->event;

        if (held->descriptor != descriptor || event->process.pid != pid)
            continue;
        held->descriptor = NO_DESCRIPTOR;
        /* The log may have cut a path that holds a comma. */
        if (starts_with(path, "/") && !strstr(event->path, ", ") &&
            !ends_with(path, " (deleted)") && !text_equal(path, event->path) &&
            (path = arena_text(&backlog->texts, path))) {
            event->named = event->path;
            event->path = path;
        }
        return;
    }
}

static bool repeats(const struct event *fold, const struct event *event)
{
    return (is_open(event) || event->kind == EVENT_SEND) && fold->kind == event->kind &&
           process_equal(fold->process, event->process) && fold->error == event->error &&
           fold->flags == event->flags && text_equal(fold->path, event->path) &&
           text_equal(fold->named, event->named) && text_equal(fold->address, event->address) &&
           event->time_ns - fold->time_ns <= FOLD_SPAN_NS;
}

static struct event take_fold(struct backlog *backlog)
{
    struct event fold = backlog->held.items[backlog->first++].event;

    for (; backlog->first < backlog->held.count; backlog->first++) {
        const struct event *event = &backlog->held.items[backlog->first].event;

        if (!repeats(&fold, event))
            break;
        fold.last_ns = event->last_ns;
        fold.count++;
        if (__builtin_add_overflow(fold.value, event->value, &fold.value))
            fold.value = INT64_MAX;
    }
    return fold;
}

bool backlog_release(struct backlog *backlog, int64_t now_ns, struct error *err)
{
    if (backlog->texts.failed)
        return fail_memory(err);
    while (backlog->first < backlog->held.count) {
        if (backlog->held.items[backlog->first].event.time_ns > now_ns - HOLD_NS)
            return true;

        struct event fold = take_fold(backlog);
        if (!backlog->next->event(backlog->next, &fold, err))
            return false;
    }
    backlog->first = backlog->held.count = 0;
    arena_free(&backlog->texts);
    return true;
}
