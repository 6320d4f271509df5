#include "core/link/ledger.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/strings.h"
#include "core/link/call.h"
#include "core/link/command.h"
#include "core/model/remark.h"

/* How many calls one source may run ahead of another. */
#define MOST_CALLS_APART 4096

/* How long after its start a call with no known end may still be matched by its command. */
#define LONGEST_DELAY_NS (30 * CLOCK_SLACK_NS)

/* Sources are the declarers, and these. */
#define TRANSCRIPT DECLARER_COUNT
#define TRAFFIC (TRANSCRIPT + 1)

/* One stored call. */
struct entry {
    const char *key;
    const char *call_id;
    const char *paths; /* as declared */
    const char *cwd;   /* this and the next as a transcript told them */
    const char *agent;
    uint64_t gist;
    uint64_t told_target;
    int64_t start_ns;
    int64_t end_ns;
    bool told_by[TRAFFIC + 1];
    bool is_open[DECLARER_COUNT];
    const char *handles[DECLARER_COUNT];
    bool is_declared;
    bool has_declared_end;
    bool has_told_result;
    bool has_heard_result;
    struct step_result result; /* as told */
};

/* A digest of what a call asks for. Harnesses put the server's name before an MCP tool's. */
static uint64_t gist_of(const struct step *step)
{
    const char *tool = step->tool ? step->tool : "";

    if (step->command)
        return command_key(bytes_of(step->command));
    for (const char *mark = strstr(tool, "__"); mark; mark = strstr(tool, "__"))
        tool = mark + strlen("__");
    return command_key(bytes_of(tool)) + command_key(step->parts[PART_INPUT]);
}

/* A digest of a call's command, or of its file's name; or 0. Harnesses tidy the rest. */
static uint64_t target_of(const struct step *step)
{
    if (step->command)
        return command_key(bytes_of(step->command));
    return step->paths ? command_key(bytes_of(path_leaf(step->paths))) : 0;
}

static size_t oldest_in_reach(const struct ledger *ledger)
{
    return ledger->entries.count - MIN(ledger->entries.count, MOST_CALLS_APART);
}

static bool is_near(const struct entry *entry, int64_t time_ns)
{
    int64_t reach_ns = entry->end_ns ? CLOCK_SLACK_NS : LONGEST_DELAY_NS;

    if (!time_ns || !entry->start_ns)
        return true;
    return time_ns >= entry->start_ns - CLOCK_SLACK_NS &&
           time_ns - reach_ns <= MAX(entry->start_ns, entry->end_ns);
}

static bool has_id(const struct entry *entry, const char *id)
{
    return id && (text_equal(entry->call_id, id) || text_equal(entry->handles[DECLARER_HOOK], id));
}

/* The call that another source has told of: by its id, or else the first like it at that time. */
static struct entry *find_same(const struct ledger *ledger, size_t source, const struct step *step,
                               const char *id)
{
    uint64_t gist = gist_of(step);
    uint64_t target = source >= TRANSCRIPT ? target_of(step) : 0;
    struct entry *alike = NULL;

    for (size_t i = oldest_in_reach(ledger); i < ledger->entries.count; i++) {
        struct entry *entry = &ledger->entries.items[i];

        /* A transcript that keeps a call's id and changes what it did tells of another call. */
        if (entry->told_by[source] ||
            (target && entry->told_target && target != entry->told_target))
            continue;
        if (has_id(entry, id))
            return entry;
        if (!alike && !(entry->call_id && step->call_id) && entry->gist == gist &&
            is_near(entry, step->start_ns))
            alike = entry;
    }
    return alike;
}

static struct entry *add_entry(struct ledger *ledger, const char *key, const struct step *step)
{
    struct entry fresh = {
        .key = key ? arena_text(&ledger->arena, key)
                   : arena_printf(&ledger->arena, "declared %zu", ledger->entries.count),
        .call_id = arena_text(&ledger->arena, step->call_id),
        .gist = gist_of(step),
        .start_ns = MAX(step->start_ns, 0),
    };
    struct entry *entry = ledger->arena.failed ? NULL : ARRAY_PUSH(&ledger->entries);

    if (entry)
        *entry = fresh;
    return entry;
}

static struct entry *entry_of(const struct ledger *ledger, const char *key)
{
    const union map_value *found = key ? map_find(&ledger->by_key, key, strlen(key)) : NULL;

    return found ? &ledger->entries.items[found->number - 1] : NULL;
}

static const char *stored_key(const struct ledger *ledger, const char *key)
{
    const struct entry *entry = entry_of(ledger, key);

    return entry ? entry->key : key;
}

