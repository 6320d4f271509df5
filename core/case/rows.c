#include "core/case/rows.h"

#include <stdlib.h>

/* The values' own texts would not outlast the call that brought them. */
#define HELD_TEXT_MAX (256 * KIB)

/* OR FAIL spares SQLite the journal with which it would undo half a statement. */
static void write_insert(struct buf *sql, const struct rows *rows, size_t count)
{
    buf_printf(sql, "INSERT OR FAIL INTO %s VALUES", rows->table);
    for (size_t row = 0; row < count; row++) {
        buf_add_text(sql, row == 0 ? "(?" : ",(?");
        for (size_t column = 1; column < rows->width; column++)
            buf_add_text(sql, ",?");
        buf_add_char(sql, ')');
    }
}

static bool insert(struct rows *rows, size_t first, size_t count, struct error *err)
{
    struct buf *sql = count == 1 ? &rows->one_sql : &rows->many_sql;

    if (sql->size == 0)
        write_insert(sql, rows, count);
    if (sql->failed)
        return fail_memory(err);
    return query_execute(rows->cf, buf_text(sql), &rows->values[first * rows->width],
                         count * rows->width, err);
}

static bool has_text(const struct sql_value *value)
{
    return value->type == SQLITE_TEXT || value->type == SQLITE_BLOB;
}

static void point_at_copies(struct rows *rows)
{
    const char *next = buf_text(&rows->texts);

    for (size_t i = 0; i < rows->count * rows->width; i++) {
        struct sql_value *value = &rows->values[i];

        if (has_text(value) && value->bytes.data) {
            value->bytes.data = next;
            next += value->bytes.size;
        }
    }
}

/* Most numbers are the same from row to row, and binding one costs as much as storing it. */
static void skip_what_is_bound(struct rows *rows)
{
    for (size_t i = 0; i < rows->count * rows->width; i++) {
        struct sql_value *value = &rows->values[i];
        struct sql_value *bound = &rows->bound[i];

        if (value->type == SQLITE_INTEGER && bound->type == SQLITE_INTEGER &&
            value->integer == bound->integer)
            value->type = SQL_AS_BEFORE;
        else
            *bound = *value;
    }
}

bool rows_flush(struct rows *rows, struct error *err)
{
    size_t at_once = rows->count == ROWS_AT_ONCE ? ROWS_AT_ONCE : 1;
    bool ok = !rows->texts.failed || fail_memory(err);

    if (ok)
        point_at_copies(rows);
    if (ok && at_once == ROWS_AT_ONCE)
        skip_what_is_bound(rows);
    for (size_t first = 0; ok && first < rows->count; first += at_once)
        ok = insert(rows, first, at_once, err);
    rows->count = 0;
    buf_clear(&rows->texts);
    return ok;
}

static bool make_room(struct rows *rows)
{
    size_t count = ROWS_AT_ONCE * rows->width;

    rows->values = calloc(2 * count, sizeof *rows->values);
    if (!rows->values)
        return false;
    rows->bound = rows->values + count;
    return true;
}

bool rows_add(struct rows *rows, const struct sql_value *values, struct error *err)
{
    if (!rows->values && !make_room(rows))
        return fail_memory(err);

    struct sql_value *row = &rows->values[rows->count++ * rows->width];

    for (size_t i = 0; i < rows->width; i++) {
        row[i] = values[i];
        if (has_text(&values[i]))
            buf_add(&rows->texts, values[i].bytes.data, values[i].bytes.size);
    }
    return (rows->count < ROWS_AT_ONCE && rows->texts.size < HELD_TEXT_MAX) ||
           rows_flush(rows, err);
}

void rows_free(struct rows *rows)
{
    free(rows->values);
    buf_free(&rows->texts);
    buf_free(&rows->one_sql);
    buf_free(&rows->many_sql);
}
