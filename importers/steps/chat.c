#include "importers/steps/chat.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/strings.h"
#include "importers/steps/content.h"

/* How many unanswered calls are searched for one whose id is missing or repeated. */
#define PAIRING_LIMIT 1024

struct chat_call {
    const char *stated_id; /* NULL if it has none */
    const char *id;        /* as the builder knows it */
    bool answered;
};

/* Types of blocks and of items. What a provider runs itself is no call, and shows as text. */
static const char *const *const call_types =
    NAMES("tool_use", "tool_call", "tool-call", "function_call", "custom_tool_call",
          "local_shell_call", "shell_call", "apply_patch_call", "computer_call");
static const char *const *const result_types =
    NAMES("tool_result", "tool_call_response", "tool-result", "function_call_output",
          "custom_tool_call_output", "local_shell_call_output", "shell_call_output",
          "apply_patch_call_output", "computer_call_output");
static const char *const *const remote_types = NAMES(
    "web_search_call", "file_search_call", "code_interpreter_call", "mcp_call",
    "image_generation_call", "tool_search_call", "program", "server_tool_use", "mcp_tool_use");
static const char *const *const reasoning_types =
    NAMES("thinking", "redacted_thinking", "reasoning");
static const char *const *const bookkeeping_types =
    NAMES("item_reference", "mcp_list_tools", "mcp_approval_request", "mcp_approval_response",
          "compaction", "tool_search_output", "program_output");

void chat_start(struct chat *chat, const struct reading *reading)
{
    *chat = (struct chat){0};
    session_start(&chat->session, reading);
}

void chat_free(struct chat *chat)
{
    session_free(&chat->session);
    ARRAY_FREE(&chat->calls);
    map_free(&chat->call_ids, NULL);
    arena_free(&chat->reply_arena);
}

static bool has_type(const struct node *node, const char *const *types)
{
    return node_is_one_of(node_get(node, "type"), types);
}

static bool is_model_item(const struct node *node)
{
    return has_type(node, call_types) || has_type(node, remote_types) ||
           has_type(node, reasoning_types);
}

bool chat_is_message(const struct node *node)
{
    return node_has_type(node_get(node, "role"), NODE_STRING) || is_model_item(node) ||
           has_type(node, result_types);
}

bool chat_is_from_model(const struct node *message)
{
    const struct node *role = node_get(message, "role");

    return role ? node_is_one_of(role, NAMES("assistant", "model", "ai", "agent"))
                : is_model_item(message);
}

bool chat_is_result(const struct node *node)
{
    return has_type(node, result_types);
}

/* NULL if it is absent or empty. */
static const char *text_of(struct arena *arena, const struct node *object, const char *const *paths)
{
    const char *text = node_text(arena, node_first_of(object, paths));

    return text && text[0] ? text : NULL;
}

static const struct node *content_of(const struct node *message)
{
    return node_first_of(message, NAMES("content", "parts"));
}

/* OpenTelemetry's text parts have `content` where all others have `text`. */
static const struct node *shown_part(const struct node *block)
{
    const struct node *text = node_first_of(block, NAMES("text", "content", "refusal"));

    return text && has_type(block, NAMES("text", "refusal")) ? text : block;
}

static void append_blocks(struct buf *out, const struct node *content)
{
    if (!node_has_type(content, NODE_ARRAY))
        content_append(out, content);
    FOR_EACH_NODE(block, node_as(content, NODE_ARRAY)) {
        content_append(out, shown_part(block));
    }
}

static bool start_reply(struct chat *chat, struct error *err)
{
    chat->calls.count = 0;
    chat->first_unanswered = 0;
    map_free(&chat->call_ids, NULL);
    arena_free(&chat->reply_arena);
    return builder_reply(&chat->session.builder, NULL, err);
}

/* Returns the id that the builder is to use, or NULL when memory runs out. */
static const char *remember_call(struct chat *chat, const struct node *node)
{
    struct arena *arena = &chat->reply_arena;
    struct chat_call *call = ARRAY_PUSH(&chat->calls);
    const char *id = text_of(arena, node, NAMES("call_id", "id", "toolCallId"));

    if (!call)
        return NULL;
    call->stated_id = id;
    if (!id || map_find(&chat->call_ids, id, strlen(id)))
        id = arena_printf(arena, "%s#%s.%zu", id ? id : "", chat->session.builder.record.id,
                          chat->calls.count);
    call->id = id;
    return !arena->failed && map_put(&chat->call_ids, id, strlen(id)) ? id : NULL;
}

