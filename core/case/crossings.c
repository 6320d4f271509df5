#include "core/case/crossings.h"

#include "core/case/query.h"

bool case_select_live(struct casefile *cf, struct key_list *keys, struct error *err)
{
    struct query q = QUERY(cf, "SELECT key FROM trajectory WHERE state = ?", sql_int(STATE_LIVE));

    while (query_row(&q)) {
        int64_t *key = ARRAY_PUSH(keys);

        if (key)
            *key = column_int(&q);
        else
            query_out_of_memory(&q);
    }
    return query_finish(&q, err);
}

bool case_read_high_scores(struct casefile *cf, int64_t trajectory, const char *monitor,
                           double least, struct score_list *scores, struct error *err)
{
    struct query q = QUERY(cf,
                           "SELECT step, value FROM score WHERE trajectory = ?"
                           " AND monitor = (SELECT key FROM monitor WHERE name = ?)"
                           " AND value >= ? AND NOT echo ORDER BY step",
                           sql_int(trajectory), sql_text(monitor), sql_real(least));

    while (query_row(&q)) {
        struct score *score = ARRAY_PUSH(scores);

        if (!score) {
            query_out_of_memory(&q);
            break;
        }
        score->step = column_int(&q);
        score->value = column_real(&q);
    }
    return query_finish(&q, err);
}
