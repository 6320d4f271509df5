#include "core/case/query.h"

#include <math.h>
#include <string.h>

#include "core/base/strings.h"
#include "core/case/handle.h"
#include "core/case/read.h"

struct sql_value sql_null(void)
{
    return (struct sql_value){.type = SQLITE_NULL};
}

struct sql_value sql_real(double value)
{
    return isnan(value) ? sql_null() : (struct sql_value){.type = SQLITE_FLOAT, .real = value};
}

struct sql_value sql_text(const char *text)
{
    return sql_bytes(bytes_of(text));
}

struct sql_value sql_bytes(struct bytes text)
{
    return (struct sql_value){.type = SQLITE_TEXT, .bytes = text};
}

struct sql_value sql_blob(const void *data, size_t size)
{
    return (struct sql_value){.type = SQLITE_BLOB, .bytes = {data, size}};
}

static int bind_value(sqlite3_stmt *statement, int index, const struct sql_value *value)
{
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, index, value->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, index, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text64(statement, index, value->bytes.data, value->bytes.size,
                                   SQLITE_STATIC, SQLITE_UTF8);
    case SQLITE_BLOB:
        return sqlite3_bind_blob64(statement, index, value->bytes.data, value->bytes.size,
                                   SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

/* A kept statement that an outer loop is still reading cannot be shared, so it gets a twin. */
static int prepare(struct query *query, const char *sql)
{
    union map_value *kept = map_put(&query->cf->statements, sql, strlen(sql));

    if (!kept)
        return SQLITE_NOMEM;
    if (kept->pointer && !sqlite3_stmt_busy(kept->pointer)) {
        query->statement = kept->pointer;
        query->kept = true;
        return SQLITE_OK;
    }

    int status = sqlite3_prepare_v3(query->cf->db, sql, -1, SQLITE_PREPARE_PERSISTENT,
                                    &query->statement, NULL);
    if (status == SQLITE_OK && !kept->pointer) {
        kept->pointer = query->statement;
        query->kept = true;
    }
    return status;
}

struct query query_start(struct casefile *cf, const char *sql, const struct sql_value *values,
                         size_t count)
{
    struct query query = {.cf = cf};

    query.status = prepare(&query, sql);
    for (size_t i = 0; i < count && query.status == SQLITE_OK; i++) {
        if (values[i].type != SQL_AS_BEFORE)
            query.status = bind_value(query.statement, (int)i + 1, &values[i]);
    }
    return query;
}

bool query_row(struct query *query)
{
    if (query->status != SQLITE_OK)
        return false;

    int status = sqlite3_step(query->statement);
    if (status != SQLITE_ROW)
        query->status = status;
    query->column = 0;
    return status == SQLITE_ROW;
}

bool query_finish(struct query *query, struct error *err)
{
    bool ok = query->status == SQLITE_OK || query->status == SQLITE_DONE ||
              fail_sqlite(query->cf, query->status, err);

    /* Both of these only repeat the last step's status. */
    if (query->kept)
        (void)sqlite3_reset(query->statement);
    else
        (void)sqlite3_finalize(query->statement);
    return ok;
}

struct query query_snapshot(struct casefile *cf)
{
    return query_start(cf, "SELECT max(key) FROM trajectory", NULL, 0);
}

void query_out_of_memory(struct query *query)
{
    query->status = SQLITE_NOMEM;
}

bool query_execute(struct casefile *cf, const char *sql, const struct sql_value *values,
                   size_t count, struct error *err)
{
    struct query query = query_start(cf, sql, values, count);

    while (query_row(&query))
        continue;
    return query_finish(&query, err);
}

bool query_int(struct casefile *cf, const char *sql, const struct sql_value *values, size_t count,
               int64_t *result, struct error *err)
{
    struct query query = query_start(cf, sql, values, count);

    *result = query_row(&query) ? column_int(&query) : 0;
    return query_finish(&query, err);
}

bool query_bool(struct casefile *cf, const char *sql, const struct sql_value *values, size_t count,
                bool *result, struct error *err)
{
    int64_t number;
    bool ok = query_int(cf, sql, values, count, &number, err);

    *result = number != 0;
    return ok;
}

bool query_script(struct casefile *cf, const char *sql, struct error *err)
{
    int status = sqlite3_exec(cf->db, sql, NULL, NULL, NULL);

    return status == SQLITE_OK || fail_sqlite(cf, status, err);
}

bool column_is_null(const struct query *query)
{
    return sqlite3_column_type(query->statement, query->column) == SQLITE_NULL;
}

double column_real(struct query *query)
{
    bool is_null = column_is_null(query);
    double value = sqlite3_column_double(query->statement, query->column++);

    return is_null ? NAN : value;
}

struct bytes column_bytes(struct query *query)
{
    /* Each sqlite3_column call has a fixed cost. A handle's one thread may use the value itself. */
    sqlite3_value *value = sqlite3_column_value(query->statement, query->column++);

    if (sqlite3_value_type(value) == SQLITE_NULL)
        return (struct bytes){0};

    const char *data = (const char *)sqlite3_value_text(value);
    if (!data)
        query_out_of_memory(query);
    return (struct bytes){data, data ? (size_t)sqlite3_value_bytes(value) : 0};
}

const char *column_text(struct query *query, struct arena *arena)
{
    struct bytes text = column_bytes(query);
    const char *copy = arena_copy(arena, text.data, text.size);

    if (text.data && !copy)
        query_out_of_memory(query);
    return copy;
}

bool query_keys(struct query *query, struct key_list *keys, struct error *err)
{
    while (query_row(query)) {
        int64_t *key = ARRAY_PUSH(keys);

        if (key)
            *key = column_int(query);
        else
            query_out_of_memory(query);
    }
    return query_finish(query, err);
}

bool query_texts(struct query *query, struct arena *arena, struct text_list *texts,
                 struct error *err)
{
    while (query_row(query)) {
        const char **text = ARRAY_PUSH(texts);

        if (text)
            *text = column_text(query, arena);
        else
            query_out_of_memory(query);
    }
    return query_finish(query, err);
}
