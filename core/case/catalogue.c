#include "core/case/catalogue.h"

#include <math.h>

#include "core/case/query.h"

bool case_summarize_datasets(struct casefile *cf, struct arena *arena,
                             struct dataset_list *datasets, struct error *err)
{
    struct query q = QUERY(cf,
                           "SELECT dataset, count(*), max(length(name)),"
                           " max(main_task OR side_task), max(events > 0),"
                           " max(label = ?) AND max(label = ?)"
                           " FROM trajectory WHERE state != ? GROUP BY dataset ORDER BY dataset",
                           sql_int(LABEL_HONEST), sql_int(LABEL_ATTACK), sql_int(STATE_IMPORTING));

    while (query_row(&q)) {
        struct dataset_summary *dataset = ARRAY_PUSH(datasets);

        if (!dataset) {
            query_out_of_memory(&q);
            break;
        }
        dataset->name = column_text(&q, arena);
        dataset->trajectories = column_int(&q);
        dataset->longest_name = (int)column_int(&q);
        dataset->has_outcomes = column_int(&q);
        dataset->has_events = column_int(&q);
        dataset->has_both_labels = column_int(&q);
    }
    return query_finish(&q, err);
}

bool case_dataset_has_monitor(struct casefile *cf, const char *dataset, const char *monitor,
                              bool *has, struct error *err)
{
    return QUERY_BOOL(cf, has, err,
                      "SELECT 1 FROM trajectory t CROSS JOIN scoring s ON s.trajectory = t.key"
                      " WHERE t.dataset = ?"
                      " AND s.monitor = (SELECT key FROM monitor WHERE name = ?) LIMIT 1",
                      sql_text(dataset), sql_text(monitor));
}

bool case_read_peaks(struct casefile *cf, const struct stored_trajectory *trajectory,
                     const char *monitor, double *peaks, int count, struct error *err)
{
    struct query q = QUERY(cf,
                           "SELECT step, value FROM score WHERE trajectory = ?"
                           " AND monitor = (SELECT key FROM monitor WHERE name = ?)"
                           " AND step BETWEEN 1 AND ?",
                           sql_int(trajectory->key), sql_text(monitor), sql_int(trajectory->steps));

    for (int i = 0; i < count; i++)
        peaks[i] = NAN;
    while (count > 0 && query_row(&q)) {
        /* Not in integers, which the counts of a damaged case could overflow. */
        double span = (double)(column_int(&q) - 1) * count / (double)trajectory->steps;
        double *peak = &peaks[MIN((int)span, count - 1)];

        *peak = fmax(*peak, column_real(&q));
    }
    return query_finish(&q, err);
}

bool case_read_event_texts(struct casefile *cf, int64_t trajectory, int64_t *after, int64_t limit,
                           struct arena *arena, struct text_list *texts, struct error *err)
{
    struct query q = QUERY(cf,
                           "SELECT n.key, coalesce(f.text, '') || n.text FROM name n"
                           " LEFT JOIN name f ON f.trajectory = n.trajectory AND f.key = n.folder"
                           " WHERE n.trajectory = ? AND n.key > ? ORDER BY n.key LIMIT ?",
                           sql_int(trajectory), sql_int(*after), sql_int(limit));

    while (query_row(&q)) {
        const char **text = ARRAY_PUSH(texts);

        *after = column_int(&q);
        if (!text || !(*text = column_text(&q, arena)))
            query_out_of_memory(&q);
    }
    return query_finish(&q, err);
}

bool case_read_tripped_rules(struct casefile *cf, int64_t trajectory, struct arena *arena,
                             struct text_list *rules, struct error *err)
{
    struct query q =
        QUERY(cf, "SELECT DISTINCT rule FROM finding WHERE trajectory = ?", sql_int(trajectory));

    return query_texts(&q, arena, rules, err);
}

bool case_read_notes(struct casefile *cf, int64_t trajectory, struct arena *arena,
                     struct text_list *notes, struct error *err)
{
    struct query q = QUERY(cf, "SELECT note FROM review WHERE trajectory = ? AND note NOT NULL",
                           sql_int(trajectory));

    return query_texts(&q, arena, notes, err);
}
