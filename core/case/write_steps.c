#include "core/case/write_steps.h"

#include <limits.h>
#include <string.h>

#include "core/case/query.h"
#include "core/case/read.h"
#include "core/case/seal.h"

#define PASSAGE_WIDTH 5

bool step_writer_open(struct step_writer *steps, struct casefile *cf, int64_t trajectory,
                      struct error *err)
{
    struct query q = QUERY(cf, "SELECT steps, tool_calls, revision FROM trajectory WHERE key = ?",
                           sql_int(trajectory));

    *steps = (struct step_writer){
        .cf = cf,
        .trajectory = trajectory,
        .passages = {.cf = cf, .table = "passage", .width = PASSAGE_WIDTH},
    };
    if (query_row(&q)) {
        steps->count = column_int(&q);
        steps->tool_calls = column_int(&q);
        steps->revision = column_int(&q);
    }
    steps->earlier = steps->count;
    return query_finish(&q, err) && chunks_open(&steps->chunks, cf, trajectory, err);
}

static unsigned char *sieve_byte(struct step_writer *steps, int64_t id)
{
    return &steps->sieve[(uint64_t)id / CHAR_BIT % STEP_SIEVE_SIZE];
}

static unsigned char sieve_bit(int64_t id)
{
    return (unsigned char)(1U << (uint64_t)id % CHAR_BIT);
}

bool step_writer_find(struct step_writer *steps, const char *key, struct step_handle *found,
                      struct error *err)
{
    *found = (struct step_handle){.id = (int64_t)stable_id("step", key)};
    if (steps->latest.number && steps->latest.id == found->id) {
        *found = steps->latest;
        return true;
    }
    if (steps->earlier == 0 && !(*sieve_byte(steps, found->id) & sieve_bit(found->id)))
        return true;

    struct query q = QUERY(steps->cf,
                           "SELECT number, end_seal IS NOT NULL FROM step INDEXED BY step_by_id"
                           " WHERE trajectory = ? AND id = ?",
                           sql_int(steps->trajectory), sql_int(found->id));
    if (query_row(&q)) {
        found->number = column_int(&q);
        found->has_result = column_int(&q);
    }
    return query_finish(&q, err);
}

static bool add_passage(struct step_writer *steps, int64_t step, enum step_part part,
                        struct bytes text, struct error *err)
{
    size_t start;

    if (!text.data)
        return true;
    if (!chunks_append(&steps->chunks, text, &start, err))
        return false;

    const struct sql_value row[PASSAGE_WIDTH] = {sql_int(steps->trajectory), sql_int(step),
                                                 sql_int(part), sql_int((int64_t)start),
                                                 sql_int((int64_t)text.size)};
    return rows_add(&steps->passages, row, err);
}

static bool add_call_passages(struct step_writer *steps, int64_t number, const struct step *step,
                              struct error *err)
{
    for (enum step_part part = 0; part < PART_RESULT; part++) {
        if (!add_passage(steps, number, part, step->parts[part], err))
            return false;
    }
    return true;
}

static bool drop_passages(struct step_writer *steps, int64_t number, enum step_part first,
                          enum step_part last, struct error *err)
{
    return rows_flush(&steps->passages, err) &&
           EXECUTE(steps->cf, err,
                   "DELETE FROM passage WHERE trajectory = ? AND step = ? AND part BETWEEN ? AND ?",
                   sql_int(steps->trajectory), sql_int(number), sql_int(first), sql_int(last));
}

/* Comes before any text is read back. */
static bool flush_texts(struct step_writer *steps, struct error *err)
{
    return rows_flush(&steps->passages, err) && chunks_flush(&steps->chunks, err);
}

static bool insert_step(struct step_writer *steps, struct step_handle handle, int64_t turn,
                        const struct step *step, struct error *err)
{
    struct seal seal = seal_call(step);
    struct step_summary summary = step_summarize(step);

    return EXECUTE(steps->cf, err,
                   "INSERT INTO step (trajectory, number, id, turn, revision, action, flags,"
                   " start_ns, call_seal, agent, tool, call_id, summary, cwd, paths, command)"
                   " VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
                   sql_int(steps->trajectory), sql_int(handle.number), sql_int(handle.id),
                   sql_int(turn), sql_int(++steps->revision), sql_int(step->action),
                   sql_int(step->flags), sql_int(step->start_ns),
                   sql_blob(seal.bytes, sizeof seal.bytes), sql_text(step->agent),
                   sql_text(step->tool), sql_text(step->call_id), sql_text(summary.text),
                   sql_text(step->cwd), sql_text(step->paths), sql_text(step->command));
}

