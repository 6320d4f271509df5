/*
 * How the files of this folder, and no others, run SQL:
 *
 *     struct query q = QUERY(cf, "SELECT a, b FROM t WHERE c = ?", sql_int(c));
 *     while (query_row(&q)) {
 *         a = column_int(&q);
 *         b = column_text(&q, arena);
 *     }
 *     return query_finish(&q, err);
 *
 * A failure at any point ends the rows and is reported by query_finish, which must be called.
 * Statements are prepared once and kept. Bound text is borrowed until query_finish.
 */
#pragma once

#include <sqlite3.h>

#include "core/base/arena.h"
#include "core/case/case.h"

struct sql_value {
    int type; /* SQLITE_INTEGER and the like, or SQL_AS_BEFORE */
    union {
        int64_t integer;
        double real;
        struct bytes bytes;
    };
};

/* Leaves the parameter as this statement's last run had it. */
#define SQL_AS_BEFORE 0

static inline struct sql_value sql_int(int64_t value)
{
    return (struct sql_value){.type = SQLITE_INTEGER, .integer = value};
}

struct sql_value sql_null(void);

/* NAN and NULL pointers are bound as NULL. */
struct sql_value sql_real(double value);
struct sql_value sql_text(const char *text);
struct sql_value sql_bytes(struct bytes text);
struct sql_value sql_blob(const void *data, size_t size);

struct query {
    struct casefile *cf;
    sqlite3_stmt *statement;
    bool kept;  /* the statement belongs to the case's cache */
    int status; /* SQLITE_OK until something fails or the rows end */
    int column; /* the next to be read */
};

#define SQL_VALUES(...)                                                                            \
    (const struct sql_value[]){__VA_ARGS__},                                                       \
        sizeof((const struct sql_value[]){__VA_ARGS__}) / sizeof(struct sql_value)

#define QUERY(cf, sql, ...) query_start(cf, sql, SQL_VALUES(__VA_ARGS__))

/* Runs a statement that returns nothing. */
#define EXECUTE(cf, err, sql, ...) query_execute(cf, sql, SQL_VALUES(__VA_ARGS__), err)

/* Reads one integer, which is 0 if there is no row. */
#define QUERY_INT(cf, result, err, sql, ...)                                                       \
    query_int(cf, sql, SQL_VALUES(__VA_ARGS__), result, err)

/* Whether the first row starts with anything but 0 or NULL. */
#define QUERY_BOOL(cf, result, err, sql, ...)                                                      \
    query_bool(cf, sql, SQL_VALUES(__VA_ARGS__), result, err)

/* In SQL, the key of a monitor. */
#define MONITOR_NAMED(name) "(SELECT key FROM monitor WHERE name = " name ")"

MUST_USE struct query query_start(struct casefile *cf, const char *sql,
                                  const struct sql_value *values, size_t count);
MUST_USE bool query_row(struct query *query);
MUST_USE bool query_finish(struct query *query, struct error *err);

/* From its first query_row until it is finished, all reads see one state of the case. */
MUST_USE struct query query_snapshot(struct casefile *cf);

/* Ends the rows as a failure, because the caller ran out of memory while reading them. */
void query_out_of_memory(struct query *query);

MUST_USE bool query_execute(struct casefile *cf, const char *sql, const struct sql_value *values,
                            size_t count, struct error *err);
MUST_USE bool query_int(struct casefile *cf, const char *sql, const struct sql_value *values,
                        size_t count, int64_t *result, struct error *err);
MUST_USE bool query_bool(struct casefile *cf, const char *sql, const struct sql_value *values,
                         size_t count, bool *result, struct error *err);

/* These append the first column of every row, and finish the query. */
struct key_list;
struct text_list;
MUST_USE bool query_keys(struct query *query, struct key_list *keys, struct error *err);
MUST_USE bool query_texts(struct query *query, struct arena *arena, struct text_list *texts,
                          struct error *err);

/* Runs statements that take no values. */
MUST_USE bool query_script(struct casefile *cf, const char *sql, struct error *err);

/* Each of these reads the row's next column. NULL reads as 0, NAN or a NULL pointer. */
static inline int64_t column_int(struct query *query)
{
    return sqlite3_column_int64(query->statement, query->column++);
}

double column_real(struct query *query);
const char *column_text(struct query *query, struct arena *arena);

/* Borrowed until the next row, and followed by a NUL. */
struct bytes column_bytes(struct query *query);

/* Whether the next column is NULL, without moving past it. */
bool column_is_null(const struct query *query);
