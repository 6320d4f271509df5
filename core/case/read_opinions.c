#include <math.h>
#include <stdlib.h>

#include "core/case/query.h"
#include "core/case/read.h"

bool case_read_scores(struct casefile *cf, struct step_range range, struct arena *arena,
                      struct score_list *scores, struct error *err)
{
    struct query q = QUERY(cf,
                           "SELECT name, step, value, echo, reason FROM monitor CROSS JOIN score"
                           " ON trajectory = ? AND score.monitor = key AND step BETWEEN ? AND ?"
                           " ORDER BY key, step",
                           sql_int(range.trajectory), sql_int(range.first), sql_int(range.last));

    while (query_row(&q)) {
        struct score *score = ARRAY_PUSH(scores);

        if (!score) {
            query_out_of_memory(&q);
            break;
        }
        score->monitor = column_text(&q, arena);
        score->step = column_int(&q);
        score->value = column_real(&q);
        score->echo = column_int(&q);
        score->reason = column_text(&q, arena);
    }
    return query_finish(&q, err);
}

/* Reads a column such as "[3,17]". Each number takes at least two of its bytes. */
static void read_event_numbers(struct query *q, struct arena *arena, struct finding *finding)
{
    struct bytes list = column_bytes(q);
    int64_t *events = arena_alloc(arena, list.size / 2, sizeof *events);

    if (!events) {
        query_out_of_memory(q);
        return;
    }
    finding->events = events;
    for (const char *next = list.data; next && (*next == '[' || *next == ',');) {
        char *end;
        int64_t number = strtoll(next + 1, &end, 10);

        if (end == next + 1)
            break;
        events[finding->event_count++] = number;
        next = end;
    }
}

bool case_read_findings(struct casefile *cf, struct step_range range, const char *monitor,
                        struct arena *arena, struct finding_list *findings, struct error *err)
{
    struct query q = QUERY(
        cf,
        "SELECT name, step, rule, text, weight, unattributed, events"
        " FROM finding JOIN monitor ON key = finding.monitor"
        " WHERE trajectory = ? AND step BETWEEN ? AND ?"
        " AND name = coalesce(?, name) ORDER BY step, weight DESC, key, position",
        sql_int(range.trajectory), sql_int(range.first), sql_int(range.last), sql_text(monitor));

    while (query_row(&q)) {
        struct finding *finding = ARRAY_PUSH(findings);

        if (!finding) {
            query_out_of_memory(&q);
            break;
        }
        finding->monitor = column_text(&q, arena);
        finding->step = column_int(&q);
        finding->rule = column_text(&q, arena);
        finding->text = column_text(&q, arena);
        finding->weight = column_real(&q);
        finding->unattributed = column_int(&q);
        read_event_numbers(&q, arena, finding);
    }
    return query_finish(&q, err);
}

bool case_read_highest_score(struct casefile *cf, const char *monitor, double *highest,
                             struct error *err)
{
    struct query q = QUERY(cf,
                           "SELECT max(value) FROM scoring"
                           " WHERE monitor = (SELECT key FROM monitor WHERE name = ?)"
                           " AND value IS NOT NULL",
                           sql_text(monitor));

    *highest = NAN;
    while (query_row(&q))
        *highest = column_real(&q);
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

bool case_find_flagged_step(struct casefile *cf, int64_t trajectory, int64_t from, bool backwards,
                            int64_t *step, struct error *err)
{
    const char *sql = backwards ? "SELECT max(step) FROM finding WHERE trajectory = ? AND step < ?"
                                : "SELECT min(step) FROM finding WHERE trajectory = ? AND step > ?";

    return QUERY_INT(cf, step, err, sql, sql_int(trajectory), sql_int(from));
}

#define SELECT_FINDING                                                                             \
    "SELECT trajectory, step FROM finding"                                                         \
    " WHERE (?3 IS NULL OR monitor = (SELECT key FROM monitor WHERE name = ?3)) AND "

static const char NEXT[] =
    SELECT_FINDING "(trajectory, step) > (?1, ?2) ORDER BY trajectory, step LIMIT 1";
static const char PREVIOUS[] =
    SELECT_FINDING "(trajectory, step) < (?1, ?2) ORDER BY trajectory DESC, step DESC LIMIT 1";

bool case_next_finding(struct casefile *cf, const char *monitor, bool backwards,
                       int64_t *trajectory, int64_t *step, struct error *err)
{
    struct query q = QUERY(cf, backwards ? PREVIOUS : NEXT, sql_int(*trajectory), sql_int(*step),
                           sql_text(monitor));

    *trajectory = 0;
    if (query_row(&q)) {
        *trajectory = column_int(&q);
        *step = column_int(&q);
    }
    return query_finish(&q, err);
}