static bool add_call(struct step_writer *steps, struct step_handle handle, const char *turn_key,
                     const struct step *step, struct error *err)
{
    struct step_handle turn = {0};

    if (turn_key && !step_writer_find(steps, turn_key, &turn, err))
        return false;
    handle.number = ++steps->count;
    steps->tool_calls += step->tool != NULL;
    steps->latest = handle;
    *sieve_byte(steps, handle.id) |= sieve_bit(handle.id);
    return insert_step(steps, handle, turn.number ? turn.number : handle.number, step, err) &&
           add_call_passages(steps, handle.number, step, err);
}

bool step_writer_add_result(struct step_writer *steps, const char *key,
                            const struct step_result *result, struct bytes text, struct bytes raw,
                            struct error *err)
{
    struct step_handle handle;

    if (!step_writer_find(steps, key, &handle, err))
        return false;
    if (!handle.number || handle.has_result)
        return true;
    handle.has_result = true;
    steps->latest = handle;

    struct seal seal = seal_result(result, text, raw);
    return add_passage(steps, handle.number, PART_RESULT, text, err) &&
           add_passage(steps, handle.number, PART_RAW_RESULT, raw, err) &&
           EXECUTE(steps->cf, err,
                   "UPDATE step SET revision = ?, status = ?, exit_code = ?, end_ns = ?,"
                   " end_seal = ? WHERE trajectory = ? AND number = ?",
                   sql_int(++steps->revision), sql_int(result->status),
                   result->has_exit_code ? sql_int(result->exit_code) : sql_null(),
                   sql_int(result->end_ns), sql_blob(seal.bytes, sizeof seal.bytes),
                   sql_int(steps->trajectory), sql_int(handle.number));
}

static bool update_call(struct step_writer *steps, int64_t number, int64_t turn,
                        const struct step *step, struct error *err)
{
    struct seal seal = seal_call(step);
    struct step_summary summary = step_summarize(step);

    return EXECUTE(steps->cf, err,
                   "UPDATE step SET turn = ?, revision = ?, action = ?, flags = ?, start_ns = ?,"
                   " call_seal = ?, agent = ?, tool = ?, call_id = ?, summary = ?, cwd = ?,"
                   " paths = ?, command = ? WHERE trajectory = ? AND number = ?",
                   sql_int(turn), sql_int(++steps->revision), sql_int(step->action),
                   sql_int(step->flags), sql_int(step->start_ns),
                   sql_blob(seal.bytes, sizeof seal.bytes), sql_text(step->agent),
                   sql_text(step->tool), sql_text(step->call_id), sql_text(summary.text),
                   sql_text(step->cwd), sql_text(step->paths), sql_text(step->command),
                   sql_int(steps->trajectory), sql_int(number));
}

bool step_writer_replace_call(struct step_writer *steps, const char *key, const char *turn_key,
                              const struct step *step, struct error *err)
{
    struct step_handle handle, turn = {0};

    if (!step_writer_find(steps, key, &handle, err) ||
        (turn_key && !step_writer_find(steps, turn_key, &turn, err)))
        return false;

    int64_t number = handle.number;
    return !number || (update_call(steps, number, turn.number ? MIN(turn.number, number) : number,
                                   step, err) &&
                       drop_passages(steps, number, PART_PROMPT, PART_RAW_CALL, err) &&
                       add_call_passages(steps, number, step, err));
}

/* How a stored step stands to one that is sent, judged by the source's own records. */
enum kinship {
    UNRELATED,
    STORED_IS_PART,
    SENT_IS_PART,
};

static bool find_kinship(struct step_writer *steps, int64_t number, const struct step *step,
                         enum kinship *kinship, struct error *err)
{
    struct bytes sent = step->parts[PART_RAW_CALL];
    struct buf stored = {0};
    bool ok = sent.size == 0 || case_read_piece(steps->cf, steps->trajectory, number, PART_RAW_CALL,
                                                0, sent.size + 1, &stored, err);
    size_t shared = MIN(stored.size, sent.size);

    *kinship = UNRELATED;
    if (ok && shared > 0 && stored.size != sent.size && memcmp(stored.data, sent.data, shared) == 0)
        *kinship = stored.size < sent.size ? STORED_IS_PART : SENT_IS_PART;
    buf_free(&stored);
    return ok;
}

/* An opinion of a message must not come to stand for a call that its holder never saw. */
static bool complete_message(struct step_writer *steps, struct step_handle *handle, int64_t number,
                             const char *key, const char *turn_key, const struct step *step,
                             struct error *err)
{
    int64_t taken;

    if (!QUERY_INT(steps->cf, &taken, err,
                   "UPDATE step SET id = ?3 WHERE trajectory = ?1 AND number = ?2 AND tool IS NULL"
                   " AND NOT EXISTS (SELECT 1 FROM review WHERE trajectory = ?1 AND step = ?2)"
                   " AND NOT EXISTS (SELECT 1 FROM score WHERE trajectory = ?1 AND step = ?2"
                   " AND value IS NOT NULL) RETURNING 1",
                   sql_int(steps->trajectory), sql_int(number), sql_int(handle->id)))
        return false;
    if (!taken)
        return true;
    handle->number = number;
    steps->latest = *handle;
    steps->tool_calls += step->tool != NULL;
    return step_writer_replace_call(steps, key, turn_key, step, err);
}

