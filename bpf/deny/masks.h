/*
 * Denies files on a kernel without BPF LSM, by mounts in the command's own mount namespace: an
 * empty cover against reading, read-only against writing, noexec against running. Unlike a list
 * of what Landlock allows, these leave a denied path's neighbours as they are, old and new.
 */
#pragma once

#include <sys/types.h>

#include "core/policy/policy.h"

/* Fails, saying why, if masks cannot hold these rules here. */
MUST_USE bool masks_check(const struct policy *policy, struct error *err);

/* For the privileged helper: masks the namespace of a process, which must not be its own. */
MUST_USE bool masks_apply(const struct policy *policy, pid_t pid, struct error *err);
