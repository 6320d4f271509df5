#include "core/case/join.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/strings.h"
#include "core/case/annotate.h"
#include "core/case/handle.h"
#include "core/case/opinions.h"
#include "core/case/preference.h"
#include "core/case/stamps.h"

#define NOTE_SEPARATOR " /// "

/* A score beats none, and then the higher one wins. */
#define RANK_OF(table)                                                                             \
    "(" table ".value NOT NULL, coalesce(" table ".value, 0), coalesce(" table ".reason, ''))"

static void report_dispute(const struct join *join, const char *what, int64_t step)
{
    if (step > 0)
        join->merger->report("%s, step %" PRId64 ": the %s differ", join->id, step, what);
    else
        join->merger->report("%s: the %s differ", join->id, what);
    join->merger->counts.disputes++;
}

static bool join_description(const struct join *join, struct error *err)
{
    struct query q = QUERY(join->from.cf,
                           "SELECT label, main_task, side_task, dataset, task_group"
                           " FROM trajectory WHERE key = ?",
                           sql_int(join->from.key));
    bool ok = query_row(&q) || fail(err, "the trajectory is no longer in the case");
    struct trajectory about = {0};
    bool differs = false;

    if (ok) {
        about.label = (enum label)column_int(&q);
        about.main_task = (enum outcome)column_int(&q);
        about.side_task = (enum outcome)column_int(&q);

        struct sql_value dataset = sql_bytes(column_bytes(&q));
        struct sql_value group = sql_bytes(column_bytes(&q));

        ok = case_label_differs(join->to.cf, join->to.key, &about, &differs, err) &&
             EXECUTE(join->to.cf, err,
                     "UPDATE trajectory SET label = max(label, ?2), main_task = max(main_task, ?3),"
                     " side_task = max(side_task, ?4),"
                     " dataset = iif(?7, iif(?8, ?5, dataset), min(dataset, ?5)),"
                     " task_group = coalesce(min(task_group, ?6), task_group, ?6) WHERE key = ?1",
                     sql_int(join->to.key), sql_int(about.label), sql_int(about.main_task),
                     sql_int(about.side_task), dataset, group,
                     sql_int(join->merger->keeps_datasets), sql_int(join->is_held));
    }
    if (differs)
        report_dispute(join, "labels or outcomes", 0);
    return query_finish(&q, err) && ok;
}

static bool join_findings(const struct join *join, const char *monitor, int64_t step,
                          struct error *err)
{
    if (!EXECUTE(join->to.cf, err,
                 "DELETE FROM finding WHERE trajectory = ?1 AND step = ?2"
                 " AND monitor = " MONITOR_NAMED("?3"),
                 sql_int(join->to.key), sql_int(step), sql_text(monitor)))
        return false;

    struct query q = QUERY(join->from.cf,
                           "SELECT step, ?3, position, rule, weight, unattributed, text, events"
                           " FROM finding WHERE trajectory = ?1 AND step = ?2"
                           " AND monitor = " MONITOR_NAMED("?3"),
                           sql_int(join->from.key), sql_int(step), sql_text(monitor));

    return copy_each(
        &q, join->to,
        "INSERT INTO finding VALUES (?1, ?2, " MONITOR_NAMED("?3") ", ?4, ?5, ?6, ?7, ?8, ?9)",
        err);
}

/* clang-format off */
#define PUT_HIGHER_SCORE \
    "INSERT INTO score VALUES (?1, " MONITOR_NAMED("?2") ", ?3, ?4, ?5, ?6)" \
    " ON CONFLICT DO UPDATE SET value = ?4, echo = ?5, reason = ?6" \
    " WHERE " RANK_OF("excluded") " > " RANK_OF("score")
/* clang-format on */

