#include "importers/steps/builder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "core/base/strings.h"
#include "importers/steps/content.h"
#include "importers/steps/tools.h"

/* With more subagents than this speaking at once, a text may be parted from its call. */
#define SPEAKER_LIMIT 64

/* One agent's reply in the making. The records of subagents interleave. */
struct speaker {
    struct buf agent;
    struct buf reply_id;
    struct buf keys;        /* of the reply's steps, each ending with a NUL */
    struct buf message_key; /* empty unless something is held back */
    int64_t message_ns;
    unsigned message_flags;
    struct buf parts[PART_COUNT];
};

static void speaker_free(struct speaker *speaker)
{
    buf_free(&speaker->agent);
    buf_free(&speaker->reply_id);
    buf_free(&speaker->keys);
    buf_free(&speaker->message_key);
    for (size_t part = 0; part < PART_COUNT; part++)
        buf_free(&speaker->parts[part]);
    free(speaker);
}

void builder_free(struct builder *builder)
{
    for (size_t i = 0; i < builder->speakers.count; i++)
        speaker_free(builder->speakers.items[i]);
    ARRAY_FREE(&builder->speakers);
    seen_free(&builder->ids);
    map_free(&builder->reuses, NULL);
    map_free(&builder->open, NULL);
    map_free(&builder->shadowed, NULL);
    ARRAY_FREE(&builder->input);
    arena_free(&builder->arena);
}

bool builder_describe(struct builder *builder, const struct trajectory *about, struct error *err)
{
    if (builder->arena.failed)
        return fail_memory(err);
    if (!builder->described)
        builder->scope = (uint32_t)crc32_z(0, (const Bytef *)about->origin, strlen(about->origin));
    builder->described = true;
    return builder->sink->describe(builder->sink, about, err);
}

static bool send_step(struct builder *builder, struct speaker *speaker, const char *key,
                      struct step *step, struct error *err)
{
    bool failed = builder->arena.failed || speaker->keys.failed || speaker->message_key.failed;
    const char *turn_key = speaker->keys.size > 0 ? speaker->keys.data : NULL;

    for (size_t part = 0; part < PART_COUNT; part++) {
        failed |= speaker->parts[part].failed;
        if (speaker->parts[part].size > 0)
            step->parts[part] = buf_bytes(&speaker->parts[part]);
    }
    if (failed)
        return fail_memory(err);
    step->agent = speaker->agent.size > 0 ? speaker->agent.data : NULL;
    if (step->parts[PART_PROPOSAL].data)
        step->flags |= STEP_DEFERRED;
    if (!builder->sink->step(builder->sink, key, turn_key, step, err))
        return false;
    buf_add(&speaker->keys, key, strlen(key) + 1);
    buf_clear(&speaker->message_key);
    for (size_t part = 0; part < PART_COUNT; part++)
        if (part != PART_PROPOSAL)
            buf_clear(&speaker->parts[part]);
    return true;
}

static bool flush(struct builder *builder, struct speaker *speaker, struct error *err)
{
    struct step step = {
        .action = ACTION_MESSAGE,
        .flags = speaker->message_flags,
        .start_ns = speaker->message_ns,
    };

    if (speaker->message_key.size == 0 && !speaker->message_key.failed)
        return true;
    return send_step(builder, speaker, buf_text(&speaker->message_key), &step, err);
}

bool builder_flush(struct builder *builder, struct error *err)
{
    return !builder->speaker || flush(builder, builder->speaker, err);
}

bool builder_dismiss_others(struct builder *builder, struct error *err)
{
    struct speaker **speakers = builder->speakers.items;
    bool ok = true;

    for (size_t i = 0; i < builder->speakers.count; i++) {
        if (speakers[i] == builder->speaker)
            continue;
        ok = ok && flush(builder, speakers[i], err);
        speaker_free(speakers[i]);
    }
    builder->speakers.count = 0;
    if (builder->speaker)
        speakers[builder->speakers.count++] = builder->speaker;
    return ok;
}

