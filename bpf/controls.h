/* The files in a cgroup's folder, or in a process's. All set errno on failure. */
#pragma once

#include <limits.h>
#include <stdio.h>

#include "core/base/common.h"

/* An empty `name` gives the folder itself. */
MUST_USE bool control_path(char path[PATH_MAX], const char *folder, const char *name);

/* For reading. The caller closes it. */
MUST_USE FILE *control_open(const char *folder, const char *name);

bool control_write(const char *folder, const char *name, int64_t number);
