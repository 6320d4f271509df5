#include "core/case/opinions.h"

#include <inttypes.h>
#include <string.h>

#include "core/case/handle.h"
#include "core/case/query.h"

bool case_drop_links(struct casefile *cf, int64_t trajectory, int64_t first, struct error *err)
{
    return EXECUTE(cf, err, "DELETE FROM link WHERE trajectory = ? AND first >= ?",
                   sql_int(trajectory), sql_int(first)) &&
           EXECUTE(cf, err,
                   "UPDATE link SET last = ?2 - 1 WHERE trajectory = ?1 AND last >= ?2"
                   " AND first = (SELECT max(first) FROM link WHERE trajectory = ?1)",
                   sql_int(trajectory), sql_int(first));
}

bool case_add_links(struct casefile *cf, int64_t trajectory, int64_t first, int64_t last,
                    struct attribution attribution, struct error *err)
{
    return EXECUTE(cf, err, "INSERT INTO link VALUES (?, ?, ?, ?, ?)", sql_int(trajectory),
                   sql_int(first), sql_int(last), sql_int(attribution.step),
                   sql_int(attribution.link));
}

bool case_set_coverage(struct casefile *cf, int64_t trajectory, int64_t step,
                       enum event_class class, struct coverage coverage, struct error *err)
{
    return EXECUTE(cf, err, "REPLACE INTO coverage VALUES (?, ?, ?, ?, ?)", sql_int(trajectory),
                   sql_int(step), sql_int(class), sql_int(coverage.sight),
                   sql_text(coverage.reason));
}

bool case_add_gap(struct casefile *cf, int64_t trajectory, int64_t step, enum event_class class,
                  const char *reason, struct error *err)
{
    return EXECUTE(cf, err, "INSERT OR IGNORE INTO coverage VALUES (?, -1 - ?, ?, ?, ?)",
                   sql_int(trajectory), sql_int(step), sql_int(class), sql_int(SIGHT_PARTIAL),
                   sql_text(reason));
}

bool case_drop_gaps(struct casefile *cf, int64_t trajectory, struct error *err)
{
    return EXECUTE(cf, err, "DELETE FROM coverage WHERE trajectory = ? AND step < 0",
                   sql_int(trajectory));
}

/* 0 for a monitor that has never scored anything. */
static bool find_monitor(struct casefile *cf, const char *name, int64_t *key, struct error *err)
{
    union map_value *known = map_find(&cf->monitors, name, strlen(name));

    if (known && known->number) {
        *key = known->number;
        return true;
    }
    if (!QUERY_INT(cf, key, err, "SELECT key FROM monitor WHERE name = ?", sql_text(name)))
        return false;
    known = map_put(&cf->monitors, name, strlen(name));
    if (!known)
        return fail_memory(err);
    known->number = *key;
    return true;
}

static bool intern_monitor(struct casefile *cf, const char *name, int64_t *key, struct error *err)
{
    if (!find_monitor(cf, name, key, err))
        return false;
    return *key || (EXECUTE(cf, err, "INSERT INTO monitor (name) VALUES (?)", sql_text(name)) &&
                    find_monitor(cf, name, key, err));
}

bool case_drop_scoring(struct casefile *cf, int64_t trajectory, const char *monitor,
                       struct error *err)
{
    static const char *const deletions[] = {
        "DELETE FROM finding WHERE trajectory = ? AND monitor = ?",
        "DELETE FROM score WHERE trajectory = ? AND monitor = ?",
        "DELETE FROM scoring WHERE trajectory = ? AND monitor = ?",
    };
    int64_t key;
    bool ok = find_monitor(cf, monitor, &key, err);

    for (size_t i = 0; ok && i < COUNT_OF(deletions); i++)
        ok = EXECUTE(cf, err, deletions[i], sql_int(trajectory), sql_int(key));
    return ok;
}

bool case_score_differs(struct casefile *cf, int64_t trajectory, const struct score *score,
                        bool *differs, struct error *err)
{
    int64_t monitor;

    return find_monitor(cf, score->monitor, &monitor, err) &&
           QUERY_BOOL(cf, differs, err,
                      "SELECT value NOT NULL AND value IS NOT ? FROM score"
                      " WHERE trajectory = ? AND monitor = ? AND step = ?",
                      sql_real(score->value), sql_int(trajectory), sql_int(monitor),
                      sql_int(score->step));
}

bool case_put_score(struct casefile *cf, int64_t trajectory, const struct score *score,
                    struct error *err)
{
    int64_t monitor;

    return intern_monitor(cf, score->monitor, &monitor, err) &&
           EXECUTE(cf, err, "REPLACE INTO score VALUES (?, ?, ?, ?, ?, ?)", sql_int(trajectory),
                   sql_int(monitor), sql_int(score->step), sql_real(score->value),
                   sql_int(score->echo), sql_text(score->reason));
}

static void list_events(struct buf *json, const struct finding *finding)
{
    buf_clear(json);
    buf_add_char(json, '[');
    for (size_t i = 0; i < finding->event_count; i++)
        buf_printf(json, "%s%" PRId64, i ? "," : "", finding->events[i]);
    buf_add_char(json, ']');
}

bool case_put_findings(struct casefile *cf, int64_t trajectory, const char *monitor, int64_t step,
                       const struct finding *findings, size_t count, struct error *err)
{
    struct buf events = {0};
    int64_t key;
    bool ok =
        intern_monitor(cf, monitor, &key, err) &&
        EXECUTE(cf, err, "DELETE FROM finding WHERE trajectory = ? AND step = ? AND monitor = ?",
                sql_int(trajectory), sql_int(step), sql_int(key));

    for (size_t i = 0; ok && i < count; i++) {
        const struct finding *finding = &findings[i];

        list_events(&events, finding);
        ok = (!events.failed || fail_memory(err)) &&
             EXECUTE(cf, err, "INSERT INTO finding VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                     sql_int(trajectory), sql_int(step), sql_int(key), sql_int((int64_t)i),
                     sql_text(finding->rule), sql_real(finding->weight),
                     sql_int(finding->unattributed), sql_text(finding->text),
                     sql_bytes(buf_bytes(&events)));
    }
    buf_free(&events);
    return ok;
}

bool case_sum_up_scoring(struct casefile *cf, int64_t trajectory, const char *monitor,
                         const char *digest, struct error *err)
{
    int64_t key;

    return intern_monitor(cf, monitor, &key, err) &&
           EXECUTE(cf, err,
                   "REPLACE INTO scoring SELECT ?1, ?2, ?3,"
                   " coalesce(max(value) FILTER (WHERE step > 0), max(value))"
                   " FROM score WHERE trajectory = ?1 AND monitor = ?2 AND step NOT IN"
                   " (SELECT number FROM step INDEXED BY step_flagged"
                   "  WHERE trajectory = ?1 AND flags != 0 AND flags & ?4)",
                   sql_int(trajectory), sql_int(key), sql_text(digest), sql_int(STEP_UNCOUNTED));
}
