#include "core/case/copy.h"

#include "core/case/handle.h"
#include "core/case/rows.h"
#include "core/model/trajectory.h"

#define VALUES_MAX 24

#define TRAJECTORY_COLUMNS                                                                         \
    "parent_id, format, name, dataset, task_group, label, main_task, side_task, start_ns, end_ns," \
    " exit_status, steps, tool_calls, events, lost, revision, model, source, workspace, home,"     \
    " event_chain, task"

/* Their first column is the trajectory, and they hold no other key that is local to a case. */
static const struct table {
    const char *name;
    size_t width;
} tables[] = {
    {"step", 20},  {"passage", 5},  {"chunk", 4},  {"name", 4}, {"process", 6},
    {"event", 17}, {"coverage", 5}, {"remark", 8}, {"link", 5},
};

/* As it is stored, and borrowed until the next row. */
static struct sql_value column_value(struct query *row)
{
    int type = sqlite3_column_type(row->statement, row->column);

    if (type == SQLITE_INTEGER)
        return sql_int(column_int(row));
    if (type == SQLITE_FLOAT)
        return sql_real(column_real(row));
    return (struct sql_value){.type = type, .bytes = column_bytes(row)};
}

/* Fills `values` from `first` on with the rest of the row, and returns their count. */
static size_t read_values(struct query *row, struct sql_value *values, size_t first)
{
    size_t count = first;

    while (count < VALUES_MAX && row->column < sqlite3_column_count(row->statement))
        values[count++] = column_value(row);
    return count;
}

bool copy_each(struct query *rows, struct holder to, const char *sql, struct error *err)
{
    struct sql_value values[VALUES_MAX] = {sql_int(to.key)};
    bool ok = true;

    while (ok && query_row(rows))
        ok = query_execute(to.cf, sql, values, read_values(rows, values, 1), err);
    return query_finish(rows, err) && ok;
}

static bool copy_table(struct holder from, struct holder to, const struct table *table,
                       struct error *err)
{
    struct rows rows = {.cf = to.cf, .table = table->name, .width = table->width};
    struct sql_value values[VALUES_MAX];
    struct buf sql = {0};
    bool ok = true;

    buf_printf(&sql, "SELECT * FROM %s WHERE trajectory = ?", table->name);
    if (sql.failed)
        return fail_memory(err);

    struct query q = QUERY(from.cf, buf_text(&sql), sql_int(from.key));

    while (ok && query_row(&q)) {
        ok = read_values(&q, values, 0) == table->width || fail_damaged(from.cf, err);
        values[0] = sql_int(to.key);
        ok = ok && rows_add(&rows, values, err) && (rows.count > 0 || case_take_turns(to.cf, err));
    }
    ok = query_finish(&q, err) && ok && rows_flush(&rows, err);
    rows_free(&rows);
    buf_free(&sql);
    return ok;
}

_Static_assert(STATE_IMPORTING == 0, "as in the statement below");

bool copy_facts(struct holder from, struct holder *to, struct error *err)
{
    struct query q =
        QUERY(from.cf, "SELECT ?, " TRAJECTORY_COLUMNS " FROM trajectory WHERE key = ?",
              sql_text(case_owner(to->cf)), sql_int(from.key));

    if (!copy_each(&q, (struct holder){to->cf, 0},
                   "INSERT INTO trajectory (state, writer, " TRAJECTORY_COLUMNS ", id)"
                   " VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?, hex(randomblob(16)))",
                   err))
        return false;
    to->key = sqlite3_last_insert_rowid(to->cf->db);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (!copy_table(from, *to, &tables[i], err))
            return false;
    }
    return true;
}
