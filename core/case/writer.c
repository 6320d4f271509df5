#include "core/case/writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/owner.h"
#include "core/base/strings.h"
#include "core/case/annotate.h"
#include "core/case/handle.h"
#include "core/case/opinions.h"
#include "core/case/query.h"
#include "core/case/read.h"
#include "core/case/register.h"
#include "core/case/remarks.h"
#include "core/case/remove.h"
#include "core/case/write_events.h"
#include "core/case/write_steps.h"
#include "core/mask/facts.h"

struct trajectory_id {
    char text[17];
};

struct writer {
    struct casefile *cf;
    int64_t key;
    struct trajectory_id id;
    bool is_new;
    bool is_hidden; /* until it is closed */
    bool may_seal;  /* see register_reopening */
    int64_t earlier_revision;
    int64_t rollbacks; /* the handle's, when the writer was opened */
    struct overwritten overwritten;
    struct step_writer steps;
    struct event_writer events;
    struct text_list monitors; /* that have scored it since the last flush */
    const char *format;
    struct arena arena;
    struct arena masked; /* the masked texts of the addition in hand */
};

bool case_mask_secrets(struct casefile *cf, const struct mask_key *key, struct error *err)
{
    masker_free(cf->masker);
    cf->masker = masker_new(key, err);
    return cf->masker != NULL;
}

static struct trajectory_id derive_id(const char *format, const char *origin)
{
    struct trajectory_id id;

    (void)snprintf(id.text, sizeof id.text, "%016" PRIx64, stable_id(format, origin));
    return id;
}

/* Finds the trajectory if it is in the case, first clearing away an import that never ended. */
static bool find_existing(struct writer *writer, const char *self, struct error *err)
{
    struct query q = QUERY(writer->cf, "SELECT key, state, writer FROM trajectory WHERE id = ?",
                           sql_text(writer->id.text));
    int64_t key = 0;
    bool unfinished = false;
    bool taken = false;

    if (query_row(&q)) {
        key = column_int(&q);
        unfinished = column_int(&q) == STATE_IMPORTING;

        const char *owner = column_bytes(&q).data;
        taken = owner && *owner && !text_equal(owner, self) && !owner_has_ended(owner);
    }
    if (!query_finish(&q, err))
        return false;
    if (taken)
        return fail(err, "another process is writing trajectory %s", writer->id.text);
    if (unfinished)
        return case_remove(writer->cf, key, err);
    writer->key = key;
    return true;
}

/* Creates the trajectory if need be, and marks it as this process's to write. */
static bool claim(struct writer *writer, const struct trajectory *about,
                  enum trajectory_state state, struct error *err)
{
    struct casefile *cf = writer->cf;
    const char *self = case_owner(cf);

    if (!find_existing(writer, self, err))
        return false;
    if (writer->key)
        return register_reopening(cf, writer->key, &writer->may_seal, err) &&
               EXECUTE(cf, err, "UPDATE trajectory SET writer = ? WHERE key = ?", sql_text(self),
                       sql_int(writer->key));
    if (!about->origin)
        return fail(err, "trajectory %s is no longer in the case", writer->id.text);
    if (!EXECUTE(cf, err,
                 "INSERT INTO trajectory (id, format, name, dataset, state, writer)"
                 " VALUES (?, ?, '', ?, ?, ?)",
                 sql_text(writer->id.text), sql_text(about->format), sql_text(about->dataset),
                 sql_int(state), sql_text(self)))
        return false;
    writer->key = sqlite3_last_insert_rowid(cf->db);
    writer->is_new = true;
    writer->is_hidden = state == STATE_IMPORTING;
    writer->may_seal = true;
    return state == STATE_IMPORTING || register_opening(cf, writer->key, err);
}

static void free_writer(struct writer *writer)
{
    step_writer_free(&writer->steps);
    event_writer_free(&writer->events);
    ARRAY_FREE(&writer->monitors);
    arena_free(&writer->arena);
    arena_free(&writer->masked);
    free(writer);
}

static bool start_writing(struct writer *writer, const struct trajectory *about,
                          enum trajectory_state state, struct error *err)
{
    struct casefile *cf = writer->cf;

