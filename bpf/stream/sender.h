/* Writes a stream. Frames gather in memory until a flush, or until there are many. */
#pragma once

#include "bpf/stream/format.h"
#include "core/base/error.h"
#include "core/model/event.h"

/* Set the descriptor, which is borrowed, and zero the rest. */
struct sender {
    int descriptor;
    int64_t events; /* sent so far */
    struct buf frames;
};

/* These fail if the descriptor does. A gap's `reason` says what the events do not cover. */
MUST_USE bool sender_begin(struct sender *sender, const struct stream_subject *subject,
                           struct error *err);
MUST_USE bool sender_add_event(struct sender *sender, const struct event *event, struct error *err);
MUST_USE bool sender_add_kernel(struct sender *sender, struct error *err);
MUST_USE bool sender_add_gap(struct sender *sender, const char *reason, struct error *err);
MUST_USE bool sender_flush(struct sender *sender, struct error *err);

/* These two flush. `now_ns` is on the events' clock. */
MUST_USE bool sender_beat(struct sender *sender, int64_t now_ns, struct error *err);
MUST_USE bool sender_end(struct sender *sender, struct stream_ending ending, struct error *err);

void sender_free(struct sender *sender);
