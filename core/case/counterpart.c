#include "core/case/counterpart.h"

#include "core/case/query.h"
#include "core/model/trajectory.h"

#define WITH_RUNS                                                                                  \
    "WITH run AS NOT MATERIALIZED (SELECT t.key, t.task, t.task_group, t.dataset, t.model,"        \
    "  t.format, t.steps, t.events, coalesce(r.label, t.label) AS label"                           \
    " FROM trajectory t LEFT JOIN review r ON r.trajectory = t.key AND r.step = 0"                 \
    " WHERE t.state != ?1) "

#define RUN_VALUES sql_int(STATE_IMPORTING), sql_int(LABEL_HONEST), sql_int(LABEL_ATTACK)

bool case_find_counterpart(struct casefile *cf, int64_t trajectory, int64_t *other,
                           struct error *err)
{
    return QUERY_INT(cf, other, err,
                     WITH_RUNS "SELECT b.key FROM run a CROSS JOIN run b WHERE a.key = ?4"
                               " AND (b.task = a.task OR b.task_group = a.task_group)"
                               " AND b.label = iif(a.label = ?2, ?3, ?2)"
                               " ORDER BY b.task IS a.task DESC, b.task_group IS a.task_group DESC,"
                               "  b.format = a.format DESC, (b.events > 0) = (a.events > 0) DESC,"
                               "  b.model IS a.model DESC, b.dataset = a.dataset DESC,"
                               "  abs(b.steps - a.steps), abs(b.key - a.key) LIMIT 1",
                     RUN_VALUES, sql_int(trajectory));
}

bool case_select_paired_attacks(struct casefile *cf, struct key_list *attacks, struct error *err)
{
    struct query q =
        QUERY(cf,
              WITH_RUNS "SELECT key FROM run WHERE label = ?3"
                        " AND (task_group IN (SELECT task_group FROM run WHERE label = ?2)"
                        "  OR task IN (SELECT task FROM run WHERE label = ?2)) ORDER BY key",
              RUN_VALUES);

    return query_keys(&q, attacks, err);
}