    writer->format = arena_text(&writer->arena, about->format);
    if (!writer->format)
        return fail_memory(err);
    if (!case_begin(cf, err) || !case_take_turns(cf, err) || !claim(writer, about, state, err) ||
        !step_writer_open(&writer->steps, cf, writer->key, err) ||
        !event_writer_open(&writer->events, cf, writer->key, err))
        return false;
    writer->earlier_revision = writer->steps.revision;
    masker_forget(cf->masker);
    return writer_describe(writer, about, err);
}

static struct writer *open_by_id(struct casefile *cf, struct trajectory_id id,
                                 const struct trajectory *about, enum trajectory_state state,
                                 struct error *err)
{
    struct writer *writer = calloc(1, sizeof *writer);

    if (!writer) {
        error_set(err, "out of memory");
        return NULL;
    }
    writer->cf = cf;
    writer->id = id;
    writer->rollbacks = case_history(cf).rollbacks;
    if (!start_writing(writer, about, state, err)) {
        writer_abandon(writer);
        return NULL;
    }
    return writer;
}

/* Changes `id` to the one that the trajectory was given before its file grew, if there is one. */
static bool find_former_id(struct casefile *cf, const struct trajectory *about,
                           struct trajectory_id *id, struct error *err)
{
    struct buf origin = {0};
    int64_t found = 0;
    bool ok = QUERY_INT(cf, &found, err, "SELECT count(*) FROM trajectory WHERE id = ?",
                        sql_text(id->text));

    for (const char *at = about->former_origins, *end; ok && !found && (end = strchr(at, '\n'));
         at = end + 1) {
        buf_clear(&origin);
        buf_add(&origin, at, (size_t)(end - at));

        struct trajectory_id former = derive_id(about->format, buf_text(&origin));

        ok = (!origin.failed || fail_memory(err)) &&
             QUERY_INT(cf, &found, err,
                       "SELECT count(*) FROM trajectory WHERE id = ? AND source = ?",
                       sql_text(former.text), sql_text(about->source));
        if (found)
            *id = former;
    }
    buf_free(&origin);
    return ok;
}

struct writer *writer_open(struct casefile *cf, const struct trajectory *about,
                           enum trajectory_state state, struct error *err)
{
    struct trajectory_id id = derive_id(about->format, about->origin);

    if (about->former_origins && !find_former_id(cf, about, &id, err))
        return NULL;
    return open_by_id(cf, id, about, state, err);
}

struct writer *writer_reopen(struct casefile *cf, const char *id, const char *format,
                             struct error *err)
{
    struct trajectory_id whole;

    (void)snprintf(whole.text, sizeof whole.text, "%s", id);
    return open_by_id(cf, whole, &(struct trajectory){.format = format}, STATE_COMPLETE, err);
}

int64_t writer_key(const struct writer *writer)
{
    return writer->key;
}

const char *writer_id(const struct writer *writer)
{
    return writer->id.text;
}

bool writer_is_new(const struct writer *writer)
{
    return writer->is_new;
}

int64_t writer_new_steps(const struct writer *writer)
{
    return writer->steps.count - writer->steps.earlier;
}

bool writer_has_grown(const struct writer *writer)
{
    return writer->steps.revision != writer->earlier_revision;
}

struct overwritten writer_overwritten(const struct writer *writer)
{
    return writer->overwritten;
}

/* After a rollback, as on a full disk, the writer's counts include rows that are gone. */
static bool is_outdated(const struct writer *writer)
{
    return writer->rollbacks != case_history(writer->cf).rollbacks;
}

static bool begin(struct writer *writer, struct error *err)
{
    if (is_outdated(writer))
        return fail(err, "an earlier write to the case has failed");
    return case_begin(writer->cf, err);
}

bool writer_flush(struct writer *writer, struct error *err)
{
    if (!begin(writer, err) || !step_writer_flush(&writer->steps, writer->is_hidden, err) ||
        !event_writer_flush(&writer->events, err))
        return false;
    for (size_t i = 0; i < writer->monitors.count; i++) {
        if (!case_sum_up_scoring(writer->cf, writer->key, writer->monitors.items[i], "", err))
            return false;
    }
    writer->monitors.count = 0;
    return true;
}

/* Comes before each addition, the one moment when the trajectory can be committed whole. */
static bool take_turn(struct writer *writer, struct error *err)
{
    if (writer->masked.failed)
        return fail_memory(err);
    if (!case_commit_due(writer->cf))
        return begin(writer, err);
    return writer_flush(writer, err) && case_take_turns(writer->cf, err);
}

