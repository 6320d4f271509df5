/*
 * Stands in for the harness. It has the sandbox's files, network and user, and is recorded; so it
 * reads and writes files itself, as editing tools do, and starts the shells.
 */
#pragma once

#include "bpf/capture.h"
#include "bpf/sandbox/jail.h"
#include "bpf/sandbox/limits.h"

/* The life of a newly forked root process with its signals blocked. errand.h has the protocol. */
void runner_run(int socket, const struct capture *capture, const struct limits *limits,
                const struct jail_plan *plan);
