/* Rows on their way into one table. SQLite takes many in one statement faster than one by one. */
#pragma once

#include "core/base/buf.h"
#include "core/case/query.h"

/* With 20 columns, that is within the 999 parameters that every SQLite allows. */
#define ROWS_AT_ONCE 48

/* Start from {.cf, .table, .width}. A handle may have one of these for a table at a time. */
struct rows {
    struct casefile *cf;
    const char *table;
    size_t width;
    size_t count;
    struct sql_value *values; /* room for ROWS_AT_ONCE rows, from the first one on */
    struct sql_value *bound;  /* by the last full statement */
    struct buf texts;         /* those of the values, end to end */
    struct buf one_sql, many_sql;
};

/* Copies `width` values. They reach the table by the next rows_flush at the latest. */
MUST_USE bool rows_add(struct rows *rows, const struct sql_value *values, struct error *err);
MUST_USE bool rows_flush(struct rows *rows, struct error *err);

/* Drops what was not flushed. */
void rows_free(struct rows *rows);
