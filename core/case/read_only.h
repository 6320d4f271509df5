#pragma once

#include "core/case/case.h"

/*
 * Opens a case without writing to it or beside it, not even to migrate it. One that no process has
 * open is read without locks.
 */
MUST_USE struct casefile *case_open_read_only(const char *path, struct error *err);
