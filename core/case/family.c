#include "core/case/family.h"

#include <string.h>

#include "core/case/query.h"

#define CALL_SIZE (4 * KIB)

enum {
    MOST_CALLS_TRIED = 16,
    MOST_TASK_COMPARED = 80,
};

/* The start of a task, as far as JSON would write it unchanged. */
static struct bytes plain_start(struct bytes task)
{
    size_t size = 0;

    for (; size < MIN(task.size, MOST_TASK_COMPARED); size++) {
        unsigned char byte = (unsigned char)task.data[size];

        if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\')
            break;
    }
    return (struct bytes){task.data, size};
}

/* Leaves `step` as it is unless a call holds the task. */
static bool find_call(struct casefile *cf, int64_t parent, struct bytes task, int64_t *step,
                      struct error *err)
{
    struct query q =
        QUERY(cf,
              "SELECT number FROM step WHERE trajectory = ? AND number <= ?"
              " AND action = ? ORDER BY number DESC LIMIT ?",
              sql_int(parent), sql_int(*step), sql_int(ACTION_AGENT), sql_int(MOST_CALLS_TRIED));
    struct buf call = {0};
    bool ok = true;

    while (ok && task.size > 0 && query_row(&q)) {
        int64_t number = column_int(&q);

        buf_clear(&call);
        ok = case_read_piece(cf, parent, number, PART_INPUT, 0, CALL_SIZE, &call, err);
        if (ok && memmem(buf_text(&call), call.size, task.data, task.size)) {
            *step = number;
            break;
        }
    }
    buf_free(&call);
    return query_finish(&q, err) && ok;
}

bool case_read_children(struct casefile *cf, const struct stored_trajectory *parent,
                        struct child_list *children, struct error *err)
{
    struct query q =
        QUERY(cf,
              "SELECT key, coalesce((SELECT max(number) FROM step s WHERE s.trajectory = ?1"
              " AND (t.start_ns = 0 OR s.start_ns <= t.start_ns)), 1), steps, task"
              " FROM trajectory t WHERE parent_id = ?2 AND state != ?3 AND format != 'replay'"
              " ORDER BY start_ns, key",
              sql_int(parent->key), sql_text(parent->id), sql_int(STATE_IMPORTING));
    bool ok = true;

    while (ok && query_row(&q)) {
        struct child *child = ARRAY_PUSH(children);

        if (!child) {
            query_out_of_memory(&q);
            break;
        }
        child->key = column_int(&q);
        child->step = column_int(&q);
        child->steps = column_int(&q);
        ok = find_call(cf, parent->key, plain_start(column_bytes(&q)), &child->step, err);
    }
    return query_finish(&q, err) && ok;
}

bool case_find_parent(struct casefile *cf, const struct stored_trajectory *child, int64_t *key,
                      struct error *err)
{
    return QUERY_INT(cf, key, err, "SELECT key FROM trajectory WHERE id = ? AND state != ?",
                     sql_text(child->parent_id), sql_int(STATE_IMPORTING));
}

bool case_find_replays(struct casefile *cf, const char *source_id, struct replays *replays,
                       struct error *err)
{
    struct query q = QUERY(cf,
                           "SELECT count(*), coalesce(max(key), 0) FROM trajectory"
                           " WHERE parent_id = ? AND format = 'replay' AND state != ?",
                           sql_text(source_id), sql_int(STATE_IMPORTING));

    *replays = (struct replays){0};
    if (query_row(&q)) {
        replays->count = column_int(&q);
        replays->latest = column_int(&q);
    }
    return query_finish(&q, err);
}
