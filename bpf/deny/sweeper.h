/*
 * A cgroup that carries denials must stay for as long as a process is in it, and so may outlast
 * the recording. The sweeper is a process that does nothing but remove it then.
 */
#pragma once

#include "bpf/cgroup.h"

/* Forks one, which waits until the descriptor that is returned has been closed. -1 on failure. */
MUST_USE int sweeper_start(struct cgroup *cgroup, struct error *err);

/* Whether a process is still in the cgroup, so that it is to be left to the sweeper. */
bool sweeper_is_needed(const struct cgroup *cgroup);
