#include "bpf/stream/sender.h"

#include <endian.h>
#include <string.h>

#include "bpf/kernel_state.h"
#include "core/base/files.h"

#define FLUSH_ABOVE (64 * KIB)

static void put_number(struct sender *sender, int64_t number)
{
    uint64_t bytes = htole64((uint64_t)number);

    buf_add(&sender->frames, &bytes, sizeof bytes);
}

static void put_bytes(struct sender *sender, struct bytes bytes)
{
    put_number(sender, bytes.data ? (int64_t)bytes.size : STREAM_ABSENT_TEXT);
    if (bytes.data)
        buf_add(&sender->frames, bytes.data, bytes.size);
}

static void put_text(struct sender *sender, const char *text)
{
    put_bytes(sender, (struct bytes){text, text ? strlen(text) + 1 : 0});
}

/* Returns where the body starts, for close_frame. */
static size_t open_frame(struct sender *sender, enum frame_type type)
{
    put_number(sender, type);
    put_number(sender, 0);
    return sender->frames.size;
}

static bool close_frame(struct sender *sender, size_t body, struct error *err)
{
    uint64_t size = htole64(sender->frames.size - body);

    if (sender->frames.failed)
        return fail_memory(err);
    memcpy(sender->frames.data + body - sizeof size, &size, sizeof size);
    return sender->frames.size < FLUSH_ABOVE || sender_flush(sender, err);
}

bool sender_flush(struct sender *sender, struct error *err)
{
    bool ok = write_all(sender->descriptor, buf_bytes(&sender->frames));

    buf_clear(&sender->frames);
    return ok || fail_errno(err, "cannot send the events");
}

bool sender_begin(struct sender *sender, const struct stream_subject *subject, struct error *err)
{
    buf_add_text(&sender->frames, STREAM_MAGIC);
    put_number(sender, STREAM_VERSION);

    size_t body = open_frame(sender, FRAME_HELLO);

    put_text(sender, subject->name);
    put_text(sender, subject->workspace);
    put_text(sender, subject->home);
    return close_frame(sender, body, err);
}

bool sender_add_event(struct sender *sender, const struct event *event, struct error *err)
{
    size_t body = open_frame(sender, FRAME_EVENT);

    put_number(sender, ++sender->events);
    put_number(sender, event->kind);
    put_number(sender, event->time_ns);
    put_number(sender, event->last_ns);
    put_number(sender, event->count);
    put_number(sender, event->flags);
    put_number(sender, event->error);
    put_number(sender, event->value);
    put_number(sender, event->process.pid);
    put_number(sender, event->process.start_ns);
    put_number(sender, event->parent.pid);
    put_number(sender, event->parent.start_ns);
    put_text(sender, event->path);
    put_text(sender, event->named);
    put_text(sender, event->to);
    put_text(sender, event->address);
    put_bytes(sender, event->argv);
    return close_frame(sender, body, err);
}

bool sender_add_gap(struct sender *sender, const char *reason, struct error *err)
{
    size_t body = open_frame(sender, FRAME_GAP);

    put_text(sender, reason);
    return close_frame(sender, body, err);
}

bool sender_add_kernel(struct sender *sender, struct error *err)
{
    const struct kernel_state state = kernel_state_now();
    size_t body = open_frame(sender, FRAME_KERNEL);

    put_number(sender, state.taint);
    put_text(sender, state.release);
    put_text(sender, state.lockdown);
    return close_frame(sender, body, err);
}

bool sender_beat(struct sender *sender, int64_t now_ns, struct error *err)
{
    size_t body = open_frame(sender, FRAME_CLOCK);

    put_number(sender, sender->events);
    put_number(sender, now_ns);
    return close_frame(sender, body, err) && sender_flush(sender, err);
}

bool sender_end(struct sender *sender, struct stream_ending ending, struct error *err)
{
    size_t body = open_frame(sender, FRAME_END);

    put_number(sender, sender->events);
    put_number(sender, ending.status);
    put_number(sender, ending.survivors);
    return close_frame(sender, body, err) && sender_flush(sender, err);
}

void sender_free(struct sender *sender)
{
    buf_free(&sender->frames);
}
