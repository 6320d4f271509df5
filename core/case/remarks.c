#include "core/case/remarks.h"

#include "core/base/clock.h"
#include "core/case/query.h"

bool case_read_remarks(struct casefile *cf, struct step_range range, struct arena *arena,
                       struct remark_list *remarks, struct error *err)
{
    struct query q = QUERY(cf,
                           "SELECT number, step, time_ns, topic, value, text, attention FROM remark"
                           " WHERE trajectory = ? AND step BETWEEN ? AND ? ORDER BY step, number",
                           sql_int(range.trajectory), sql_int(range.first), sql_int(range.last));

    while (query_row(&q)) {
        struct remark *remark = ARRAY_PUSH(remarks);

        if (!remark) {
            query_out_of_memory(&q);
            break;
        }
        remark->number = column_int(&q);
        remark->step = column_int(&q);
        remark->time_ns = column_int(&q);
        remark->topic = column_text(&q, arena);
        remark->value = column_text(&q, arena);
        remark->text = column_text(&q, arena);
        remark->attention = column_int(&q);
    }
    return query_finish(&q, err);
}

bool case_needs_attention(struct casefile *cf, int64_t trajectory, int64_t step, bool *needs,
                          struct error *err)
{
    return QUERY_BOOL(cf, needs, err,
                      "SELECT 1 FROM remark WHERE trajectory = ? AND step = ? AND attention",
                      sql_int(trajectory), sql_int(step));
}

bool case_append_remark(struct casefile *cf, int64_t trajectory, const struct remark *remark,
                        struct error *err)
{
    return EXECUTE(cf, err,
                   "INSERT INTO remark SELECT ?1, coalesce(max(number), 0) + 1, ?, ?, ?, ?, ?, ?"
                   " FROM remark WHERE trajectory = ?1",
                   sql_int(trajectory), sql_int(remark->step),
                   sql_int(remark->time_ns ? remark->time_ns : clock_wall_ns()),
                   sql_int(remark->attention), sql_text(remark->topic), sql_text(remark->value),
                   sql_text(remark->text));
}
