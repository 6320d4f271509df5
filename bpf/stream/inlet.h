/* Where a stream comes in: a descriptor, and the receiver that is fed from it. */
#pragma once

#include "bpf/silence.h"
#include "bpf/stream/receiver.h"

struct inlet {
    struct receiver receiver;
    int descriptor;      /* readable when inlet_read has something to do; -1 once it is over */
    const char *awaited; /* the address, while no sender has connected to it */
    bool is_stored;      /* it is a file, which tells nothing of the time */
    struct silence silence;
    bool was_long_silent;
};

/* Takes over a connected socket. */
void inlet_adopt(struct inlet *inlet, int socket, struct stream_listener listener);

/* Borrows the address: see transport.h. A socket takes one sender, the first. */
MUST_USE bool inlet_open(struct inlet *inlet, const char *address, struct stream_listener listener,
                         struct error *err);

/*
 * Hands over a batch of events without waiting. The end mark, or a failure, hangs up. Up to the
 * first clock message it takes a byte at a time, so that the caller can get ready for the events.
 */
MUST_USE bool inlet_read(struct inlet *inlet, struct error *err);

/* For when the sender has gone: hands over the rest. Fails if there was no end mark. */
MUST_USE bool inlet_finish(struct inlet *inlet, struct error *err);

void inlet_close(struct inlet *inlet);
