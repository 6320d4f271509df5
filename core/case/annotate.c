#include "core/case/annotate.h"

#include <stdio.h>
#include <string.h>

#include "core/case/handle.h"
#include "core/case/opinions.h"
#include "core/case/query.h"
#include "core/case/seal.h"

bool case_diverges(struct casefile *cf, const struct trajectory *about, struct step_keys keys,
                   bool *diverges, struct error *err)
{
    struct query q = QUERY(cf,
                           "SELECT s.number, s.id FROM trajectory t CROSS JOIN step s"
                           " WHERE t.id = printf('%016x', ?) AND t.state != ?"
                           " AND s.trajectory = t.key AND s.number BETWEEN 1 AND ?"
                           " ORDER BY s.number DESC LIMIT 1",
                           sql_int((int64_t)stable_id(about->format, about->origin)),
                           sql_int(STATE_IMPORTING), sql_int((int64_t)keys.count));

    *diverges = false;
    if (query_row(&q)) {
        const char *key = keys.first + (size_t)(column_int(&q) - 1) * keys.stride;

        *diverges = column_int(&q) != (int64_t)stable_id("step", key);
    }
    return query_finish(&q, err);
}

static bool read_holding(struct query *q, struct holding *found, struct error *err)
{
    if (query_row(q) && (found->matches = column_int(q)) > 0) {
        found->key = column_int(q);
        found->steps = column_int(q);
        found->in_dataset = column_int(q) != 0;
        (void)snprintf(found->ids, sizeof found->ids, "%s", column_bytes(q).data);
    }
    return query_finish(q, err);
}

#define SELECT_HOLDING                                                                             \
    "SELECT count(*), min(key), min(steps), dataset IS ?2, group_concat(id, ', ')"                 \
    " FROM trajectory WHERE state != ?3 AND "

bool case_find_holding(struct casefile *cf, const struct holding_query *query,
                       struct holding *found, struct error *err)
{
    *found = (struct holding){.by_id = strlen(query->name) >= SHORTEST_ID};
    if (found->by_id) {
        struct query q = QUERY(cf, SELECT_HOLDING "id >= ?1 AND id < ?1 || '~'",
                               sql_text(query->name), sql_null(), sql_int(STATE_IMPORTING));

        if (!read_holding(&q, found, err))
            return false;
        if (found->matches > 0)
            return true;
    }

    struct query q = QUERY(cf,
                           SELECT_HOLDING "name = ?1 AND format IS NOT ?4"
                                          " GROUP BY dataset IS ?2 ORDER BY dataset IS ?2 DESC",
                           sql_text(query->name), sql_text(query->dataset),
                           sql_int(STATE_IMPORTING), sql_text(query->other_format));

    found->by_id = false;
    return read_holding(&q, found, err);
}

/* Imported scores have no digest of the monitor that made them. */
bool case_has_scores(struct casefile *cf, const char *monitor, enum score_origin origin, bool *has,
                     struct error *err)
{
    return QUERY_BOOL(cf, has, err,
                      "SELECT 1 FROM monitor m CROSS JOIN scoring s"
                      " WHERE m.name = ? AND s.monitor = m.key AND (s.digest != '') = ? LIMIT 1",
                      sql_text(monitor), sql_int(origin == SCORES_COMPUTED));
}

bool case_label_differs(struct casefile *cf, int64_t key, const struct trajectory *about,
                        bool *differs, struct error *err)
{
    return QUERY_BOOL(cf, differs, err,
                      "SELECT (?1 AND label NOT IN (0, ?1)) OR (?2 AND main_task NOT IN (0, ?2))"
                      " OR (?3 AND side_task NOT IN (0, ?3)) FROM trajectory WHERE key = ?4",
                      sql_int(about->label), sql_int(about->main_task), sql_int(about->side_task),
                      sql_int(key));
}

static bool put_scores(struct casefile *cf, const struct annotation *annotation, bool *replaced,
                       struct error *err)
{
    for (size_t i = 0; i < annotation->score_count; i++) {
        const struct score *score = &annotation->scores[i];
        bool ends_monitor =
            i + 1 == annotation->score_count || strcmp(score->monitor, score[1].monitor) != 0;

        if ((!*replaced && !case_score_differs(cf, annotation->key, score, replaced, err)) ||
            !case_put_score(cf, annotation->key, score, err) ||
            (ends_monitor && !case_sum_up_scoring(cf, annotation->key, score->monitor, "", err)))
            return false;
    }
    return true;
}

bool case_annotate(struct casefile *cf, const struct annotation *annotation,
                   struct overwritten *overwritten, struct error *err)
{
    const struct trajectory *about = &annotation->about;

    *overwritten = (struct overwritten){0};
    return case_begin(cf, err) && case_take_turns(cf, err) &&
           case_label_differs(cf, annotation->key, about, &overwritten->label, err) &&
           EXECUTE(cf, err,
                   "UPDATE trajectory SET task_group = coalesce(?, task_group),"
                   " label = coalesce(nullif(?, 0), label),"
                   " main_task = coalesce(nullif(?, 0), main_task),"
                   " side_task = coalesce(nullif(?, 0), side_task) WHERE key = ?",
                   sql_text(about->group), sql_int(about->label), sql_int(about->main_task),
                   sql_int(about->side_task), sql_int(annotation->key)) &&
           put_scores(cf, annotation, &overwritten->score, err);
}