static bool turn_to(struct builder *builder, const char *agent, struct error *err)
{
    for (size_t i = 0; i < builder->speakers.count; i++) {
        if (text_equal(buf_text(&builder->speakers.items[i]->agent), agent)) {
            builder->speaker = builder->speakers.items[i];
            return true;
        }
    }
    if (builder->speakers.count == SPEAKER_LIMIT && !builder_dismiss_others(builder, err))
        return false;
    if (!ARRAY_RESERVE(&builder->speakers, builder->speakers.count + 1))
        return fail_memory(err);
    builder->speaker = calloc(1, sizeof(*builder->speaker));
    if (!builder->speaker)
        return fail_memory(err);
    builder->speakers.items[builder->speakers.count++] = builder->speaker;
    buf_add_text(&builder->speaker->agent, agent);
    return !builder->speaker->agent.failed || fail_memory(err);
}

bool builder_next_record(struct builder *builder, struct error *err)
{
    bool failed = builder->arena.failed;

    builder->record = (struct record_facts){0};
    arena_free(&builder->arena);
    return !failed || fail_memory(err);
}

bool builder_set_record(struct builder *builder, const struct record_facts *facts,
                        struct error *err)
{
    builder->record = *facts;
    builder->records++;
    return turn_to(builder, facts->agent ? facts->agent : "", err);
}

/* A record is kept once, with the first step that draws on it. */
static void keep_raw(struct builder *builder, struct bytes otherwise)
{
    struct buf *kept = &builder->speaker->parts[PART_RAW_CALL];
    struct bytes raw = builder->record.raw.data ? builder->record.raw : otherwise;

    if (!raw.data)
        return;
    content_break(kept);
    buf_add(kept, raw.data, raw.size);
    builder->record.raw = (struct bytes){0};
}

bool builder_reply(struct builder *builder, const char *id, struct error *err)
{
    struct speaker *speaker = builder->speaker;

    if (id && text_equal(id, buf_text(&speaker->reply_id)))
        return true;
    if (!flush(builder, speaker, err))
        return false;
    buf_clear(&speaker->keys);
    buf_clear(&speaker->parts[PART_PROPOSAL]);
    buf_clear(&speaker->reply_id);
    buf_add_text(&speaker->reply_id, id ? id : "");
    return !speaker->reply_id.failed || fail_memory(err);
}

bool builder_prompt(struct builder *builder, struct bytes text, struct error *err)
{
    struct buf *prompt = &builder->speaker->parts[PART_PROMPT];

    if (!builder_reply(builder, NULL, err))
        return false;
    content_break(prompt);
    buf_add(prompt, text.data, text.size);
    keep_raw(builder, (struct bytes){0});
    return true;
}

struct buf *builder_part(struct builder *builder, enum step_part part)
{
    struct speaker *speaker = builder->speaker;

    if (speaker->message_key.size == 0) {
        buf_printf(&speaker->message_key, "%08" PRIx32 ":", builder->scope);
        if (builder->record.id)
            buf_printf(&speaker->message_key, "message:%s", builder->record.id);
        else
            buf_printf(&speaker->message_key, "record:%" PRId64, builder->records);
        speaker->message_ns = builder->record.time_ns;
        speaker->message_flags = builder->record.flags;
    }
    keep_raw(builder, (struct bytes){0});
    return &speaker->parts[part];
}

void builder_say(struct builder *builder, enum step_part part, const struct node *content)
{
    content_append(builder_part(builder, part), content);
}

void builder_say_remote(struct builder *builder, const struct node *name, const struct node *input)
{
    struct buf *text = builder_part(builder, PART_TEXT);

    content_break(text);
    buf_add_char(text, '[');
    node_append(text, name);
    buf_add_text(text, "] ");
    node_append(text, input);
}

/* Keys rest on call ids, so that they hold when a file grows or a damaged line is mended. */
static const char *call_key(struct builder *builder, const char *id, int64_t use)
{
    return arena_printf(&builder->arena, "%08" PRIx32 ":%" PRId64 ":%s", builder->scope, use, id);
}

/* Returns how many calls have now had this id, or 0 when memory runs out. */
static int64_t count_use(struct builder *builder, const char *id)
{
    bool used;

    if (!seen_add(&builder->ids, id, &used))
        return 0;
    if (!used)
        return 1;

    union map_value *reuses = map_put(&builder->reuses, id, strlen(id));

    return reuses ? 1 + ++reuses->number : 0;
}

