/* Recognising a case file and its format version, and bringing it to the present format. */
#pragma once

#include "core/case/case.h"

/*
 * Refuses a file that is no case or is too new. It reads only the file's header, since SQLite
 * itself would write to a database that it finds in need of recovery.
 */
MUST_USE bool format_check_header(struct casefile *cf, struct error *err);

/*
 * Takes an empty database or an older case to the present format, and leaves a file in WAL mode.
 * A read-only case is left as it is, and reads as if it had been migrated.
 */
MUST_USE bool format_prepare(struct casefile *cf, struct error *err);

/* Marks the image of a case as having no write-ahead log, which one in memory cannot have. */
void format_leave_wal(unsigned char *image, size_t size);