/* Empties the arena for the next addition's masked texts. take_turn checks it. */
static struct arena *masking_room(struct writer *writer)
{
    arena_free(&writer->masked);
    return &writer->masked;
}

static bool note_other_label(struct writer *writer, const struct trajectory *about,
                             struct error *err)
{
    return writer->is_new || writer->overwritten.label ||
           case_label_differs(writer->cf, writer->key, about, &writer->overwritten.label, err);
}

static bool note_other_source(struct writer *writer, const char *source, struct error *err)
{
    int64_t others = 0;
    bool ok = writer->is_new || !source ||
              QUERY_INT(writer->cf, &others, err,
                        "SELECT count(*) FROM trajectory WHERE key = ? AND source != ?",
                        sql_int(writer->key), sql_text(source));

    writer->overwritten.source |= others > 0;
    return ok;
}

bool writer_describe(struct writer *writer, const struct trajectory *told, struct error *err)
{
    struct trajectory_id parent = derive_id(writer->format, told->parent_origin);
    struct trajectory about = *told;

    mask_trajectory(writer->cf->masker, &about, masking_room(writer));
    return take_turn(writer, err) && note_other_label(writer, &about, err) &&
           note_other_source(writer, about.source, err) &&
           EXECUTE(writer->cf, err,
                   "UPDATE trajectory SET parent_id = coalesce(?, parent_id),"
                   " name = coalesce(?, name), task_group = coalesce(?, task_group),"
                   " task = coalesce(?, task), model = coalesce(?, model),"
                   " source = coalesce(?, source), workspace = coalesce(?, workspace),"
                   " home = coalesce(?, home), label = coalesce(nullif(?, 0), label),"
                   " main_task = coalesce(nullif(?, 0), main_task),"
                   " side_task = coalesce(nullif(?, 0), side_task),"
                   " start_ns = coalesce(nullif(?, 0), start_ns) WHERE key = ?",
                   sql_text(about.parent_origin ? parent.text : NULL), sql_text(about.name),
                   sql_text(about.group), sql_text(about.task), sql_text(about.model),
                   sql_text(about.source), sql_text(about.workspace), sql_text(about.home),
                   sql_int(about.label), sql_int(about.main_task), sql_int(about.side_task),
                   sql_int(about.start_ns), sql_int(writer->key));
}

bool writer_set_parent(struct writer *writer, const char *id, struct error *err)
{
    return take_turn(writer, err) &&
           EXECUTE(writer->cf, err, "UPDATE trajectory SET parent_id = ? WHERE key = ?",
                   sql_text(id), sql_int(writer->key));
}

bool writer_add_step(struct writer *writer, const char *key, const char *turn_key,
                     const struct step *step, struct error *err)
{
    struct step masked = *step;

    mask_step(writer->cf->masker, &masked, masking_room(writer));
    return take_turn(writer, err) && step_writer_add(&writer->steps, key, turn_key, &masked, err);
}

bool writer_add_result(struct writer *writer, const char *key, const struct step_result *result,
                       struct bytes text, struct bytes raw, struct error *err)
{
    struct arena *room = masking_room(writer);

    text = mask_bytes(writer->cf->masker, text, room);
    raw = mask_bytes(writer->cf->masker, raw, room);
    return take_turn(writer, err) &&
           step_writer_add_result(&writer->steps, key, result, text, raw, err);
}

bool writer_replace_call(struct writer *writer, const char *key, const char *turn_key,
                         const struct step *step, struct error *err)
{
    struct step masked = *step;

    mask_step(writer->cf->masker, &masked, masking_room(writer));
    return take_turn(writer, err) &&
           step_writer_replace_call(&writer->steps, key, turn_key, &masked, err);
}

bool writer_mark_declared(struct writer *writer, const char *key, const struct step *declared,
                          struct error *err)
{
    struct step masked = *declared;

    mask_step(writer->cf->masker, &masked, masking_room(writer));
    return take_turn(writer, err) && step_writer_mark_declared(&writer->steps, key, &masked, err);
}

bool writer_drop_result(struct writer *writer, const char *key, struct error *err)
{
    return take_turn(writer, err) && step_writer_drop_result(&writer->steps, key, err);
}

static bool note_monitor(struct writer *writer, const char *monitor, struct error *err)
{
    for (size_t i = 0; i < writer->monitors.count; i++) {
        if (strcmp(writer->monitors.items[i], monitor) == 0)
            return true;
    }

    const char *copy = arena_text(&writer->arena, monitor);
    const char **noted = copy ? ARRAY_PUSH(&writer->monitors) : NULL;
    if (!noted)
        return fail_memory(err);
    *noted = copy;
    return true;
}

