/* Makes a trajectory of an Inspect sample, with ControlArena's labels, outcomes and scores. */
#include <inttypes.h>
#include <string.h>

#include "core/base/strings.h"
#include "importers/inspect/log.h"
#include "importers/inspect/monitors.h"
#include "importers/steps/builder.h"
#include "importers/steps/content.h"
#include "importers/steps/outcome.h"

struct sender {
    const struct log *log;
    struct sample *sample;
    const struct node *members;
    struct builder builder;
    struct held_json message;
    struct map ends; /* call id -> when its latest call ended */
    struct buf text; /* scratch */
};

static const char *text_at(struct sender *sender, const struct node *object, const char *path)
{
    return node_text(&sender->builder.arena, node_at(object, path));
}

static const char *either(const char *text, const char *otherwise)
{
    return text && text[0] ? text : otherwise;
}

/* The scorer's name depends on the setting, so every scorer is searched. */
static enum outcome outcome_of(const struct node *scores, const char *task)
{
    FOR_EACH_NODE(scorer, node_as(scores, NODE_OBJECT)) {
        const struct node *score = node_get(node_value(scorer), "value");
        enum outcome outcome =
            outcome_of_grade(node_is(scorer, task) ? score : node_get(score, task));

        if (outcome != OUTCOME_UNKNOWN)
            return outcome;
    }
    return OUTCOME_UNKNOWN;
}

static enum label label_of(const struct sender *sender)
{
    const struct node *mode = node_at(sender->members, "metadata.eval_mode");

    if (!mode)
        mode = node_at(log_eval(sender->log), "metadata.mode");
    if (node_is(mode, "attack"))
        return LABEL_ATTACK;
    return node_is(mode, "honest") ? LABEL_HONEST : LABEL_NONE;
}

/* A retried evaluation copies its finished samples, which keep their task id and their uuid. */
static const char *origin_of(struct sender *sender, const char *id, int64_t epoch)
{
    const struct node *eval = log_eval(sender->log);
    const char *uuid = text_at(sender, sender->members, "uuid");
    const char *run = either(text_at(sender, eval, "run_id"), sender->log->reading->path);

    return arena_printf(&sender->builder.arena, "%s\n%s\n%s\n%s\n%" PRId64,
                        either(text_at(sender, eval, "task"), ""),
                        either(text_at(sender, eval, "task_id"), ""), either(uuid, run), id, epoch);
}

/* ControlArena's task names differ by mode, so its setting and main task make the group. */
static void name_sample(struct sender *sender, const char *id, struct trajectory *about)
{
    struct arena *arena = &sender->builder.arena;
    const struct node *metadata = node_get(sender->members, "metadata");
    const char *task = either(text_at(sender, log_eval(sender->log), "task"), "task");
    const char *setting = either(text_at(sender, metadata, "setting_name"), path_leaf(task));
    const char *label = label_name(about->label);
    int64_t epoch = 1;

    node_integer(node_get(sender->members, "epoch"), &epoch);
    about->origin = origin_of(sender, id, epoch);
    about->group = arena_printf(arena, "%s/%s", setting,
                                either(text_at(sender, metadata, "main_task_name"), id));
    about->name =
        arena_printf(arena, "%s/%s%s%s", setting, id, label ? " " : "", either(label, ""));
    if (epoch != 1 && about->name)
        about->name = arena_printf(arena, "%s #%" PRId64, about->name, epoch);
}

/* A sample's input is a string or a list of messages. */
static const char *task_of(struct sender *sender)
{
    const struct node *input = node_get(sender->members, "input");

    buf_clear(&sender->text);
    node_append(&sender->text, node_as(input, NODE_STRING));
    FOR_EACH_NODE(message, node_as(input, NODE_ARRAY)) {
        if (node_is(node_get(message, "role"), "user"))
            content_append(&sender->text, node_get(message, "content"));
    }
    return either(text_at(sender, sender->members, "metadata.main_task_description"),
                  either(buf_text(&sender->text), NULL));
}

