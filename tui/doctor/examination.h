/* Runs every trial under a real capture, and notes which events arrived. */
#pragma once

#include <sys/types.h>

#include "bpf/deny/trial.h"
#include "core/model/event.h"

struct trial_result {
    pid_t pid;
    int obstacle; /* the errno that kept it from being tried, or 0 */
    bool seen;
};

struct examination {
    struct error cgroup_fault;  /* empty if a command can be given a cgroup of its own */
    struct error capture_fault; /* empty if the probes ran; only then are there results */
    struct denial_faults denials;
    struct trial_result results[EVENT_KIND_END];
    char mark[32];
};

/* Drops this process's privilege, as a recording does. */
void examine(struct examination *examination);