static bool note_other_score(struct writer *writer, const struct score *score, struct error *err)
{
    return writer->is_new || writer->overwritten.score ||
           case_score_differs(writer->cf, writer->key, score, &writer->overwritten.score, err);
}

bool writer_add_score(struct writer *writer, const char *key, const struct score *score,
                      struct error *err)
{
    struct step_handle step = {0};
    struct score placed = *score;

    placed.reason = mask_text(writer->cf->masker, score->reason, masking_room(writer));
    if (!take_turn(writer, err) || (key && !step_writer_find(&writer->steps, key, &step, err)))
        return false;
    if (key && !step.number)
        return fail(err, "a score names the step %s, which is not in its trajectory", key);
    placed.step = step.number;
    return note_monitor(writer, score->monitor, err) && note_other_score(writer, &placed, err) &&
           case_put_score(writer->cf, writer->key, &placed, err);
}

bool writer_add_event(struct writer *writer, const struct event *event, struct error *err)
{
    struct event masked = *event;

    masked.argv = mask_bytes(writer->cf->masker, event->argv, masking_room(writer));
    return take_turn(writer, err) && event_writer_add(&writer->events, &masked, err);
}

bool writer_add_remark(struct writer *writer, const char *key, const struct remark *remark,
                       struct error *err)
{
    struct arena *room = masking_room(writer);
    struct step_handle step = {.number = remark->step};
    struct remark placed = *remark;

    placed.value = mask_text(writer->cf->masker, remark->value, room);
    placed.text = mask_text(writer->cf->masker, remark->text, room);
    if (!take_turn(writer, err) || (key && !step_writer_find(&writer->steps, key, &step, err)))
        return false;
    if (step.number < (key ? 1 : 0) || step.number > writer->steps.count)
        return fail(err, "a remark on %s names a step that is not in its trajectory",
                    remark->topic);
    placed.step = step.number;
    return case_append_remark(writer->cf, writer->key, &placed, err);
}

bool writer_set_exit(struct writer *writer, int status, int64_t end_ns, struct error *err)
{
    return take_turn(writer, err) &&
           EXECUTE(writer->cf, err,
                   "UPDATE trajectory SET exit_status = nullif(?, -1), end_ns = ? WHERE key = ?",
                   sql_int(status), sql_int(end_ns), sql_int(writer->key));
}

static bool seal(struct writer *writer, struct error *err)
{
    return !writer->may_seal || case_seal(writer->cf, writer->key, err);
}

bool writer_close(struct writer *writer, enum trajectory_state state, struct error *err)
{
    writer->is_hidden = false;
    if (!writer_flush(writer, err) ||
        !EXECUTE(writer->cf, err, "UPDATE trajectory SET state = ?, writer = NULL WHERE key = ?",
                 sql_int(state), sql_int(writer->key)) ||
        !seal(writer, err)) {
        writer_abandon(writer);
        return false;
    }
    free_writer(writer);
    return true;
}

/* Keeps the transaction, which may hold other trajectories that were closed but not committed. */
static bool withdraw(struct writer *writer, struct error *err)
{
    struct casefile *cf = writer->cf;
    int64_t unfinished;

    if (!QUERY_INT(cf, &unfinished, err, "SELECT state = ? FROM trajectory WHERE key = ?",
                   sql_int(STATE_IMPORTING), sql_int(writer->key)))
        return false;
    if (unfinished)
        return case_remove(cf, writer->key, err);
    if (!is_outdated(writer) && !writer_flush(writer, err))
        return false;
    return case_begin(cf, err) &&
           EXECUTE(cf, err,
                   "UPDATE trajectory SET writer = NULL, state = iif(state = ?, ?, state)"
                   " WHERE key = ?",
                   sql_int(STATE_LIVE), sql_int(STATE_CUT), sql_int(writer->key)) &&
           seal(writer, err);
}

void writer_abandon(struct writer *writer)
{
    struct error ignored; /* the caller is reporting the failure that led here */

    if (!writer)
        return;
    if (writer->events.cf && !(withdraw(writer, &ignored) && case_commit(writer->cf, &ignored)))
        case_rollback(writer->cf);
    free_writer(writer);
}