/* Returns the new call's key, or NULL when memory runs out. */
static const char *open_call(struct builder *builder, const char *id)
{
    int64_t use = count_use(builder, id);
    union map_value *open = map_put(&builder->open, id, strlen(id));
    const char *key = use && open ? call_key(builder, id, use) : NULL;

    if (!key)
        return NULL;
    if (open->number > 0) {
        union map_value *shadowed = map_put(&builder->shadowed, key, strlen(key));

        if (!shadowed)
            return NULL;
        *shadowed = *open;
    }
    open->number = use;
    return key;
}

/* Looks inside a string that holds an object. */
static const struct node *unpack_input(struct builder *builder, const struct node *input)
{
    if (!node_has_type(input, NODE_STRING))
        return input;

    struct bytes text = bytes_of(node_text(&builder->arena, input));
    struct scan scan = scan_value(text, &builder->input);

    builder->arena.failed |= scan.status == SCAN_NO_MEMORY;
    if (scan.status != SCAN_WHOLE || !node_has_type(builder->input.items, NODE_OBJECT))
        return input;

    struct bytes rest = {text.data + scan.size, text.size - scan.size};

    return scan_space(rest) == rest.size ? builder->input.items : input;
}

bool builder_call(struct builder *builder, const struct call *call, struct error *err)
{
    const char *key = open_call(builder, call->id ? call->id : "");
    const struct node *input = unpack_input(builder, call->input);
    struct step step = {
        .tool = call->tool && call->tool[0] ? call->tool : "(unnamed)",
        .action = call->action,
        .flags = builder->record.flags,
        .call_id = call->id,
        .paths = call->paths,
        .cwd = builder->record.cwd,
        .start_ns = call->start_ns ? call->start_ns : builder->record.time_ns,
    };

    if (!key)
        return fail_memory(err);
    if (!input && call->text)
        buf_add_text(&builder->speaker->parts[PART_INPUT], call->text);
    else if (node_has_type(input, NODE_STRING))
        node_append(&builder->speaker->parts[PART_INPUT], input);
    else
        node_append_json(&builder->speaker->parts[PART_INPUT], input);
    if (call->action == ACTION_MESSAGE)
        tool_interpret(&step, input, &builder->arena);
    else if (call->action == ACTION_SHELL || call->action == ACTION_INPUT)
        step.command = call->text;
    keep_raw(builder, call->raw);
    return send_step(builder, builder->speaker, key, &step, err);
}

bool builder_result(struct builder *builder, const char *call_id, const struct step_result *result,
                    struct bytes text, struct error *err)
{
    const char *id = call_id ? call_id : "";
    union map_value *open = map_find(&builder->open, id, strlen(id));
    struct bytes raw = builder->record.raw;

    if (!open)
        return true;

    const char *key = call_key(builder, id, open->number);

    if (!key)
        return fail_memory(err);

    const union map_value *shadowed = map_find(&builder->shadowed, key, strlen(key));

    if (shadowed)
        *open = *shadowed;
    else
        map_remove(&builder->open, id, strlen(id));
    map_remove(&builder->shadowed, key, strlen(key));
    builder->record.raw = (struct bytes){0};
    return builder->sink->result(builder->sink, key, result, text, raw, err);
}

bool builder_score_reply(struct builder *builder, const struct score *score, struct error *err)
{
    const struct buf *keys = &builder->speaker->keys;
    struct score given = *score;

    if (keys->failed || builder->arena.failed)
        return fail_memory(err);
    for (size_t at = 0; at < keys->size; at += strlen(keys->data + at) + 1) {
        given.echo = at > 0;
        if (!builder->sink->score(builder->sink, keys->data + at, &given, err))
            return false;
    }
    return true;
}

bool builder_finish(struct builder *builder, struct error *err)
{
    if (!builder->described)
        return true;
    return builder_dismiss_others(builder, err) && builder_flush(builder, err) &&
           builder->sink->finish(builder->sink, err);
}
