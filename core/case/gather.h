/*
 * Reading many rows of integers. Stepping to each row and asking for each column costs a third
 * more than having SQLite hand the rows to an aggregate function:
 *
 *     GATHER(cf, &rows, err, "SELECT gather(a, b) FROM t WHERE c = ?", sql_int(c))
 *
 * SQL promises an aggregate no order, so a caller that needs one must check it.
 */
#pragma once

#include "core/case/query.h"

struct gathering {
    int64_t *values; /* row after row */
    size_t capacity; /* more values than this mean that the case is damaged */
    size_t count;
};

/* Defines the function for a connection. Returns an SQLite status. */
MUST_USE int gather_define(struct casefile *cf);

#define GATHER(cf, gathering, err, sql, ...)                                                       \
    gather_rows(cf, gathering, sql, SQL_VALUES(__VA_ARGS__), err)

MUST_USE bool gather_rows(struct casefile *cf, struct gathering *gathering, const char *sql,
                          const struct sql_value *values, size_t count, struct error *err);
