#include "core/case/events.h"

#include <inttypes.h>

#include "core/case/gather.h"
#include "core/case/handle.h"
#include "core/case/names.h"
#include "core/case/query.h"

#define BATCH_TEXT_MAX (4 * MIB)
#define ROWS_GATHERED 256

/* The table's last column comes first, so that SQLite parses a row's header in one go. */
#define EVENT_COLUMNS                                                                              \
    "argv, program, path, named, target, address,"                                                 \
    " number, time_ns, span_ns, count, kind, flags, error, value, process"

/* The names come first, in the order of enum name_column. */
enum column {
    COLUMN_NUMBER = NAME_COLUMNS,
    COLUMN_TIME,
    COLUMN_SPAN,
    COLUMN_REPEATS,
    COLUMN_KIND,
    COLUMN_FLAGS,
    COLUMN_ERROR,
    COLUMN_VALUE,
    COLUMN_PROCESS,
    ROW_WIDTH
};

struct scan {
    struct casefile *cf;
    int64_t trajectory;
    int64_t after;
    int64_t left;
    event_visitor *visit;
    void *context;
    struct names *names;
};

/* The texts are copied to `arena`, or borrowed from `names` if that is NULL. */
static bool decode_names(struct names *names, const int64_t *keys, struct arena *arena,
                         struct event *event, struct error *err)
{
    struct bytes texts[NAME_COLUMNS];

    for (enum name_column column = 0; column < NAME_COLUMNS; column++) {
        struct bytes *text = &texts[column];

        *text = (struct bytes){0};
        if (keys[column] == 0)
            continue;
        if (!names_look_up(names, column, keys[column], text, err))
            return false;
        if (arena && !(text->data = arena_copy(arena, text->data, text->size)))
            return fail_memory(err);
    }
    event->program = texts[NAME_PROGRAM].data;
    event->path = texts[NAME_PATH].data;
    event->named = texts[NAME_NAMED].data;
    event->to = texts[NAME_TARGET].data;
    event->address = texts[NAME_ADDRESS].data;
    event->argv = texts[NAME_ARGV];
    return true;
}

static bool decode_event(struct names *names, const int64_t *row, struct arena *arena,
                         struct event *event, struct error *err)
{
    int64_t kind = row[COLUMN_KIND];

    event->number = row[COLUMN_NUMBER];
    event->time_ns = row[COLUMN_TIME];
    if (__builtin_add_overflow(row[COLUMN_TIME], row[COLUMN_SPAN], &event->last_ns))
        event->last_ns = row[COLUMN_SPAN] > 0 ? INT64_MAX : INT64_MIN;
    event->count = row[COLUMN_REPEATS];
    event->kind = kind > 0 && kind < EVENT_KIND_END ? (enum event_kind)kind : 0;
    event->flags = (unsigned)row[COLUMN_FLAGS];
    event->error = (int)row[COLUMN_ERROR];
    event->value = row[COLUMN_VALUE];
    return names_set_process(names, row[COLUMN_PROCESS], event, err) &&
           decode_names(names, row, arena, event, err);
}

static bool scan_run(struct scan *scan, int64_t first, int64_t last, struct attribution attribution,
                     struct error *err)
{
    struct query q =
        QUERY(scan->cf,
              "SELECT " EVENT_COLUMNS " FROM event"
              " WHERE trajectory = ? AND number > ? AND number <= ? ORDER BY number",
              sql_int(scan->trajectory), sql_int(MAX(first - 1, scan->after)), sql_int(last));
    bool ok = true;

    for (; ok && scan->left > 0 && query_row(&q); scan->left--) {
        int64_t row[ROW_WIDTH];
        struct event event;

        for (size_t i = 0; i < ROW_WIDTH; i++)
            row[i] = column_int(&q);
        ok = decode_event(scan->names, row, NULL, &event, err) &&
             scan->visit(scan->context, &event, attribution, err);
        scan->after = event.number;
    }
    return query_finish(&q, err) && ok;
}

/* From the run that holds the first event wanted. */
#define RUNS_FROM                                                                                  \
    " WHERE trajectory = ?1 AND first >= coalesce("                                                \
    "(SELECT max(first) FROM link WHERE trajectory = ?1 AND first <= ?2), 0)"