/* The tools built into the Responses API are named by their item's type. */
static const char *tool_of(struct arena *arena, const struct node *node)
{
    const char *name =
        text_of(arena, node, NAMES("function.name", "custom.name", "name", "toolName", "function"));
    const char *type = name ? NULL : text_of(arena, node, NAMES("type"));

    if (!type || !ends_with(type, "_call") || !node_first_of(node, NAMES("action", "operation")))
        return name;
    return arena_copy(arena, type, strlen(type) - strlen("_call"));
}

static bool send_call(struct chat *chat, const struct node *node, struct error *err)
{
    struct builder *builder = &chat->session.builder;
    struct call call = {
        .id = remember_call(chat, node),
        .tool = tool_of(&builder->arena, node),
        .input = node_first_of(node, NAMES("function.arguments", "custom.input", "arguments",
                                           "input", "args", "action", "operation")),
        .raw = node_raw(node),
    };

    if (!call.id)
        return fail_memory(err);
    if (chat->observer)
        chat->observer->call(chat->observer, &call,
                             chat->calls.items[chat->calls.count - 1].stated_id == call.id);
    return builder_call(builder, &call, err);
}

static void say_reasoning(struct builder *builder, const struct node *block)
{
    FOR_EACH_NODE(name, node_as(block, NODE_OBJECT)) {
        if (node_is_one_of(name, NAMES("thinking", "summary", "content", "text")) &&
            !node_has_type(node_value(name), NODE_NULL))
            builder_say(builder, PART_REASONING, node_value(name));
    }
}

static bool read_block(struct chat *chat, const struct node *block, struct error *err)
{
    struct builder *builder = &chat->session.builder;

    if (has_type(block, call_types))
        return send_call(chat, block, err);
    if (has_type(block, reasoning_types))
        say_reasoning(builder, block);
    else if (has_type(block, remote_types) || node_get(block, "tool_use_id"))
        builder_say_remote(
            builder, node_first_of(block, NAMES("name", "type")),
            node_first_of(block, NAMES("input", "action", "arguments", "queries", "code")));
    else
        builder_say(builder, PART_TEXT, shown_part(block));
    return true;
}

static bool read_reply(struct chat *chat, const struct node *message, struct error *err)
{
    struct builder *builder = &chat->session.builder;
    const struct node *content = content_of(message);
    const struct node *reasoning = node_first_of(message, NAMES("reasoning_content", "reasoning"));
    const struct node *calls = node_as(node_get(message, "tool_calls"), NODE_ARRAY);
    const struct node *old_call = node_as(node_get(message, "function_call"), NODE_OBJECT);
    bool has_called = false;

    builder_say(builder, PART_REASONING, reasoning);
    FOR_EACH_NODE(block, reasoning ? NULL : node_get(message, "thinking_blocks")) {
        say_reasoning(builder, block);
    }
    builder_say(builder, PART_TEXT, node_has_type(content, NODE_ARRAY) ? NULL : content);
    builder_say(builder, PART_TEXT, node_get(message, "refusal"));
    FOR_EACH_NODE(block, node_as(content, NODE_ARRAY)) {
        has_called |= has_type(block, call_types);
        if (!read_block(chat, block, err))
            return false;
    }
    /* Wrappers around Anthropic's API give each call in both styles. */
    FOR_EACH_NODE(call, has_called ? NULL : calls) {
        if (!send_call(chat, call, err))
            return false;
    }
    return !old_call || node_first(calls) || send_call(chat, old_call, err);
}

/* The id of the call that a result answers, as the builder knows it. */
static const char *answered_call(struct chat *chat, const char *id)
{
    struct chat_call *calls = chat->calls.items;
    bool is_open = id && map_find(&chat->session.builder.open, id, strlen(id));

    while (chat->first_unanswered < chat->calls.count && calls[chat->first_unanswered].answered)
        chat->first_unanswered++;

    size_t end = MIN(chat->calls.count, chat->first_unanswered + PAIRING_LIMIT);

    for (size_t i = chat->first_unanswered; i < end; i++) {
        bool matches = calls[i].stated_id ? !id || text_equal(id, calls[i].stated_id) : !is_open;

        if (matches && !calls[i].answered) {
            calls[i].answered = true;
            return calls[i].id;
        }
    }
    return id;
}