/* Puts a better account in the place of a stored one, and keeps what only that one knew. */
static bool replace_call(struct ledger *ledger, struct entry *entry, const char *turn_key,
                         struct step call, struct error *err)
{
    ledger->rewrote |= call.parts[PART_PROMPT].size > 0 || gist_of(&call) != entry->gist;
    if (entry->is_declared) {
        call.flags |= STEP_DECLARED;
        call.start_ns = entry->start_ns;
    }
    call.paths = call.paths ? call.paths : entry->paths;
    call.cwd = call.cwd ? call.cwd : entry->cwd;
    call.agent = call.agent ? call.agent : entry->agent;
    return writer_replace_call(ledger->writer, entry->key, turn_key, &call, err);
}

static bool add_told_call(struct ledger *ledger, size_t source, const char *key,
                          const char *turn_key, struct step call, struct error *err)
{
    struct entry *known = find_same(ledger, source, &call, call.call_id);
    struct entry *entry = known ? known : add_entry(ledger, key, &call);
    union map_value *slot = entry ? map_put(&ledger->by_key, key, strlen(key)) : NULL;

    if (!slot)
        return fail_memory(err);
    slot->number = entry - ledger->entries.items + 1;
    entry->told_by[source] = true;
    if (source == TRANSCRIPT && entry->told_by[TRAFFIC])
        return true;
    entry->told_target = target_of(&call);
    if (source == TRANSCRIPT && ledger->hears_traffic) {
        entry->cwd = arena_text(&ledger->arena, call.cwd);
        entry->agent = arena_text(&ledger->arena, call.agent);
    }
    if (ledger->arena.failed)
        return fail_memory(err);
    call.result = (struct step_result){0};
    call.parts[PART_RESULT] = call.parts[PART_RAW_RESULT] = (struct bytes){0};
    return known ? replace_call(ledger, entry, turn_key, call, err)
                 : writer_add_step(ledger->writer, key, turn_key, &call, err);
}

/* A message has no id, so it is left out if the other source is ahead with the same text. */
static bool add_told_message(struct ledger *ledger, size_t source, const char *key,
                             const char *turn_key, const struct step *message, struct error *err)
{
    uint64_t digest = command_key(message->parts[PART_TEXT]);
    union map_value *lead = map_put(&ledger->messages, &digest, sizeof digest);

    if (!lead)
        return fail_memory(err);

    bool is_stored = source == TRAFFIC ? lead->number++ < 0 : lead->number-- > 0;

    return is_stored || writer_add_step(ledger->writer, key, turn_key, message, err);
}

/* The traffic's text replaces a transcript's, whose exit code and time are the better ones. */
static bool add_told_result(struct ledger *ledger, size_t source, const char *key,
                            const struct step_result *result, struct bytes text, struct bytes raw,
                            struct error *err)
{
    struct entry *entry = entry_of(ledger, key);

    if (!entry)
        return writer_add_result(ledger->writer, key, result, text, raw, err);
    if (entry->has_heard_result || (entry->has_told_result && source == TRANSCRIPT))
        return true;
    if ((entry->has_declared_end || entry->has_told_result) &&
        !writer_drop_result(ledger->writer, entry->key, err))
        return false;
    if (!entry->has_told_result)
        entry->result = *result;
    if (entry->has_declared_end)
        entry->result.end_ns = entry->end_ns;
    entry->has_told_result = true;
    entry->has_heard_result = source == TRAFFIC;
    entry->end_ns = MAX(entry->result.end_ns, 0);
    return writer_add_result(ledger->writer, entry->key, &entry->result, text, raw, err);
}

static bool add_told_step(struct ledger *ledger, size_t source, const char *key,
                          const char *turn_key, const struct step *step, struct error *err)
{
    ledger->has_steps = true;
    turn_key = stored_key(ledger, turn_key);
    if ((step->flags & STEP_UNRECORDED) || (!step->tool && !ledger->hears_traffic))
        return writer_add_step(ledger->writer, key, turn_key, step, err);
    if (!step->tool)
        return add_told_message(ledger, source, key, turn_key, step, err);
    if (!map_find(&ledger->by_key, key, strlen(key)) &&
        !add_told_call(ledger, source, key, turn_key, *step, err))
        return false;
    if (step->result.status == STEP_NO_RESULT && !step->parts[PART_RESULT].data)
        return true;
    return add_told_result(ledger, source, key, &step->result, step->parts[PART_RESULT],
                           step->parts[PART_RAW_RESULT], err);
}

bool ledger_add_step(struct ledger *ledger, const char *key, const char *turn_key,
                     const struct step *step, struct error *err)
{
    return add_told_step(ledger, TRANSCRIPT, key, turn_key, step, err);
}

bool ledger_add_result(struct ledger *ledger, const char *key, const struct step_result *result,
                       struct bytes text, struct bytes raw, struct error *err)
{
    return add_told_result(ledger, TRANSCRIPT, key, result, text, raw, err);
}

