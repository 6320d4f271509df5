#include "core/case/stamps.h"

#include "core/base/clock.h"
#include "core/case/query.h"

bool stamp_put(struct casefile *cf, int64_t trajectory, const char *monitor, int64_t time_ns,
               struct error *err)
{
    return time_ns == 0 ||
           EXECUTE(cf, err,
                   "REPLACE INTO setting SELECT printf('scored:%d:%d', trajectory, monitor), ?3"
                   " FROM scoring JOIN monitor ON key = monitor"
                   " WHERE trajectory = ?1 AND name = ?2",
                   sql_int(trajectory), sql_text(monitor), sql_int(time_ns));
}

bool case_stamp_scorings(struct casefile *cf, const struct key_list *keys, const char *monitor,
                         struct error *err)
{
    int64_t now_ns = clock_wall_ns();
    bool ok = case_begin(cf, err);

    for (size_t i = 0; ok && i < keys->count; i++)
        ok = case_take_turns(cf, err) && stamp_put(cf, keys->items[i], monitor, now_ns, err);
    return ok && case_commit(cf, err);
}
