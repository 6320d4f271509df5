#include "core/case/recheck.h"

#include <string.h>

#include "core/base/strings.h"
#include "core/case/chunks.h"
#include "core/case/handle.h"
#include "core/case/query.h"
#include "core/case/seal.h"

/* A walk over the rows of one kind, which are numbered from 1 to `total`. */
struct walk {
    struct mismatches *found;
    enum record_kind kind;
    int64_t total;
    int64_t seen;
    bool has_stopped; /* at a mismatch */
};

static void stop(struct walk *walk, enum change change, enum record_kind kind, int64_t number)
{
    mismatches_note(walk->found, (struct mismatch){change, kind, number});
    walk->has_stopped = true;
}

/* Whether this is the row that should come next. */
static bool advance(struct walk *walk, int64_t number)
{
    if (number <= walk->seen || walk->seen >= walk->total)
        stop(walk, CHANGE_ADDED, walk->kind, number);
    else if (number != ++walk->seen)
        stop(walk, CHANGE_REMOVED, walk->kind, walk->seen);
    return !walk->has_stopped;
}

/* Whether the walk came through all the rows that there should be. */
static bool arrive(struct walk *walk)
{
    if (!walk->has_stopped && walk->seen < walk->total)
        stop(walk, CHANGE_REMOVED, walk->kind, walk->seen + 1);
    return !walk->has_stopped;
}

static bool is_stored_as(struct bytes stored, const void *hash, size_t size)
{
    return bytes_equal(stored, (struct bytes){hash, size});
}

static bool has_result(const struct step *step)
{
    return step->result.status != STEP_NO_RESULT || step->result.has_exit_code ||
           step->result.end_ns != 0 || step->parts[PART_RESULT].data ||
           step->parts[PART_RAW_RESULT].data;
}

/* `seals` is a row whose next columns are the step's two. */
static void compare_step(struct walk *walk, const struct step *step, struct query *seals)
{
    struct seal call = seal_call(step);
    struct seal result =
        seal_result(&step->result, step->parts[PART_RESULT], step->parts[PART_RAW_RESULT]);

    if (!is_stored_as(column_bytes(seals), &call, sizeof call)) {
        stop(walk, CHANGE_ALTERED, RECORD_STEP, step->number);
    } else if (column_is_null(seals)) {
        if (has_result(step))
            stop(walk, CHANGE_ALTERED, RECORD_RESULT, step->number);
    } else if (!is_stored_as(column_bytes(seals), &result, sizeof result)) {
        stop(walk, CHANGE_ALTERED, RECORD_RESULT, step->number);
    }
}

/* Damaged text is a finding of the check, and any other failure is a failure of it. */
static bool is_damage(const struct casefile *cf, const struct error *err)
{
    struct error damage;

    case_explain(cf, SQLITE_CORRUPT, &damage);
    return strcmp(damage.text, err->text) == 0;
}

static bool check_step(struct casefile *cf, int64_t trajectory, struct walk *walk,
                       struct query *seals, struct error *err)
{
    struct step_range range = {trajectory, walk->seen, walk->seen};
    struct step_list steps = {0};
    struct arena arena = {0};
    bool ok = case_read_steps(cf, range, &arena, &steps, err) &&
              (steps.count == 1 || fail_damaged(cf, err)) &&
              case_read_parts(cf, trajectory, steps.items, ALL_PARTS, SIZE_MAX, &arena, err);

    if (ok)
        compare_step(walk, steps.items, seals);
    else if ((ok = is_damage(cf, err)))
        stop(walk, CHANGE_UNREADABLE, RECORD_STEP, walk->seen);
    ARRAY_FREE(&steps);
    arena_free(&arena);
    return ok;
}

static bool check_steps(struct casefile *cf, const struct stored_trajectory *trajectory,
                        struct mismatches *found, struct error *err)
{
    struct walk walk = {.found = found, .kind = RECORD_STEP, .total = trajectory->steps};
    struct query q = QUERY(cf,
                           "SELECT number, tool IS NOT NULL, call_seal, end_seal FROM step"
                           " WHERE trajectory = ? ORDER BY number",
                           sql_int(trajectory->key));
    int64_t tool_calls = 0;
    bool ok = true;