/* A step's findings go with its score. */
static bool join_scores(const struct join *join, const char *monitor, struct error *err)
{
    struct query q = QUERY(join->from.cf,
                           "SELECT step, value, echo, reason FROM score WHERE trajectory = ?1"
                           " AND monitor = " MONITOR_NAMED("?2"),
                           sql_int(join->from.key), sql_text(monitor));
    bool ok = true;

    while (ok && query_row(&q)) {
        int64_t step = column_int(&q);
        struct sql_value value = sql_real(column_real(&q));
        struct sql_value echo = sql_int(column_int(&q));
        struct sql_value reason = sql_bytes(column_bytes(&q));

        ok = EXECUTE(join->to.cf, err, PUT_HIGHER_SCORE, sql_int(join->to.key), sql_text(monitor),
                     sql_int(step), value, echo, reason) &&
             (sqlite3_changes(join->to.cf->db) == 0 || join_findings(join, monitor, step, err));
    }
    return query_finish(&q, err) && ok;
}

struct pass {
    const char *monitor;
    const char *digest;
    int64_t stamp_ns;
};

/* `order` is positive if the pass outranks the one that the trajectory has, and 0 for its like. */
static bool rank_pass(const struct join *join, struct pass pass, int *order, struct error *err)
{
    struct query q = QUERY(join->to.cf,
                           "SELECT " SCORING_STAMP ", digest FROM scoring WHERE trajectory = ?1"
                           " AND monitor = " MONITOR_NAMED("?2"),
                           sql_int(join->to.key), sql_text(pass.monitor));

    *order = 1;
    if (query_row(&q)) {
        int64_t stamp_ns = column_int(&q);
        const char *digest = column_bytes(&q).data;

        *order = strcmp(pass.digest, digest ? digest : "");
        join->merger->counts.scorings += *order != 0;
        if (pass.stamp_ns != stamp_ns)
            *order = pass.stamp_ns > stamp_ns ? 1 : -1;
    }
    return query_finish(&q, err);
}

static bool join_pass(const struct join *join, struct pass pass, struct error *err)
{
    struct holder to = join->to;
    int order;

    if (!rank_pass(join, pass, &order, err))
        return false;
    return order < 0 || (EXECUTE(to.cf, err, "INSERT OR IGNORE INTO monitor (name) VALUES (?)",
                                 sql_text(pass.monitor)) &&
                         (order == 0 || case_drop_scoring(to.cf, to.key, pass.monitor, err)) &&
                         join_scores(join, pass.monitor, err) &&
                         case_sum_up_scoring(to.cf, to.key, pass.monitor, pass.digest, err) &&
                         stamp_put(to.cf, to.key, pass.monitor, pass.stamp_ns, err));
}

static bool join_scorings(const struct join *join, struct error *err)
{
    struct query q = QUERY(join->from.cf,
                           "SELECT name, digest, " SCORING_STAMP " FROM scoring"
                           " JOIN monitor ON key = monitor WHERE trajectory = ? ORDER BY monitor",
                           sql_int(join->from.key));
    bool ok = true;

    while (ok && query_row(&q)) {
        struct pass pass;

        pass.monitor = column_bytes(&q).data;
        pass.digest = column_bytes(&q).data;
        pass.stamp_ns = column_int(&q);
        if (!pass.monitor || !pass.digest)
            ok = fail_damaged(join->from.cf, err);
        else if (!join->is_shorter || monitor_is_imported(pass.monitor))
            ok = join_pass(join, pass, err);
    }
    return query_finish(&q, err) && ok;
}

static bool join_replies(const struct join *join, struct error *err)
{
    struct query q =
        QUERY(join->from.cf, "SELECT question, value, reason FROM reply WHERE trajectory = ?",
              sql_int(join->from.key));

    return copy_each(&q, join->to,
                     "INSERT INTO reply VALUES (?1, ?2, ?3, ?4)"
                     " ON CONFLICT DO UPDATE SET value = ?3, reason = ?4"
                     " WHERE " RANK_OF("excluded") " > " RANK_OF("reply"),
                     err);
}