static bool scan_linked(struct scan *scan, int64_t step, struct error *err)
{
    struct query q =
        step == ANY_STEP
            ? QUERY(scan->cf,
                    "SELECT first, last, step, link FROM link" RUNS_FROM " ORDER BY first",
                    sql_int(scan->trajectory), sql_int(scan->after))
            : QUERY(scan->cf,
                    "SELECT first, last, step, link FROM link INDEXED BY link_by_step" RUNS_FROM
                    " AND step = ?3 ORDER BY first",
                    sql_int(scan->trajectory), sql_int(scan->after), sql_int(step));
    bool ok = true;

    while (ok && scan->left > 0 && query_row(&q)) {
        int64_t first = column_int(&q);
        int64_t last = column_int(&q);
        struct attribution attribution = {.step = column_int(&q)};
        int64_t link = column_int(&q);

        attribution.link = link >= LINK_DECLARED && link < LINK_NONE ? (enum link)link : LINK_NONE;
        ok = scan_run(scan, first, last, attribution, err);
    }
    return query_finish(&q, err) && ok;
}

bool case_scan_events(struct casefile *cf, struct event_range range, event_visitor *visit,
                      void *context, struct error *err)
{
    struct scan scan = {
        .cf = cf,
        .trajectory = range.trajectory,
        .after = range.after,
        .left = range.limit ? range.limit : INT64_MAX,
        .visit = visit,
        .context = context,
        .names = names_open(cf, range.trajectory),
    };

    if (!scan.names)
        return fail_memory(err);

    /* Without it, events stored meanwhile would show as unlinked. */
    struct query snapshot = query_snapshot(cf);
    bool ok = query_row(&snapshot) && scan_linked(&scan, range.step, err);
    if (ok && range.step == ANY_STEP)
        ok = scan_run(&scan, 1, INT64_MAX, (struct attribution){0, LINK_NONE}, err);
    ok = names_close(scan.names, err) && ok;
    return query_finish(&snapshot, err) && ok;
}

bool event_batch_is_heavy(const struct event_batch *batch)
{
    return batch->arena.size > BATCH_TEXT_MAX;
}

static bool extend_batch(struct scan *scan, struct event_batch *batch, struct error *err)
{
    int64_t values[ROWS_GATHERED * ROW_WIDTH];
    struct gathering rows = {.values = values, .capacity = COUNT_OF(values)};
    int64_t wanted = MIN(scan->left, ROWS_GATHERED);

    if (!ARRAY_RESERVE(batch, batch->count + (size_t)wanted))
        return fail_memory(err);
    if (!GATHER(scan->cf, &rows, err,
                "SELECT gather(" EVENT_COLUMNS ") FROM event"
                " WHERE trajectory = ? AND number > ? AND number <= ?",
                sql_int(scan->trajectory), sql_int(scan->after), sql_int(scan->after + wanted)))
        return false;

    for (size_t at = 0; wanted > 0 && !event_batch_is_heavy(batch); wanted--, at += ROW_WIDTH) {
        if (at == rows.count || values[at + COLUMN_NUMBER] != scan->after + 1)
            return fail(err, "the case is damaged: event %" PRId64 " is missing", scan->after + 1);
        if (!decode_event(scan->names, &values[at], &batch->arena, &batch->items[batch->count],
                          err))
            return false;
        batch->count++;
        scan->after++;
        scan->left--;
    }
    return true;
}

bool case_read_events(struct casefile *cf, int64_t trajectory, int64_t first, int64_t last,
                      struct event_batch *batch, struct error *err)
{
    struct scan scan = {.cf = cf,
                        .trajectory = trajectory,
                        .after = first - 1,
                        .left = last - first + 1,
                        .names = names_open(cf, trajectory)};
    bool ok = true;

    event_batch_clear(batch);
    if (!scan.names)
        return fail_memory(err);
    while (ok && scan.left > 0 && !event_batch_is_heavy(batch))
        ok = extend_batch(&scan, batch, err);
    return names_close(scan.names, err) && ok;
}

void event_batch_clear(struct event_batch *batch)
{
    batch->count = 0;
    arena_free(&batch->arena);
}

void event_batch_free(struct event_batch *batch)
{
    arena_free(&batch->arena);
    ARRAY_FREE(batch);
}

void case_listen(struct casefile *cf, struct event_listener listener)
{
    if (!cf->listener.hear)
        cf->listener = listener;
}

void case_stop_listening(struct casefile *cf, const void *context)
{
    if (cf->listener.context == context)
        cf->listener = (struct event_listener){0};
}

bool case_count_events(struct casefile *cf, int64_t trajectory, int64_t step,
                       int64_t counts[LINK_NONE + 1], struct error *err)
{
    struct query q = QUERY(cf,
                           "SELECT link, last - first + 1 FROM link INDEXED BY link_by_step"
                           " WHERE trajectory = ? AND step = ? AND link BETWEEN 0 AND ?",
                           sql_int(trajectory), sql_int(step), sql_int(LINK_NONE));

    for (int link = 0; link <= LINK_NONE; link++)
        counts[link] = 0;
    while (query_row(&q)) {
        int64_t link = column_int(&q);

        counts[link] += column_int(&q);
    }
    return query_finish(&q, err);
}