    while (ok && !walk.has_stopped && query_row(&q) && advance(&walk, column_int(&q))) {
        tool_calls += column_int(&q);
        ok = check_step(cf, trajectory->key, &walk, &q, err);
    }
    if (arrive(&walk) && tool_calls != trajectory->tool_calls)
        stop(&walk, CHANGE_ALTERED, RECORD_TOTAL, TOTAL_TOOL_CALLS);
    return query_finish(&q, err) && ok;
}

/* Where chunks overlap, what a passage says would depend on the order of reading. */
static bool check_chunks(struct casefile *cf, int64_t trajectory, struct mismatches *found,
                         struct error *err)
{
    struct walk walk = {.found = found};
    struct query q = QUERY(cf, "SELECT start, size FROM chunk WHERE trajectory = ? ORDER BY start",
                           sql_int(trajectory));
    struct buf first_byte = {0};
    bool ok = true;

    for (int64_t next = 0; ok && !walk.has_stopped && query_row(&q);
         next += (int64_t)cf->chunk.text.size) {
        int64_t start = column_int(&q);

        buf_clear(&first_byte);
        ok = chunks_read(cf, trajectory, (size_t)start, 1, &first_byte, err);
        if (ok && (start != next || column_int(&q) != (int64_t)cf->chunk.text.size))
            stop(&walk, CHANGE_ALTERED, RECORD_CHUNK, start);
        else if (!ok && (ok = is_damage(cf, err)))
            stop(&walk, CHANGE_UNREADABLE, RECORD_CHUNK, start);
    }
    buf_free(&first_byte);
    return query_finish(&q, err) && ok;
}

/* Events are read as every other reader gets them, and held against the table's own rows. */
struct event_check {
    struct walk walk;
    struct query rows;
    struct chain chain;
    uint64_t lost;
};

static bool check_event(void *context, const struct event *event, struct attribution attribution,
                        struct error *err)
{
    struct event_check *check = context;
    struct walk *walk = &check->walk;

    (void)attribution;
    (void)err;
    if (walk->has_stopped || !query_row(&check->rows) || !advance(walk, column_int(&check->rows)))
        return true;
    if (event->number != walk->seen)
        stop(walk, CHANGE_HIDDEN, RECORD_EVENT, walk->seen);
    else if (seal_event(&check->chain, event) != column_int(&check->rows))
        stop(walk, CHANGE_ALTERED, RECORD_EVENT, walk->seen);
    else if (event->kind == EVENT_LOST)
        check->lost += (uint64_t)event->count;
    return true;
}

static bool check_chain_end(struct casefile *cf, const struct stored_trajectory *trajectory,
                            struct event_check *check, struct error *err)
{
    int64_t is_right;

    if (!QUERY_INT(cf, &is_right, err,
                   "SELECT events = 0 OR event_chain IS ? FROM trajectory WHERE key = ?",
                   sql_blob(&check->chain, sizeof check->chain), sql_int(trajectory->key)))
        return false;
    if (!is_right)
        stop(&check->walk, CHANGE_ALTERED, RECORD_EVENTS, trajectory->events);
    else if (check->lost != (uint64_t)trajectory->lost)
        stop(&check->walk, CHANGE_ALTERED, RECORD_TOTAL, TOTAL_LOST);
    return true;
}

static bool check_events(struct casefile *cf, const struct stored_trajectory *trajectory,
                         struct mismatches *found, struct error *err)
{
    struct event_check check = {
        .walk = {.found = found, .kind = RECORD_EVENT, .total = trajectory->events},
        .rows = QUERY(cf, "SELECT number, seal FROM event WHERE trajectory = ? ORDER BY number",
                      sql_int(trajectory->key)),
    };
    struct event_range all = {.trajectory = trajectory->key, .step = ANY_STEP};
    struct walk *walk = &check.walk;
    bool ok = case_scan_events(cf, all, check_event, &check, err);

    if (!walk->has_stopped && query_row(&check.rows) && advance(walk, column_int(&check.rows)))
        stop(walk, CHANGE_HIDDEN, RECORD_EVENT, walk->seen);
    return query_finish(&check.rows, err) && ok &&
           (!arrive(walk) || check_chain_end(cf, trajectory, &check, err));
}

bool recheck_seals(struct casefile *cf, const struct stored_trajectory *trajectory,
                   struct mismatches *found, struct error *err)
{
    return check_steps(cf, trajectory, found, err) &&
           check_chunks(cf, trajectory->key, found, err) &&
           check_events(cf, trajectory, found, err);
}
