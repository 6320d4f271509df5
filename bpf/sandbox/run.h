/* Runs a command in a sandbox from start to finish, and hands over its events. Needs no case. */
#pragma once

#include "bpf/sandbox/sandbox.h"

struct sandbox_result {
    int status;                    /* the command's wait status */
    enum sight sight[CLASS_COUNT]; /* what an inside source says of itself; otherwise seen */
};

/*
 * The command gets this process's streams. Fails if the sandbox or the capture does. The process
 * must have no other threads, and drops its privilege for good: fork for each of several runs.
 */
MUST_USE bool sandbox_run(const struct sandbox_plan *plan, event_handler *handle, void *context,
                          struct sandbox_result *result, struct error *err);

/*
 * Forks, calls `in_child` (if not NULL) and sandbox_exec there, and sandbox_launched here. Returns
 * the launcher's pid, or -1 if nothing runs. With no sandbox, a command that cannot be run sets
 * `exec_error`, and ends with 126 or 127.
 */
MUST_USE pid_t sandbox_spawn(struct sandbox *sandbox, const struct capture *capture,
                             void (*in_child)(const void *context), const void *context,
                             int *exec_error, struct error *err);