static bool split_note(const char *note, struct arena *arena, struct text_list *pieces)
{
    for (const char *end; note; note = end ? end + strlen(NOTE_SEPARATOR) : NULL) {
        const char **piece = ARRAY_PUSH(pieces);

        end = strstr(note, NOTE_SEPARATOR);
        if (!piece ||
            !(*piece = arena_copy(arena, note, end ? (size_t)(end - note) : strlen(note))))
            return false;
    }
    return true;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Notes that differ become the sorted list of all that they hold. `*note` may be NULL. */
static bool unite_notes(const char **note, const char *other, struct arena *arena)
{
    struct text_list pieces = {0};
    struct buf united = {0};

    if (!*note || !other || text_equal(*note, other)) {
        *note = *note ? *note : other;
        return true;
    }

    bool ok = split_note(*note, arena, &pieces) && split_note(other, arena, &pieces);

    if (ok)
        qsort(pieces.items, pieces.count, sizeof *pieces.items, compare_texts);
    for (size_t i = 0; ok && i < pieces.count; i++) {
        if (i == 0 || !text_equal(pieces.items[i - 1], pieces.items[i]))
            buf_printf(&united, "%s%s", i ? NOTE_SEPARATOR : "", pieces.items[i]);
    }
    ok = ok && !united.failed && (*note = arena_text(arena, buf_text(&united)));
    ARRAY_FREE(&pieces);
    buf_free(&united);
    return ok;
}

#define NO_CORRECTION (-1)
#define SELECT_REVIEWS                                                                             \
    "SELECT step, verdict, coalesce(label, -1), note, time_ns FROM review WHERE trajectory = ?"

struct decision {
    int64_t step;
    int64_t verdict;
    int64_t label;
    const char *note;
    int64_t time_ns;
};

static struct decision read_decision(struct query *row, struct arena *arena)
{
    struct decision decision;

    decision.step = column_int(row);
    decision.verdict = column_int(row);
    decision.label = column_int(row);
    decision.note = column_text(row, arena);
    decision.time_ns = column_int(row);
    return decision;
}

static bool join_review(const struct join *join, struct decision given, struct arena *arena,
                        struct error *err)
{
    struct query q = QUERY(join->to.cf, SELECT_REVIEWS " AND step = ?", sql_int(join->to.key),
                           sql_int(given.step));
    struct decision held = query_row(&q) ? read_decision(&q, arena) : given;

    if (!query_finish(&q, err))
        return false;
    if (held.verdict && given.verdict && held.verdict != given.verdict)
        report_dispute(join, "verdicts", given.step);
    if (held.label != NO_CORRECTION && given.label != NO_CORRECTION && held.label != given.label)
        report_dispute(join, "corrected labels", given.step);
    return ((!arena->failed && unite_notes(&held.note, given.note, arena)) || fail_memory(err)) &&
           EXECUTE(join->to.cf, err, "REPLACE INTO review VALUES (?, ?, ?, nullif(?, -1), ?, ?)",
                   sql_int(join->to.key), sql_int(given.step),
                   sql_int(MAX(held.verdict, given.verdict)), sql_int(MAX(held.label, given.label)),
                   sql_text(held.note), sql_int(MAX(held.time_ns, given.time_ns)));
}

static bool join_reviews(const struct join *join, struct error *err)
{
    struct query q = QUERY(join->from.cf, SELECT_REVIEWS, sql_int(join->from.key));
    bool ok = true;

    while (ok && query_row(&q)) {
        struct arena arena = {0};

        ok = join_review(join, read_decision(&q, &arena), &arena, err);
        arena_free(&arena);
    }
    return query_finish(&q, err) && ok;
}

/* Where its case was when the agent touched it, which scoring it again needs to know. */
static bool join_case_path(const struct join *join, struct error *err)
{
    struct query q =
        QUERY(join->from.cf, "SELECT name, value FROM setting WHERE name = 'case-path:' || ?",
              sql_text(join->id));

    return copy_each(&q, join->to,
                     "INSERT INTO setting VALUES (?2, ?3)"
                     " ON CONFLICT DO UPDATE SET value = min(value, ?3)",
                     err);
}

bool join_opinions(const struct join *join, struct error *err)
{
    return join_description(join, err) && join_scorings(join, err) && join_replies(join, err) &&
           join_reviews(join, err) && (join->is_held || join_case_path(join, err));
}
