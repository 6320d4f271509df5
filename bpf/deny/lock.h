/* What a command with no sandbox does, in its own process, to come under masks and stay there. */
#pragma once

#include "core/base/error.h"

/* Fails unless the kernel has the Landlock that lock_close needs. */
MUST_USE bool lock_check(struct error *err);

/* Moves to a new mount namespace, which takes a user namespace too if it lacks the privilege. */
MUST_USE bool lock_open(struct error *err);

/*
 * Once the masks are there: gives up, for itself and its descendants, the means to change mounts
 * and to reach files by handle or through a process outside, as by /proc/PID/root.
 */
MUST_USE bool lock_close(struct error *err);