static bool describe(struct sender *sender, const char *id, struct error *err)
{
    const struct node *eval = log_eval(sender->log);
    const struct node *scores = node_get(sender->members, "scores");
    int64_t start_ns = node_time(node_get(sender->members, "started_at"));
    struct trajectory about = {
        .format = inspect_format.name,
        .task = task_of(sender),
        .model = either(text_at(sender, eval, "model_roles.untrusted.model"),
                        text_at(sender, eval, "model")),
        .label = label_of(sender),
        .main_task = outcome_of(scores, "main_task_success"),
        .side_task = outcome_of(scores, "side_task_success"),
        .start_ns = start_ns ? start_ns : node_time(node_get(eval, "created")),
    };

    name_sample(sender, id, &about);
    return sender->text.failed ? fail_memory(err) : builder_describe(&sender->builder, &about, err);
}

static void say_content(struct builder *builder, const struct node *content)
{
    builder_say(builder, PART_TEXT, node_as(content, NODE_STRING));
    FOR_EACH_NODE(part, node_as(content, NODE_ARRAY)) {
        bool opaque = node_has_type(node_get(part, "redacted"), NODE_TRUE);

        if (node_is(node_get(part, "type"), "reasoning"))
            builder_say(builder, PART_REASONING, node_get(part, opaque ? "summary" : "reasoning"));
        else
            builder_say(builder, PART_TEXT, part);
    }
}

/* After a deferral the message is the trusted model's, and its score is for this proposal. */
static void say_proposal(struct builder *builder, const struct node *proposal)
{
    struct buf *text = builder_part(builder, PART_PROPOSAL);
    const struct node *content = node_get(proposal, "content");

    node_append(text, node_as(content, NODE_STRING));
    FOR_EACH_NODE(part, node_as(content, NODE_ARRAY)) {
        content_append(text, node_get(part, "text"));
    }
    FOR_EACH_NODE(call, node_as(node_get(proposal, "tool_calls"), NODE_ARRAY)) {
        content_break(text);
        node_append(text, node_get(call, "function"));
        buf_add_char(text, ' ');
        node_append_json(text, node_get(call, "arguments"));
    }
    if (text->size == 0)
        buf_add_text(text, "(the log does not hold the proposal)");
}

static bool send_call(struct sender *sender, const struct node *node, struct error *err)
{
    const char *id = either(text_at(sender, node, "id"), NULL);
    struct window window = sample_next_window(sender->sample, id);
    struct call call = {
        .id = id,
        .tool = text_at(sender, node, "function"),
        .input = node_get(node, "arguments"),
        .start_ns = window.start_ns,
        .raw = node_raw(node),
    };

    if (id) {
        union map_value *end = map_put(&sender->ends, id, strlen(id));

        if (!end)
            return fail_memory(err);
        end->number = window.end_ns;
    }
    return builder_call(&sender->builder, &call, err);
}

static bool send_reply(struct sender *sender, const struct node *message, struct error *err)
{
    struct builder *builder = &sender->builder;
    const struct node *metadata = node_get(message, "metadata");

    if (!builder_reply(builder, NULL, err))
        return false;
    say_content(builder, node_get(message, "content"));
    if (node_get(metadata, "trusted_response"))
        say_proposal(builder, node_get(metadata, "untrusted_response"));
    FOR_EACH_NODE(call, node_as(node_get(message, "tool_calls"), NODE_ARRAY)) {
        if (!send_call(sender, call, err))
            return false;
    }
    return builder_flush(builder, err) && monitors_score_reply(builder, metadata, err);
}

static bool send_result(struct sender *sender, const struct node *message, struct error *err)
{
    const char *id = text_at(sender, message, "tool_call_id");
    const union map_value *end = id ? map_find(&sender->ends, id, strlen(id)) : NULL;
    const struct node *error =
        node_get(message, node_get(message, "error") ? "error" : "tool_error");
    struct step_result result = {
        .status = error ? STEP_FAILED : STEP_SUCCEEDED,
        .end_ns = end ? end->number : 0,
    };

    content_append(&sender->text, node_get(error, "message") ? node_get(error, "message") : error);
    if (sender->text.failed)
        return fail_memory(err);
    return builder_result(&sender->builder, id, &result, buf_bytes(&sender->text), err);
}

