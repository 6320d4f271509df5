#include "core/case/restore.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/strings.h"
#include "core/case/chunks.h"
#include "core/case/elsewhere.h"
#include "core/case/exchange_rows.h"
#include "core/case/register.h"
#include "core/case/remove.h"
#include "core/case/stamps.h"
#include "core/case/write_events.h"

#define ID_LENGTH 16

enum place {
    OUTSIDE_AN_EXPORT,
    BETWEEN_TRAJECTORIES,
    IN_A_TRAJECTORY,
    IN_ANOTHER_SHARD,
};

struct restoration {
    struct restore_options options;
    enum place place;
    struct digest_list digests; /* of this export's trajectories so far */
    struct casefile *stage;
    int64_t key; /* of the trajectory in hand */
    char id[ID_LENGTH + 1];
    struct seal checksum;
    struct chunk_writer chunks;
    struct event_writer events;
};

struct restoration *restoration_open(struct restore_options options, struct error *err)
{
    struct restoration *self = calloc(1, sizeof *self);

    if (!self) {
        error_set(err, "out of memory");
        return NULL;
    }
    self->options = options;
    if ((self->stage = case_open_temporary(err)) && case_clear_remains(options.merger->into, err))
        return self;
    restoration_close(self);
    return NULL;
}

static void free_writers(struct restoration *self)
{
    chunks_free(&self->chunks);
    event_writer_free(&self->events);
    self->chunks = (struct chunk_writer){0};
    self->events = (struct event_writer){0};
}

void restoration_close(struct restoration *self)
{
    if (!self)
        return;
    free_writers(self);
    case_close(self->stage);
    ARRAY_FREE(&self->digests);
    free(self);
}

static const char *text_in(const struct exchange_record *record, const char *member)
{
    return exchange_get(record, member)->bytes.data;
}

static int64_t number_in(const struct exchange_record *record, const char *member)
{
    return exchange_get(record, member)->number;
}

static bool states_hash(const struct exchange_record *record, const char *member, const void *hash,
                        size_t size)
{
    return bytes_equal(exchange_get(record, member)->bytes, (struct bytes){hash, size});
}

static bool stage_trajectory(struct restoration *self, struct exchange_record record,
                             struct error *err)
{
    const char *case_path = text_in(&record, "case_path");

    if (self->options.dataset)
        exchange_set(&record, "dataset", exchange_bytes(bytes_of(self->options.dataset)));
    if (self->options.label)
        exchange_set(&record, "label", exchange_number(*self->options.label));
    return case_begin(self->stage, err) &&
           exchange_insert(self->stage, ++self->key, &record, err) &&
           (!case_path ||
            EXECUTE(self->stage, err, "REPLACE INTO setting VALUES ('case-path:' || ?, ?)",
                    sql_text(self->id), sql_text(case_path))) &&
           chunks_open(&self->chunks, self->stage, self->key, err) &&
           event_writer_open(&self->events, self->stage, self->key, err);
}

static bool begin_trajectory(struct restoration *self, const struct exchange_record *record,
                             struct error *err)
{
    struct bytes id = exchange_get(record, "id")->bytes;
    const char *dataset = self->options.dataset;
    struct trajectory about = {.format = text_in(record, "format"),
                               .name = text_in(record, "name"),
                               .dataset = dataset ? dataset : text_in(record, "dataset")};

    if (id.size != ID_LENGTH || strspn(id.data, "0123456789abcdef") != ID_LENGTH)
        return fail(err, "a trajectory's id is %d hexadecimal digits", ID_LENGTH);
    memcpy(self->id, id.data, ID_LENGTH);
    self->checksum = (struct seal){0};
    if (!shard_holds_trajectory(self->options.shard, self->id, text_in(record, "parent"))) {
        self->place = IN_ANOTHER_SHARD;
        self->options.merger->counts.elsewhere++;
        return case_note_elsewhere(self->options.merger->into, strtoull(self->id, NULL, 16), &about,
                                   err);
    }
    self->place = IN_A_TRAJECTORY;
    return exchange_extend_checksum(&self->checksum, record, err) &&
           stage_trajectory(self, *record, err);
}

/* The pieces of a long text follow one another. */
static bool add_text(struct restoration *self, const struct exchange_record *record,
                     struct error *err)
{
    struct bytes text = exchange_get(record, "text")->bytes;
    size_t start;

    return chunks_append(&self->chunks, text, &start, err) &&
           EXECUTE(self->stage, err,
                   "INSERT INTO passage VALUES (?, ?, ?, ?, ?)"
                   " ON CONFLICT DO UPDATE SET size = size + excluded.size",
                   sql_int(self->key), sql_int(number_in(record, "step")),
                   sql_int(number_in(record, "part")), sql_int((int64_t)start),
                   sql_int((int64_t)text.size));
}

static bool add_event(struct restoration *self, const struct exchange_record *record,
                      struct error *err)
{
    struct event event = exchange_to_event(record);
    int64_t result;

    if (event.number != self->events.count + 1)
        return fail(err, "event %" PRId64 " should come here", self->events.count + 1);
    if (__builtin_sub_overflow(event.last_ns, event.time_ns, &result) ||
        (event.kind == EVENT_LOST &&
         __builtin_add_overflow(self->events.lost, MAX(event.count, 1), &result)))
        return fail(err, "the event's times or its count are out of range");
    return event_writer_restore(&self->events, &event, err);
}

static bool add_opinion(struct restoration *self, const struct exchange_record *record,
                        struct error *err)
{
    const char *monitor = text_in(record, "monitor");

    return EXECUTE(self->stage, err, "INSERT OR IGNORE INTO monitor (name) VALUES (?)",
                   sql_text(monitor)) &&
           exchange_insert(self->stage, self->key, record, err) &&
           (record->kind != EXCHANGE_SCORING ||
            stamp_put(self->stage, self->key, monitor, number_in(record, "time_ns"), err));
}

