/* Cgroups that their maker keeps locked, so that those of the dead can be told and cleared. */
#pragma once

#include <limits.h>

#include "core/base/error.h"

/*
 * Makes a cgroup in `parent`, after clearing the empty ones there whose leases have ended. Returns
 * a descriptor that holds the lease until it is closed, or -1 with errno set and `folder` empty.
 */
MUST_USE int lease_cgroup(const char *parent, char folder[PATH_MAX]);
