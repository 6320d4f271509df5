#include "core/case/gather.h"

#include "core/case/handle.h"

static void take_row(sqlite3_context *context, int width, sqlite3_value **columns)
{
    const struct casefile *cf = sqlite3_user_data(context);
    struct gathering *gathering = cf->gathering;

    if (!gathering || (size_t)width > gathering->capacity - gathering->count) {
        sqlite3_result_error_code(context, SQLITE_CORRUPT);
        return;
    }

    int64_t *row = gathering->values + gathering->count;
    for (int i = 0; i < width; i++)
        row[i] = sqlite3_value_int64(columns[i]);
    gathering->count += (size_t)width;
}

int gather_define(struct casefile *cf)
{
    return sqlite3_create_function(cf->db, "gather", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, cf, NULL,
                                   take_row, sqlite3_result_null);
}

bool gather_rows(struct casefile *cf, struct gathering *gathering, const char *sql,
                 const struct sql_value *values, size_t count, struct error *err)
{
    cf->gathering = gathering;

    bool ok = query_execute(cf, sql, values, count, err);
    cf->gathering = NULL;
    return ok;
}