static bool send_result(struct chat *chat, const struct node *node, const struct chat_facts *facts,
                        struct error *err)
{
    struct session *session = &chat->session;
    const char *id =
        text_of(&session->builder.arena, node,
                has_type(node, result_types)
                    ? NAMES("tool_use_id", "call_id", "toolCallId", "tool_call_id", "id")
                    : NAMES("tool_call_id", "tool_call.id", "id"));
    const struct node *error = node_first_of(node, NAMES("is_error", "error"));
    bool explained = node_has_type(error, NODE_STRING) && !node_is(error, "");
    bool failed = explained || node_has_type(error, NODE_TRUE) || facts->exit_code != 0 ||
                  node_is_one_of(node_get(node, "status"), NAMES("error", "failed"));
    struct step_result result = {
        .status = failed ? STEP_FAILED : STEP_SUCCEEDED,
        .has_exit_code = facts->has_exit_code,
        .exit_code = facts->exit_code,
        .end_ns = facts->time_ns,
    };

    buf_clear(&session->text);
    append_blocks(&session->text,
                  node_first_of(node, NAMES("content", "output", "response", "result", "parts")));
    content_append(&session->text, explained ? error : NULL);
    id = answered_call(chat, id);
    if (chat->observer)
        chat->observer->result(chat->observer, id, &result);
    return session_result(session, id, &result, err);
}

/* A user's or a tool's message, whose blocks may be results. */
static bool read_answer(struct chat *chat, const struct node *message, bool from_user,
                        const struct chat_facts *facts, struct error *err)
{
    const struct node *content = content_of(message);
    bool ok = true;
    bool had_results = false;

    FOR_EACH_NODE(block, node_as(content, NODE_ARRAY)) {
        if (has_type(block, result_types)) {
            ok = ok && send_result(chat, block, facts, err);
            had_results = true;
        } else if (from_user) {
            ok = ok && session_prompt(&chat->session, shown_part(block), had_results, err);
        }
    }
    if (!from_user)
        return had_results ? ok : send_result(chat, message, facts, err);
    return node_has_type(content, NODE_ARRAY) ? ok
                                              : session_prompt(&chat->session, content, false, err);
}

/* Replies are counted, rather than messages, since a request need not repeat every item. */
static bool set_record(struct chat *chat, const struct node *message,
                       const struct chat_facts *facts, struct error *err)
{
    struct builder *builder = &chat->session.builder;
    struct record_facts record = {
        .agent = facts->agent,
        .id = arena_printf(&builder->arena, "%" PRId64 ".%" PRId64, chat->replies,
                           chat->in_reply ? (int64_t)chat->calls.count : 0),
        .cwd = facts->cwd,
        .time_ns = facts->time_ns,
        .raw = node_raw(message),
    };

    if (facts->id)
        record.id = facts->id;
    return record.id ? builder_set_record(builder, &record, err) : fail_memory(err);
}

bool chat_message(struct chat *chat, const struct node *message, const struct chat_facts *facts,
                  struct error *err)
{
    const struct node *role = node_get(message, "role");
    bool from_model = chat_is_from_model(message);
    bool continues = from_model && chat->in_reply;

    chat->replies += from_model && !continues;
    if (!builder_next_record(&chat->session.builder, err) || !set_record(chat, message, facts, err))
        return false;
    chat->in_reply = from_model && (!role || node_is(node_get(message, "type"), "message"));
    if (from_model)
        return (continues || start_reply(chat, err)) &&
               (role ? read_reply(chat, message, err) : read_block(chat, message, err));
    if (has_type(message, result_types))
        return send_result(chat, message, facts, err);
    if (node_is_one_of(role, NAMES("user", "human")))
        return read_answer(chat, message, true, facts, err);
    if (node_is_one_of(role, NAMES("tool", "function", "ipython", "tool-response")))
        return read_answer(chat, message, false, facts, err);
    if (!node_is_one_of(role, NAMES("system", "developer")) &&
        !has_type(message, bookkeeping_types))
        session_note_unknown(&chat->session, role ? role : node_get(message, "type"), facts->line);
    return true;
}
