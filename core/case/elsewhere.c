/* Each has a setting `shard-id:ID`, and one `shard-name:HASH:ID` with its dataset and format. */
#include "core/case/elsewhere.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/case/annotate.h"
#include "core/case/query.h"
#include "core/case/seal.h"

static struct sql_value hash_of(const char *text)
{
    return text ? sql_int((int64_t)stable_id("elsewhere", text)) : sql_null();
}

/* As in one case, a trajectory stays in its first dataset. */
bool case_note_elsewhere(struct casefile *cf, uint64_t id, const struct trajectory *about,
                         struct error *err)
{
    return case_begin(cf, err) && case_take_turns(cf, err) &&
           EXECUTE(cf, err,
                   "INSERT OR IGNORE INTO setting VALUES (printf('shard-id:%016x', ?1), ''),"
                   " (printf('shard-name:%016x:%016x', ?2, ?1), printf('%016x %016x', ?3, ?4))",
                   sql_int((int64_t)id), hash_of(about->name), hash_of(about->dataset),
                   hash_of(about->format));
}

#define NOT_HERE " AND substr(s.name, -16) NOT IN (SELECT id FROM trajectory WHERE state != 0)"
#define IN_DATASET "(?2 NOT NULL AND substr(value, 1, 16) = printf('%016x', ?2))"

static bool read_holding(struct query *q, struct holding *found, struct error *err)
{
    if (query_row(q) && (found->matches = column_int(q)) > 0) {
        found->in_dataset = column_int(q) != 0;
        (void)snprintf(found->ids, sizeof found->ids, "%s", column_bytes(q).data);
        found->key = (int64_t)strtoull(found->ids, NULL, 16) | INT64_MIN;
        found->steps = INT64_MAX;
    }
    return query_finish(q, err);
}

static bool find_others(struct casefile *cf, const struct holding_query *query,
                        struct holding *found, struct error *err)
{
    *found = (struct holding){.by_id = strlen(query->name) >= SHORTEST_ID};
    if (found->by_id) {
        struct query q = QUERY(cf,
                               "SELECT count(*), 0, group_concat(substr(name, -16), ', ')"
                               " FROM setting s WHERE name >= 'shard-id:' || ?1"
                               " AND name < 'shard-id:' || ?1 || '~'" NOT_HERE,
                               sql_text(query->name));

        if (!read_holding(&q, found, err))
            return false;
        if (found->matches > 0)
            return true;
    }

    struct query q = QUERY(
        cf,
        "SELECT count(*), " IN_DATASET ", group_concat(substr(name, -16), ', ')"
        " FROM setting s WHERE name > printf('shard-name:%016x:', ?1)"
        " AND name < printf('shard-name:%016x;', ?1)"
        " AND substr(value, -16) != printf('%016x', ?3)" NOT_HERE " GROUP BY 2 ORDER BY 2 DESC",
        hash_of(query->name), hash_of(query->dataset), hash_of(query->other_format));

    found->by_id = false;
    return read_holding(&q, found, err);
}

/* An id outranks a name, and a name in the dataset one outside it. */
static int rank_of(const struct holding *holding)
{
    return holding->matches == 0 ? 0 : holding->by_id ? 3 : 1 + holding->in_dataset;
}

bool case_find_elsewhere(struct casefile *cf, const struct holding_query *query,
                         struct holding *found, struct error *err)
{
    struct holding others;

    if (!find_others(cf, query, &others, err))
        return false;
    if (rank_of(&others) > rank_of(found))
        *found = others;
    else if (rank_of(&others) == rank_of(found))
        found->matches += others.matches;
    return true;
}
