/* The plain text of watched processes' TLS connections, as the unprivileged side receives it. */
#pragma once

#include "bpf/tls/wire.h"
#include "core/base/buf.h"
#include "core/base/error.h"

/* The record's times are on the wall clock. Both arguments are borrowed for the call. */
typedef bool tls_handler(void *context, const struct tls_record *record, struct bytes data,
                         struct error *err);

/* Set the first three members and zero the rest. */
struct tls_reader {
    int socket; /* whose other end capture_start_with was given */
    tls_handler *handle;
    void *context;
    int64_t clock_offset_ns;
    bool has_ended;
    struct buf inbox;
};

/* These fail only if the handler or memory does. A tapper that dies sends no TLS_ENDED. */

/* Waits for TLS_READY. */
MUST_USE bool tls_reader_start(struct tls_reader *reader, struct error *err);

/* Hands over a batch of records without waiting. */
MUST_USE bool tls_reader_poll(struct tls_reader *reader, struct error *err);

/* Ends the tapping, and hands over the rest. */
MUST_USE bool tls_reader_finish(struct tls_reader *reader, struct error *err);

void tls_reader_free(struct tls_reader *reader);
