#include "core/case/live.h"

#include "core/base/owner.h"
#include "core/case/query.h"
#include "core/model/trajectory.h"

static bool find_live(struct casefile *cf, int64_t least, int64_t most, int64_t *key,
                      struct error *err)
{
    struct arena arena = {0};
    struct query q =
        QUERY(cf,
              "SELECT key, writer FROM trajectory WHERE state = ? AND key BETWEEN ? AND ?"
              " ORDER BY key DESC",
              sql_int(STATE_LIVE), sql_int(least), sql_int(most));

    *key = 0;
    while (*key == 0 && query_row(&q)) {
        int64_t candidate = column_int(&q);
        const char *writer = column_text(&q, &arena);

        if (!writer || !owner_has_ended(writer))
            *key = candidate;
    }
    arena_free(&arena);
    return query_finish(&q, err);
}

bool case_find_live(struct casefile *cf, int64_t *key, struct error *err)
{
    return find_live(cf, 0, INT64_MAX, key, err);
}

bool case_is_being_recorded(struct casefile *cf, int64_t key, bool *runs, struct error *err)
{
    int64_t found;
    bool ok = find_live(cf, key, key, &found, err);

    *runs = found != 0;
    return ok;
}

bool case_select_live(struct casefile *cf, struct key_list *keys, struct error *err)
{
    struct query q = QUERY(cf, "SELECT key FROM trajectory WHERE state = ?", sql_int(STATE_LIVE));

    return query_keys(&q, keys, err);
}
