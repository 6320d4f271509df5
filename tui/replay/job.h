/*
 * A process that replays one trajectory after another. It loads the probes once, when its first
 * is given to it, and then gives up root.
 */
#pragma once

#include "tui/cli/command.h"
#include "tui/replay/settings.h"
#include "tui/replay/take.h"

enum job_outcome {
    JOB_REPLAYED,
    JOB_FAILED, /* with this trajectory */
    JOB_BROKEN, /* as it would with any */
};

struct job_report {
    int64_t source;
    enum job_outcome outcome;
    struct tally tally;
    struct error error;
};

/* Answers each key that comes on the socket (SOCK_SEQPACKET) with a report, until it is closed. */
void job_run(int socket, const struct invocation *call, const struct replay_settings *settings);