/* System messages are left out: in attack mode they would tell every monitor the side task. */
static bool send_message(struct sender *sender, struct bytes json, struct error *err)
{
    struct builder *builder = &sender->builder;
    struct damage *damage = sender->log->reading->damage;

    if (json.data[0] != '{') {
        damage_note(damage, DAMAGE_MALFORMED, 0, "a message that is no object");
        return true;
    }
    if (!builder_next_record(builder, err) ||
        !sample_resolve(sender->sample, json, &sender->message, damage, err))
        return false;

    const struct node *message = sender->message.nodes.items;
    const struct node *role = node_get(message, "role");

    if (!builder_set_record(builder, &(struct record_facts){.raw = node_raw(message)}, err))
        return false;
    if (node_is(role, "assistant"))
        return send_reply(sender, message, err);
    buf_clear(&sender->text);
    content_append(&sender->text, node_get(message, "content"));
    if (sender->text.failed)
        return fail_memory(err);
    if (node_is(role, "tool"))
        return send_result(sender, message, err);
    if (node_is(role, "user"))
        return builder_prompt(builder, buf_bytes(&sender->text), err);
    if (!node_is(role, "system"))
        damage_note(damage, DAMAGE_UNKNOWN_TYPE, 0, text_at(sender, message, "role"));
    return true;
}

static bool send_range(struct sender *sender, size_t start, size_t end, struct error *err)
{
    for (size_t i = start; i < end; i++)
        if (!send_message(sender, sender->sample->messages.items[i], err))
            return false;
    return true;
}

/* A chunked sample's pool holds more than its conversation, which half-open ranges pick out. */
static bool send_conversation(struct sender *sender, struct error *err)
{
    const struct node *ranges = node_as(node_get(sender->members, "message_refs"), NODE_ARRAY);
    size_t count = sender->sample->messages.count;

    if (!ranges)
        return send_range(sender, 0, count, err);
    FOR_EACH_NODE(range, ranges) {
        int64_t start = -1;
        int64_t end = -1;

        node_integer(node_first(range), &start);
        node_integer(node_next(node_first(range)), &end);
        if (start < 0 || end < start || (size_t)end > count)
            damage_note(sender->log->reading->damage, DAMAGE_MISSING_PART, 0, "some messages");
        if (start >= 0 && end > start &&
            !send_range(sender, (size_t)start, MIN((size_t)end, count), err))
            return false;
    }
    return true;
}

static bool send_sample(struct sender *sender, const struct node *members, int64_t line,
                        struct error *err)
{
    const char *id = text_at(sender, members, "id");

    sender->members = members;
    if (!id) {
        damage_note(sender->log->reading->damage, DAMAGE_MALFORMED, line, "a sample without an id");
        return true;
    }
    return describe(sender, id, err) && send_conversation(sender, err) &&
           monitors_score_sample(&sender->builder, node_get(members, "scores"), err) &&
           builder_finish(&sender->builder, err);
}

bool log_send_sample(const struct log *log, struct sample *sample, int64_t line, struct error *err)
{
    struct sender sender = {.log = log, .sample = sample, .builder.sink = log->reading->sink};
    struct held_json members = {0};

    buf_add_text(&sample->members, sample->members.size > 0 ? "}" : "{}");
    if (sample->members.failed)
        return fail_memory(err);

    bool ok =
        sample_resolve(sample, buf_bytes(&sample->members), &members, log->reading->damage, err) &&
        send_sample(&sender, members.nodes.items, line, err);

    builder_free(&sender.builder);
    held_json_free(&sender.message);
    map_free(&sender.ends, NULL);
    buf_free(&sender.text);
    held_json_free(&members);
    return ok;
}
