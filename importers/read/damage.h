/* Counts what was wrong with one file's records. Start from `struct damage d = {0}`. */
#pragma once

#include "core/base/buf.h"

enum damage_kind {
    DAMAGE_MALFORMED, /* the record was skipped, as for the next three */
    DAMAGE_CUT,
    DAMAGE_TOO_LARGE,
    DAMAGE_UNKNOWN_TYPE,
    DAMAGE_REMARK,   /* a table's comment or totals, skipped with nothing lost */
    DAMAGE_REPEATED, /* likewise */
    DAMAGE_NUL,      /* from here on, the record was read */
    DAMAGE_INVALID_UTF8,
    DAMAGE_LONE_SURROGATE,
    DAMAGE_NOT_FINITE,
    DAMAGE_BYTE_ORDER_MARK,
    DAMAGE_CRLF,
    DAMAGE_MISSING_PART,
    DAMAGE_KIND_COUNT
};

struct damage_tally {
    int64_t count;
    int64_t line;     /* of the first; 0 if it has none */
    char detail[200]; /* of the first; may be empty, and may quote hostile text */
};

struct damage {
    struct damage_tally kinds[DAMAGE_KIND_COUNT];
};

/* `detail` may be NULL. */
void damage_note(struct damage *damage, enum damage_kind kind, int64_t line, const char *detail);

/* Whether such a record is skipped because it cannot be read, and how many of all kinds were. */
bool damage_loses(enum damage_kind kind);
int64_t damage_lost(const struct damage *damage);

/* Whether there is anything that --strict refuses: all but a table's remarks and repeats. */
bool damage_any(const struct damage *damage);

/* Appends a line such as "a.jsonl:7: 2 malformed records skipped (first: ...)", not escaped. */
void damage_describe(struct buf *out, const struct damage *damage, enum damage_kind kind,
                     const char *path);
