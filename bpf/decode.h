/* Turns the kernel programs' records into events. Needs no privilege, and trusts no size. */
#pragma once

#include "bpf/decode/beats.h"
#include "bpf/decode/sends.h"
#include "core/base/error.h"
#include "core/base/map.h"
#include "core/model/event.h"

/* Borrows the event for the call. */
typedef bool event_handler(void *context, const struct event *event, struct error *err);

/* Set the first four members and zero the rest. */
struct decoder {
    event_handler *handle;
    void *context;
    int64_t clock_offset_ns; /* added to the records' times to give wall-clock ones */
    bool awaits_command;     /* until an exec succeeds, those that fail are the recorder's own */

    int64_t latest_ns;
    uint64_t lost;
    uint64_t numbered; /* records of the kernel's that have come, or were found missing */
    struct beats beats;
    struct buf path, named, to, data, address;
    struct map host_names; /* by address, from DNS answers */
    struct sends sends;
};

/*
 * Hands over the events of the whole records at the start of `stream`, and says how many bytes
 * those took. Times never decrease, and losses become EVENT_LOST where they happened. Sends
 * are folded, but none is held back from one call to the next. A heartbeat is no event, and one
 * that is not whole becomes EVENT_GAP.
 */
MUST_USE bool decode_records(struct decoder *decoder, struct bytes stream, size_t *used,
                             struct error *err);

/* Hands over a gap from the last record until now, which is on the events' clock. */
MUST_USE bool decode_silence(struct decoder *decoder, int64_t now_ns, struct error *err);

/* As events name it. */
struct process_id decode_process(const struct decoder *decoder, struct wire_process process);

void decoder_free(struct decoder *decoder);
