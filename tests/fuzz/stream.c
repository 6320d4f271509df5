#include <string.h>

#include "bpf/stream/receiver.h"
#include "tests/fuzz/fuzz.h"

/* What was handed over, which must not depend on where the input is cut. */
struct account {
    struct buf text;
    int64_t latest_ns;
};

static bool take_subject(void *context, const struct stream_subject *subject, struct error *err)
{
    struct account *account = context;

    (void)err;
    insist(!subject->workspace || *subject->workspace == '/');
    buf_add_text(&account->text, subject->name ? subject->name : "");
    return true;
}

static bool take_event(void *context, const struct event *event, struct error *err)
{
    struct account *account = context;

    (void)err;
    insist(event->kind >= EVENT_EXEC && event->kind < EVENT_KIND_END && event->count >= 1);
    insist(event->time_ns > 0 && event->time_ns >= account->latest_ns);
    insist(event->last_ns >= event->time_ns);
    insist(!event->path || *event->path == '/');
    account->latest_ns = event->time_ns;
    event_describe(&account->text, event);
    return true;
}

static bool take_gap(void *context, const char *reason, struct error *err)
{
    struct account *account = context;

    (void)err;
    buf_add_text(&account->text, reason);
    return true;
}

static bool receive(struct bytes input, size_t piece, struct account *account)
{
    struct receiver receiver = {.listener = {account, take_subject, take_event, take_gap}};
    struct error err;
    bool ok = true;

    for (size_t at = 0; ok && at < input.size; at += piece) {
        ok = receiver_take(&receiver, (struct bytes){input.data + at, MIN(piece, input.size - at)},
                           NS_PER_SECOND * NS_PER_SECOND, &err);
        insist(!ok || receiver.held.size < STREAM_HEAD_SIZE + STREAM_BODY_MAX);
    }
    receiver_free(&receiver);
    return ok;
}

FUZZ(input)
{
    struct account whole = {0}, cut = {0};

    insist(receive(input, input.size, &whole) == receive(input, 7, &cut));
    insist(strcmp(buf_text(&whole.text), buf_text(&cut.text)) == 0);
    buf_free(&whole.text);
    buf_free(&cut.text);
}
