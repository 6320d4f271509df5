/* What reading a recording's TLS came to. Private to tui/record/tls*.c. */
#pragma once

#include "bpf/tls/wire.h"
#include "importers/traffic/traffic.h"
#include "tui/record/tls.h"

/* A process that has used TLS, or could have. */
struct tls_client {
    struct wire_process process;
    char program[TLS_PROGRAM_MAX + 1]; /* empty until it begins a connection */
    int64_t hellos;                    /* connections that it began, with any library */
    int64_t connections;               /* that data was seen on */
    int64_t first_hello_ns;
    int64_t attached_ns;
    bool was_found;      /* running, when the recording attached */
    const char *refusal; /* why it could not be tapped, or NULL */
    struct traffic_tally tally;
};

struct tls_outcome {
    struct error failure; /* why nothing at all was read */
    bool is_cut;          /* the tapper ended before the recording */
    int64_t lost;         /* records */
    int64_t first_step_ns;
    struct {
        ARRAY_OF(struct tls_client *);
    } clients;
};

/* For the start, so that a live view has it. */
MUST_USE bool tls_report_failure(const struct tls_outcome *outcome, struct ledger *ledger,
                                 struct error *err);

MUST_USE bool tls_report(const struct tls_outcome *outcome, struct ledger *ledger,
                         struct tls_circumstances circumstances, struct error *err);
