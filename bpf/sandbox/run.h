/* Runs a command in a sandbox from start to finish, and hands over its events. Needs no case. */
#pragma once

#include "bpf/sandbox/sandbox.h"

/*
 * Runs a prepared sandbox's command with this process's streams, and gives its wait status. Events
 * are handed over from the inside source, if there is one, and from the capture, unless it is NULL.
 * Fails if the sandbox or the capture does.
 */
MUST_USE bool sandbox_follow(struct sandbox *sandbox, struct capture *capture, int *status,
                             struct error *err);

/*
 * Forks, calls `in_child` (if not NULL) and sandbox_exec there, and sandbox_launched here. Returns
 * the launcher's pid, or -1 if nothing runs. With no sandbox, a command that cannot be run sets
 * `exec_error`, and ends with 126 or 127.
 */
MUST_USE pid_t sandbox_spawn(struct sandbox *sandbox, const struct capture *capture,
                             void (*in_child)(const void *context), const void *context,
                             int *exec_error, struct error *err);
