/* What the readers of all kernel logs share: opening one, and going through its records. */
#pragma once

#include "importers/format.h"
#include "importers/kernel/log_text.h"
#include "importers/kernel/tracker.h"

/* One file being read. */
struct kernel_log {
    const struct reading *reading;
    struct tracker tracker;
    int64_t line;    /* of the record in hand */
    int64_t records; /* that were understood; the format counts them */
};

/* Describes the trajectory. Call log_close even after a failure. */
MUST_USE bool log_open(struct kernel_log *log, const struct reading *reading,
                       const struct format *format, struct error *err);

/* If `ok`, finishes the trajectory. Frees the log, and returns whether all went well. */
MUST_USE bool log_close(struct kernel_log *log, bool ok, struct error *err);

/* The line may be changed in place, and holds no NUL. */
typedef bool line_visitor(void *context, char *line, struct error *err);
typedef bool record_visitor(void *context, const struct node *record, struct error *err);

MUST_USE bool log_each_line(struct kernel_log *log, line_visitor *visit, void *context,
                            struct error *err);
MUST_USE bool log_each_record(struct kernel_log *log, record_visitor *visit, void *context,
                              struct error *err);

/* Notes damage to the record in hand. Always true, for `return log_skip(...)`. */
bool log_skip(struct kernel_log *log, enum damage_kind kind, const char *detail);

/* Whether `matches` holds for the start of any of the first `most` lines. */
bool lines_any(struct bytes head, size_t most, bool (*matches)(const char *line));

/* A JSON number, or a string that holds one or names one. 0 for anything else. */
int64_t number_in(struct arena *arena, const struct node *node);