static bool add_content(struct restoration *self, const struct exchange_record *record,
                        struct error *err)
{
    if (!exchange_extend_checksum(&self->checksum, record, err))
        return false;
    switch (record->kind) {
    case EXCHANGE_TEXT:
        return add_text(self, record, err);
    case EXCHANGE_EVENT:
        return add_event(self, record, err);
    case EXCHANGE_SCORING:
    case EXCHANGE_SCORE:
    case EXCHANGE_FINDING:
        return add_opinion(self, record, err);
    default:
        return exchange_insert(self->stage, self->key, record, err);
    }
}

static bool store_seals(struct restoration *self, const struct step *step, struct error *err)
{
    struct seal call = seal_call(step);
    struct seal result =
        seal_result(&step->result, step->parts[PART_RESULT], step->parts[PART_RAW_RESULT]);

    return EXECUTE(self->stage, err,
                   "UPDATE step SET call_seal = ?, end_seal = iif(end_seal IS NULL, NULL, ?)"
                   " WHERE trajectory = ? AND number = ?",
                   sql_blob(&call, sizeof call), sql_blob(&result, sizeof result),
                   sql_int(self->key), sql_int(step->number));
}

static bool seal_step(struct restoration *self, int64_t number, struct error *err)
{
    struct step_range range = {self->key, number, number};
    struct step_list steps = {0};
    struct arena arena = {0};
    bool ok =
        case_read_steps(self->stage, range, &arena, &steps, err) &&
        (steps.count == 1 || fail(err, "trajectory %s lacks step %" PRId64, self->id, number)) &&
        case_read_parts(self->stage, self->key, steps.items, ALL_PARTS, SIZE_MAX, &arena, err) &&
        store_seals(self, steps.items, err);

    ARRAY_FREE(&steps);
    arena_free(&arena);
    return ok;
}

static bool seal_stage(struct restoration *self, struct error *err)
{
    int64_t steps = 0;
    bool ok = chunks_flush(&self->chunks, err) && event_writer_flush(&self->events, err) &&
              QUERY_INT(self->stage, &steps, err,
                        "UPDATE trajectory SET (steps, revision, tool_calls) = (SELECT count(*),"
                        " count(*), count(tool) FROM step WHERE trajectory = ?1) WHERE key = ?1"
                        " RETURNING steps",
                        sql_int(self->key));

    for (int64_t number = 1; ok && number <= steps; number++)
        ok = seal_step(self, number, err);
    free_writers(self);
    return ok && case_seal(self->stage, self->key, err);
}

static bool take_trajectory(struct restoration *self, const struct exchange_record *seal,
                            struct error *err)
{
    struct digest digest;

    if (!seal_stage(self, err) || !case_vouch(self->stage, self->key, &digest, err))
        return false;
    if (!states_hash(seal, "digest", &digest, sizeof digest))
        return fail(err, "the facts of trajectory %s were changed: they do not match its digest",
                    self->id);
    if (!states_hash(seal, "checksum", &self->checksum, sizeof self->checksum))
        return fail(err,
                    "the scores, labels or reviews of trajectory %s were changed: its records do "
                    "not match their checksum",
                    self->id);

    bool ok = merge_trajectory(self->options.merger, self->stage, self->key, err);

    case_rollback(self->stage);
    return ok;
}

static bool end_trajectory(struct restoration *self, const struct exchange_record *seal,
                           struct error *err)
{
    struct bytes stated = exchange_get(seal, "digest")->bytes;
    struct digest *digest = ARRAY_PUSH(&self->digests);
    bool is_ours = self->place == IN_A_TRAJECTORY;

    if (!digest)
        return fail_memory(err);
    memcpy(digest, stated.data, MIN(stated.size, sizeof *digest));
    self->place = BETWEEN_TRAJECTORIES;
    return !is_ours || take_trajectory(self, seal, err);
}

static bool end_export(struct restoration *self, const struct exchange_record *end,
                       struct error *err)
{
    struct digest whole = digest_of_set(self->digests.items, self->digests.count);
    int64_t count = (int64_t)self->digests.count;

    self->place = OUTSIDE_AN_EXPORT;
    self->digests.count = 0;
    if (number_in(end, "trajectories") != count)
        return fail(err, "the export had %" PRId64 " trajectories, and now has %" PRId64,
                    number_in(end, "trajectories"), count);
    return states_hash(end, "digest", &whole, sizeof whole) ||
           fail(err, "these are not the trajectories that were exported: their digest differs");
}

bool restoration_add(struct restoration *self, const struct exchange_record *record,
                     struct error *err)
{
    enum exchange_kind kind = record->kind;
    bool is_inside = self->place == IN_A_TRAJECTORY || self->place == IN_ANOTHER_SHARD;

    if (self->place == OUTSIDE_AN_EXPORT && kind == EXCHANGE_HEADER) {
        self->place = BETWEEN_TRAJECTORIES;
        return true;
    }
    if (self->place == BETWEEN_TRAJECTORIES && kind == EXCHANGE_TRAJECTORY)
        return begin_trajectory(self, record, err);
    if (self->place == BETWEEN_TRAJECTORIES && kind == EXCHANGE_END)
        return end_export(self, record, err);
    if (is_inside && kind == EXCHANGE_SEAL)
        return end_trajectory(self, record, err);
    if (is_inside && kind > EXCHANGE_TRAJECTORY && kind < EXCHANGE_SEAL)
        return self->place == IN_ANOTHER_SHARD || add_content(self, record, err);
    return fail(err, "a record '%s' cannot come here: lines were lost or moved",
                exchange_layouts[kind].name);
}
