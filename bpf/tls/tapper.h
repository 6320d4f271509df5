/*
 * The privileged process that taps watched processes and passes their plain text on, unread. That
 * text holds API keys, so unlike events it is never spooled: it waits in memory, or is lost.
 */
#pragma once

#include "bpf/census.h"

struct tapper_plan {
    int socket;    /* a stream, for struct tls_record; it finishes when that is shut down */
    int standings; /* the main probes' table of watched processes */
    uint64_t cgroup;
    uint32_t pid_namespace;
    const struct census *running;
};

/* Forks it. Its first record tells whether it could start. Leaves the descriptors open. */
void tapper_start(const struct tapper_plan *plan);
