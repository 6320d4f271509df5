#include "core/case/remove.h"

#include "core/base/owner.h"
#include "core/case/query.h"
#include "core/case/register.h"
#include "core/model/trajectory.h"

static const char *const deletions[] = {
    "DELETE FROM review WHERE trajectory = ?",  "DELETE FROM finding WHERE trajectory = ?",
    "DELETE FROM score WHERE trajectory = ?",   "DELETE FROM scoring WHERE trajectory = ?",
    "DELETE FROM link WHERE trajectory = ?",    "DELETE FROM coverage WHERE trajectory = ?",
    "DELETE FROM event WHERE trajectory = ?",   "DELETE FROM process WHERE trajectory = ?",
    "DELETE FROM name WHERE trajectory = ?",    "DELETE FROM chunk WHERE trajectory = ?",
    "DELETE FROM passage WHERE trajectory = ?", "DELETE FROM step WHERE trajectory = ?",
    "DELETE FROM remark WHERE trajectory = ?",  "DELETE FROM reply WHERE trajectory = ?",
};

static bool delete_description(struct casefile *cf, int64_t trajectory, struct error *err)
{
    return EXECUTE(cf, err,
                   "DELETE FROM setting WHERE (name > 'scored:' || ?1 || ':'"
                   " AND name < 'scored:' || ?1 || ';')"
                   " OR name = (SELECT 'case-path:' || id FROM trajectory WHERE key = ?1)",
                   sql_int(trajectory)) &&
           EXECUTE(cf, err, "DELETE FROM trajectory WHERE key = ?", sql_int(trajectory));
}

bool case_remove(struct casefile *cf, int64_t trajectory, struct error *err)
{
    if (!case_begin(cf, err) || !register_removal(cf, trajectory, err) ||
        !EXECUTE(cf, err, "UPDATE trajectory SET state = ? WHERE key = ?", sql_int(STATE_IMPORTING),
                 sql_int(trajectory)))
        return false;
    for (size_t i = 0; i < COUNT_OF(deletions); i++) {
        if (!case_take_turns(cf, err) || !EXECUTE(cf, err, deletions[i], sql_int(trajectory)))
            return false;
    }
    return delete_description(cf, trajectory, err);
}

/* `key` is that of the first after it, or 0. */
static bool find_remains(struct casefile *cf, int64_t *key, struct error *err)
{
    struct query q =
        QUERY(cf, "SELECT writer, key FROM trajectory WHERE key > ? AND state = ? ORDER BY key",
              sql_int(*key), sql_int(STATE_IMPORTING));

    *key = 0;
    while (*key == 0 && query_row(&q)) {
        const char *writer = column_bytes(&q).data;

        if (!writer || owner_has_ended(writer))
            *key = column_int(&q);
    }
    return query_finish(&q, err);
}

bool case_clear_remains(struct casefile *cf, struct error *err)
{
    int64_t key = 0;

    do {
        if (!find_remains(cf, &key, err) || (key && !case_remove(cf, key, err)))
            return false;
    } while (key);
    return case_commit(cf, err);
}

/* Secure deletion alone would miss the copies that rows left behind as their pages were split. */
bool case_scrub(struct casefile *cf, struct error *err)
{
    int64_t is_blocked = 0;

    return case_commit(cf, err) && query_script(cf, "PRAGMA secure_delete = ON; VACUUM", err) &&
           query_int(cf, "PRAGMA wal_checkpoint(TRUNCATE)", NULL, 0, &is_blocked, err) &&
           (!is_blocked || fail(err, "another process keeps reading the case"));
}

bool case_check_removable(struct casefile *cf, int64_t trajectory, struct error *err)
{
    struct query q =
        QUERY(cf, "SELECT writer, state, id FROM trajectory WHERE key = ?", sql_int(trajectory));
    bool ok = true;

    if (query_row(&q)) {
        const char *writer = column_bytes(&q).data;
        bool is_live = column_int(&q) == STATE_LIVE;

        if ((writer || is_live) && !owner_has_ended(writer))
            ok = fail(err, "%s is still being %s", column_bytes(&q).data,
                      is_live ? "recorded" : "added to");
    }
    return query_finish(&q, err) && ok;
}

bool case_read_dependants(struct casefile *cf, int64_t trajectory, struct dependants *dependants,
                          struct error *err)
{
    struct query q = QUERY(cf,
                           "SELECT key FROM trajectory WHERE state != ?2"
                           " AND parent_id = (SELECT id FROM trajectory WHERE key = ?1)",
                           sql_int(trajectory), sql_int(STATE_IMPORTING));

    return query_keys(&q, &dependants->children, err) &&
           QUERY_INT(cf, &dependants->reviews, err,
                     "SELECT count(*) FROM review WHERE trajectory = ?", sql_int(trajectory));
}
