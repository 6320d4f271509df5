/* Decodes a stream. It comes from a sandbox, so nothing in it is trusted. */
#pragma once

#include "bpf/kernel_state.h"
#include "bpf/stream/format.h"
#include "core/base/error.h"
#include "core/model/event.h"

/* What these are handed is borrowed for the call. */
struct stream_listener {
    void *context;
    bool (*subject)(void *context, const struct stream_subject *subject, struct error *err);
    bool (*event)(void *context, const struct event *event, struct error *err);
    bool (*gap)(void *context, const char *reason, struct error *err);
};

/* Set the listener and zero the rest. */
struct receiver {
    struct stream_listener listener;

    int64_t clock_offset_ns; /* added to the guest's times; settled by the first event */
    bool has_ended;          /* the end mark has come */
    struct stream_ending ending;
    struct kernel_state first_kernel, last_kernel; /* zeroed until one is told of */

    struct buf held; /* less than a frame */
    bool has_head, has_subject, has_clock, has_drifted;
    int64_t number;              /* of the last event, handed over or lost */
    int64_t latest_ns, clock_ns; /* of the last event and clock message, mapped */
    int gaps;
};

/*
 * Takes the next bytes, cut anywhere, and hands over what is whole. `now_ns` is when they came, or
 * 0 for a stream that was stored, whose times stay as they are. Times never decrease. Events that
 * are missing or invalid become EVENT_LOST. Anything else that is wrong is a failure, and final.
 */
MUST_USE bool receiver_take(struct receiver *receiver, struct bytes bytes, int64_t now_ns,
                            struct error *err);

/* Hands over a gap, unless there have been many. */
MUST_USE bool receiver_note_gap(struct receiver *receiver, const char *reason, struct error *err);

/* Hands over an EVENT_GAP from when the sender was last heard until now. */
MUST_USE bool receiver_note_silence(struct receiver *receiver, int64_t now_ns, struct error *err);

void receiver_free(struct receiver *receiver);