/*
 * A file that is imported while a reply is being written ends in a message, which is only the
 * start of a step of the longer file. Whichever came first, `handle` is set to that one step.
 */
static bool meet_earlier(struct step_writer *steps, struct step_handle *handle, const char *key,
                         const char *turn_key, const struct step *step, struct error *err)
{
    int64_t number = handle->number ? handle->number : steps->met + 1;
    bool is_message = step->action == ACTION_MESSAGE;
    bool may_differ =
        handle->number ? is_message && number == steps->earlier : number <= steps->earlier;
    enum kinship kinship = UNRELATED;

    /* This writer may itself have completed a step that it finds. */
    if (may_differ && handle->number && !flush_texts(steps, err))
        return false;
    if (may_differ && !find_kinship(steps, number, step, &kinship, err))
        return false;
    if (kinship == STORED_IS_PART &&
        !complete_message(steps, handle, number, key, turn_key, step, err))
        return false;
    if (kinship == SENT_IS_PART && is_message) {
        handle->number = number;
        steps->latest = *handle;
    }
    steps->met = MAX(steps->met, handle->number);
    return true;
}

bool step_writer_add(struct step_writer *steps, const char *key, const char *turn_key,
                     const struct step *step, struct error *err)
{
    struct step_handle handle;

    if (!step_writer_find(steps, key, &handle, err))
        return false;
    if (steps->earlier > 0 && !meet_earlier(steps, &handle, key, turn_key, step, err))
        return false;
    if (!handle.number && !add_call(steps, handle, turn_key, step, err))
        return false;
    if (step->result.status == STEP_NO_RESULT && !step->parts[PART_RESULT].data)
        return true;
    return step_writer_add_result(steps, key, &step->result, step->parts[PART_RESULT],
                                  step->parts[PART_RAW_RESULT], err);
}

/* The seal covers the texts too, so they are read back. */
static bool mark_stored(struct step_writer *steps, struct step *stored, const struct step *declared,
                        struct arena *arena, struct error *err)
{
    stored->flags |= STEP_DECLARED;
    stored->start_ns = declared->start_ns;
    if (!stored->paths)
        stored->paths = declared->paths;
    return case_read_parts(steps->cf, steps->trajectory, stored, PART_BIT(PART_RESULT) - 1,
                           SIZE_MAX, arena, err) &&
           update_call(steps, stored->number, stored->turn, stored, err);
}

bool step_writer_mark_declared(struct step_writer *steps, const char *key,
                               const struct step *declared, struct error *err)
{
    struct step_handle handle;
    struct step_list found = {0};
    struct arena arena = {0};

    if (!step_writer_find(steps, key, &handle, err) || !flush_texts(steps, err))
        return false;

    struct step_range range = {steps->trajectory, handle.number, handle.number};
    bool ok = case_read_steps(steps->cf, range, &arena, &found, err) &&
              (found.count == 0 || mark_stored(steps, found.items, declared, &arena, err));
    ARRAY_FREE(&found);
    arena_free(&arena);
    return ok;
}

bool step_writer_drop_result(struct step_writer *steps, const char *key, struct error *err)
{
    struct step_handle handle;

    if (!step_writer_find(steps, key, &handle, err))
        return false;
    handle.has_result = false;
    steps->latest = handle;
    return drop_passages(steps, handle.number, PART_RESULT, PART_RAW_RESULT, err) &&
           EXECUTE(steps->cf, err,
                   "UPDATE step SET revision = ?, status = 0, exit_code = NULL, end_ns = 0,"
                   " end_seal = NULL WHERE trajectory = ? AND number = ?",
                   sql_int(++steps->revision), sql_int(steps->trajectory), sql_int(handle.number));
}

bool step_writer_flush(struct step_writer *steps, bool lazily, struct error *err)
{
    return rows_flush(&steps->passages, err) &&
           (lazily ? chunks_share(&steps->chunks, err) : chunks_flush(&steps->chunks, err)) &&
           EXECUTE(steps->cf, err,
                   "UPDATE trajectory SET steps = ?2, tool_calls = ?3, revision = ?4"
                   " WHERE key = ?1 AND revision != ?4",
                   sql_int(steps->trajectory), sql_int(steps->count), sql_int(steps->tool_calls),
                   sql_int(steps->revision));
}

void step_writer_free(struct step_writer *steps)
{
    rows_free(&steps->passages);
    chunks_free(&steps->chunks);
}
