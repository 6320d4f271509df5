/*
 * Notices when all that the host's probes watch is gVisor or a virtual machine, which makes the
 * recording blind. A name proves little, so any other program ends that for good: one that an
 * agent calls runsc costs only its own step, as core/analysis/gaps.c has it.
 */
#pragma once

#include "core/model/event.h"
#include "tui/record/session.h"

/* Start from zero. */
struct workload {
    bool is_blind;
    bool works_on_host;
};

/* Keeps the session's coverage in line with the programs seen so far. */
MUST_USE bool workload_notice(struct workload *workload, const struct event *event,
                              struct session *session, struct error *err);
