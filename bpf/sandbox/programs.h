/* Finds the programs that sandboxes are made with. An error says to install `package`. */
#pragma once

#include <limits.h>

#include "core/base/error.h"

/* An ordinary user's PATH lacks the sbin folders, where Debian keeps runc. */
#define SYSTEM_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

/* Looks on PATH, and then on SYSTEM_PATH. */
MUST_USE bool sandbox_find_program(const char *name, const char *package, char path[PATH_MAX],
                                   struct error *err);

MUST_USE bool sandbox_has_program(const char *name, const char *package, struct error *err);
