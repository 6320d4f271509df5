/* Denies connections, by hooks on a cgroup. Needs privilege. */
#pragma once

#include "core/policy/policy.h"

/* The hooks belong to the cgroup: they need no process to hold them, and go when it does. */
MUST_USE bool sockets_deny(const struct policy *policy, const char *cgroup_folder,
                           struct error *err);