bool ledger_add_heard_step(struct ledger *ledger, const char *key, const char *turn_key,
                           const struct step *step, struct error *err)
{
    return add_told_step(ledger, TRAFFIC, key, turn_key, step, err);
}

bool ledger_add_heard_result(struct ledger *ledger, const char *key,
                             const struct step_result *result, struct bytes text, struct bytes raw,
                             struct error *err)
{
    return add_told_result(ledger, TRAFFIC, key, result, text, raw, err);
}

static bool compare_entry(struct ledger *ledger, const struct entry *entry,
                          struct comparison *comparison, struct error *err)
{
    struct remark remark = {.topic = TRAFFIC_TOPIC, .attention = true};
    bool is_due = comparison->is_transcript_final || entry->has_heard_result;

    if (entry->told_by[TRAFFIC] == entry->told_by[TRANSCRIPT]) {
        comparison->shared += entry->told_by[TRAFFIC];
        return true;
    }
    if (entry->told_by[TRAFFIC] && comparison->is_transcript_whole && is_due) {
        comparison->omitted++;
        remark.value = TRAFFIC_OMITTED;
        remark.text = "the model made this call, and the transcript leaves it out";
    } else if (entry->told_by[TRANSCRIPT] && comparison->is_traffic_whole) {
        comparison->invented++;
        remark.value = TRAFFIC_INVENTED;
        remark.text = "the transcript has this call, and the model never made it";
    } else {
        comparison->undecided++;
        return true;
    }
    ledger->rewrote = true;
    return writer_add_remark(ledger->writer, entry->key, &remark, err);
}

bool ledger_compare(struct ledger *ledger, struct comparison *comparison, struct error *err)
{
    for (size_t i = 0; i < ledger->entries.count; i++) {
        if (!compare_entry(ledger, &ledger->entries.items[i], comparison, err))
            return false;
    }
    return true;
}

static bool declare_start(struct ledger *ledger, const struct declaration *declaration,
                          int64_t time_ns, struct error *err)
{
    enum declarer declarer = declaration->declarer;
    struct step step = declaration->step;
    const char *id = declarer == DECLARER_HOOK ? declaration->handle : step.call_id;

    step.flags |= STEP_DECLARED;
    step.start_ns = time_ns;

    struct entry *known = find_same(ledger, declarer, &step, id);
    struct entry *entry = known ? known : add_entry(ledger, NULL, &step);
    if (!entry)
        return fail_memory(err);
    ledger->has_steps = entry->told_by[declarer] = entry->is_open[declarer] = true;
    entry->handles[declarer] = arena_text(&ledger->arena, declaration->handle);
    if (entry->is_declared)
        return !ledger->arena.failed || fail_memory(err);

    /* A transcript's end is kept if it came first, and the start must not pass it. */
    if (!entry->end_ns || time_ns < entry->end_ns)
        entry->start_ns = time_ns;
    entry->is_declared = true;
    entry->paths = arena_text(&ledger->arena, step.paths);
    if (ledger->arena.failed)
        return fail_memory(err);
    step.start_ns = entry->start_ns;
    step.call_id = id;
    return known ? writer_mark_declared(ledger->writer, entry->key, &step, err)
                 : writer_add_step(ledger->writer, entry->key, NULL, &step, err);
}

/* The open call with that handle; or the first one like it; or, given neither, the last. */
static struct entry *find_open(const struct ledger *ledger, const struct declaration *end)
{
    uint64_t gist = gist_of(&end->step);
    struct entry *last = NULL;

    for (size_t i = oldest_in_reach(ledger); i < ledger->entries.count; i++) {
        struct entry *entry = &ledger->entries.items[i];

        if (!entry->is_open[end->declarer] ||
            !text_equal(entry->handles[end->declarer], end->handle))
            continue;
        if (end->handle || !end->step.tool)
            last = entry;
        else if (entry->gist == gist)
            return entry;
    }
    return last;
}

bool ledger_declare(struct ledger *ledger, const struct declaration *declaration, int64_t time_ns,
                    struct error *err)
{
    if (!declaration->ends)
        return declare_start(ledger, declaration, time_ns, err);

    const struct step *step = &declaration->step;
    struct entry *entry = find_open(ledger, declaration);
    struct step_result result = step->result;

    if (!entry)
        return true;
    entry->is_open[declaration->declarer] = false;
    if (entry->has_declared_end || entry->has_told_result)
        return true;
    entry->has_declared_end = true;
    entry->end_ns = result.end_ns = MAX(time_ns, entry->start_ns + 1);
    return writer_add_result(ledger->writer, entry->key, &result, step->parts[PART_RESULT],
                             step->parts[PART_RAW_RESULT], err);
}

void ledger_free(struct ledger *ledger)
{
    ARRAY_FREE(&ledger->entries);
    map_free(&ledger->by_key, NULL);
    map_free(&ledger->messages, NULL);
    arena_free(&ledger->arena);
}
