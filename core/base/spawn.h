/* Starting other programs. */
#pragma once

#include <sys/types.h>

#include "core/base/common.h"

#define SPAWN_MOST_DESCRIPTORS 10

/* A shell reports a command that a signal ended as this plus the signal. */
#define STATUS_SIGNAL_BASE 128

/* Descriptors for a program's standard streams. -1 leaves it ours. */
struct spawn_streams {
    int input, output, errors;
};

/* Searches $PATH as a shell does. Returns 0, and then the caller waits for `pid`, or an errno. */
MUST_USE int spawn_program(const char *const *argv, struct spawn_streams streams, pid_t *pid);

/*
 * For a forked child that is to inherit nothing by accident: gives it these descriptors as 0, 1, 2
 * and so on, where -1 leaves one closed, and closes all others at its exec. Sets errno on failure.
 */
MUST_USE bool spawn_renumber(const int *descriptors, int count);

/* The same, and it resets every signal. */
MUST_USE bool spawn_tidy(const int *descriptors, int count);

/*
 * For a forked child that runs on without an exec: closes every descriptor but the standard streams
 * and these two, which may be the same. False, with errno set, if some may still be open.
 */
bool spawn_keep_only(int one, int other);
