/* Making the file of a new case. Private to core/case. */
#pragma once

#include "core/base/error.h"

/* Does nothing if the file exists. Where it cannot be made whole at once, it is left empty. */
MUST_USE bool case_create_file(const char *path, struct error *err);

/* Whether SQLite has a log or a journal beside this file. */
bool case_has_companions(const char *path);
