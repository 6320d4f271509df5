/*
 * Gemini CLI's sessions: one document, or JSON lines in which a message is written again as it
 * changes. Whatever a record adds is sent; nothing is taken back, since rewound calls did run.
 */
#include <inttypes.h>
#include <string.h>

#include "core/base/strings.h"
#include "importers/json/documents.h"
#include "importers/steps/content.h"
#include "importers/steps/session.h"

#define EXIT_CODE "\nExit Code: "

enum progress {
    UNSEEN,
    SENT,
    ANSWERED,
};

struct gemini_chat {
    struct session session;
    struct buf origin;
    struct buf held; /* the id of the reply whose text waits for a call */
    struct map seen; /* a message's id, or that and a call's -> enum progress */
    int64_t line;
};

static bool is_header(const struct node *record)
{
    return node_get(record, "sessionId") && node_get(record, "projectHash");
}

static bool shows_format(const struct node *record)
{
    return is_header(record) || is_header(node_get(record, "$set")) ||
           (node_is(node_get(record, "type"), "gemini") && node_get(record, "id") &&
            node_get(record, "content"));
}

static bool keeps_transcript_at(const char *path)
{
    const char *chats = strstr(path, "/chats/");

    return chats && ends_with(path, ".jsonl") &&
           (starts_with(chats, "/chats/session-") || strstr(path, "/.gemini/"));
}

static void release_chat(void *state)
{
    struct gemini_chat *chat = state;

    buf_free(&chat->origin);
    buf_free(&chat->held);
    map_free(&chat->seen, NULL);
}

static const char *text_or_empty(struct session *session, const struct node *record,
                                 const char *name)
{
    const char *text = session_text(session, record, name);

    return text ? text : "";
}

/*
 * Old versions gave subagents their parent's session id, so the start counts too, except in a
 * session that says it is the main one. If the header is lost, the first message stands in.
 */
static void add_origin(struct buf *out, struct session *session, const struct node *record)
{
    buf_printf(out, "%s\n%s", text_or_empty(session, record, "projectHash"),
               text_or_empty(session, record, is_header(record) ? "sessionId" : "id"));
    if (!node_is(node_get(record, "kind"), "main"))
        buf_printf(out, "\n%s",
                   text_or_empty(session, record, is_header(record) ? "startTime" : "timestamp"));
}

/* A subagent's file lies in chats/PARENT/. */
static const char *parent_origin(struct session *session, const struct node *header)
{
    const char *path = session->reading->path;
    const char *name = path_leaf(path);
    struct arena *arena = &session->builder.arena;

    if (!node_is(node_get(header, "kind"), "subagent") || name == path)
        return NULL;

    const char *folder = arena_copy(arena, path, (size_t)(name - path) - 1);

    if (!folder || text_equal(path_leaf(folder), "chats"))
        return NULL;
    return arena_printf(arena, "%s\n%s", text_or_empty(session, header, "projectHash"),
                        path_leaf(folder));
}

static bool describe(struct gemini_chat *chat, const struct node *record, struct error *err)
{
    struct session *session = &chat->session;

    add_origin(&chat->origin, session, record);

    struct trajectory about = {
        .format = gemini_cli_format.name,
        .origin = buf_text(&chat->origin),
        .parent_origin = parent_origin(session, record),
        .start_ns = node_time(node_get(record, "startTime")),
    };

    return chat->origin.failed ? fail_memory(err)
                               : builder_describe(&session->builder, &about, err);
}

/* Sessions follow one another where files were joined. */
static bool read_header(struct gemini_chat *chat, const struct node *header, struct error *err)
{
    struct session *session = &chat->session;
    const struct reading *reading = session->reading;

    buf_clear(&session->text);
    add_origin(&session->text, session, header);
    if (text_equal(buf_text(&session->text), buf_text(&chat->origin)))
        return true;
    if (!builder_finish(&session->builder, err))
        return false;
    release_chat(chat);
    session_free(session);
    *chat = (struct gemini_chat){.line = chat->line};
    session_start(session, reading);
    return describe(chat, header, err);
}

/* Calls and their responses recur among the parts, and are read from `toolCalls` alone. */
static void append_words(struct buf *out, const struct node *content, bool thoughts)
{
    FOR_EACH_NODE(part, node_as(content, NODE_ARRAY)) {
        append_words(out, part, thoughts);
    }
    if (node_has_type(node_get(content, "thought"), NODE_TRUE) != thoughts)
        return;
    if (node_first_of(content, NAMES("inlineData", "fileData"))) {
        content_break(out);
        buf_add_text(out, "[media]");
    } else if (node_has_type(content, NODE_STRING) || node_get(content, "text")) {
        content_append(out, content);
    }
}

static void append_response(struct buf *out, const struct node *result)
{
    const struct node *response = node_at(result, "functionResponse.response");
    const struct node *text = node_first_of(response, NAMES("output", "error"));

    FOR_EACH_NODE(part, node_as(result, NODE_ARRAY)) {
        append_response(out, part);
    }
    if (response)
        content_append(out, text ? text : response);
    else if (!node_has_type(result, NODE_ARRAY))
        append_words(out, result, false);
}

static bool send_result(struct session *session, const struct node *call, struct error *err)
{
    bool failed = node_is_one_of(node_get(call, "status"), NAMES("error", "cancelled"));
    struct step_result result = {
        .status = STEP_SUCCEEDED,
        .end_ns = node_time(node_get(call, "timestamp")),
    };

    buf_clear(&session->text);
    append_response(&session->text, node_get(call, "result"));
    if (node_is(node_get(call, "name"), "run_shell_command"))
        for (const char *at = buf_text(&session->text); (at = strstr(at, EXIT_CODE)); at++)
            read_exit_code(at, EXIT_CODE, &result);
    if (failed)
        result.status = STEP_FAILED;
    return session_result(session, session_text(session, call, "id"), &result, err);
}

static int64_t *progress_of(struct gemini_chat *chat, const char *key)
{
    union map_value *value = key ? map_put(&chat->seen, key, strlen(key)) : NULL;

    return value ? &value->number : NULL;
}

static bool read_call(struct gemini_chat *chat, const char *message_id, int index,
                      const struct node *node, struct error *err)
{
    struct session *session = &chat->session;
    struct builder *builder = &session->builder;
    struct call call = {
        .id = session_text(session, node, "id"),
        .tool = session_text(session, node, "name"),
        .input = node_get(node, "args"),
        .raw = node_raw(node),
    };
    int64_t *progress =
        progress_of(chat, arena_printf(&builder->arena, "%s\n%s\n%d", message_id,
                                       call.id ? call.id : "", call.id ? 0 : index));
    bool ended = node_get(node, "result") ||
                 node_is_one_of(node_get(node, "status"), NAMES("success", "error", "cancelled"));

    if (!progress)
        return fail_memory(err);
    if (*progress == UNSEEN && call.tool) {
        *progress = SENT;
        buf_clear(&chat->held);
        if (!builder_reply(builder, message_id, err) || !builder_call(builder, &call, err))
            return false;
    }
    if (*progress != SENT || !ended)
        return true;
    *progress = ANSWERED;
    return send_result(session, node, err);
}

/* Replaces what an earlier version of the message said. */
static bool read_words(struct gemini_chat *chat, const struct node *message, const char *id,
                       struct error *err)
{
    struct builder *builder = &chat->session.builder;

    if (!builder_reply(builder, id, err))
        return false;

    struct buf *reasoning = builder_part(builder, PART_REASONING);
    struct buf *text = builder_part(builder, PART_TEXT);

    buf_clear(reasoning);
    buf_clear(text);
    FOR_EACH_NODE(thought, node_as(node_get(message, "thoughts"), NODE_ARRAY)) {
        content_append(reasoning, node_get(thought, "subject"));
        content_append(reasoning, node_get(thought, "description"));
    }
    if (reasoning->size == 0)
        append_words(reasoning, node_get(message, "content"), true);
    append_words(text, node_get(message, "content"), false);
    buf_clear(&chat->held);
    buf_add_text(&chat->held, id);
    return !chat->held.failed || fail_memory(err);
}

static bool read_prompt(struct gemini_chat *chat, const struct node *message, struct error *err)
{
    struct session *session = &chat->session;

    buf_clear(&session->text);
    append_words(&session->text, node_get(message, "content"), false);
    if (session->text.size == 0)
        return !session->text.failed || fail_memory(err);
    buf_clear(&chat->held);
    return session_prompt_text(session, session->text.data[0] == '/', err);
}

static bool read_contents(struct gemini_chat *chat, const struct node *message, const char *id,
                          struct error *err)
{
    const struct node *type = node_get(message, "type");
    int64_t *progress = progress_of(chat, id);
    int index = 0;

    if (!progress)
        return fail_memory(err);

    bool is_new = *progress == UNSEEN;

    *progress = SENT;
    if (node_is(type, "user"))
        return !is_new || read_prompt(chat, message, err);
    if (type && (is_new || text_equal(id, buf_text(&chat->held))) &&
        !read_words(chat, message, id, err))
        return false;
    FOR_EACH_NODE(call, node_as(node_get(message, "toolCalls"), NODE_ARRAY)) {
        if (!read_call(chat, id, index++, call, err))
            return false;
    }
    return session_note_model(&chat->session, session_text(&chat->session, message, "model"), err);
}

/* A patch is a message without a type. Qwen Code, a fork, calls the model's messages "qwen". */
static bool read_message(struct gemini_chat *chat, const struct node *message, struct error *err)
{
    struct session *session = &chat->session;
    struct builder *builder = &session->builder;
    const struct node *type = node_get(message, "type");
    struct record_facts facts = {
        .time_ns = node_time(node_get(message, "timestamp")),
        .raw = node_raw(message),
    };

    if (node_is_one_of(type, NAMES("info", "warning", "error")))
        return true;
    if (type ? !node_is_one_of(type, NAMES("user", "gemini", "qwen")) : !node_get(message, "id")) {
        session_note_unknown(session, type, chat->line);
        return true;
    }
    if (!builder_next_record(builder, err) ||
        (!builder->described && !describe(chat, message, err)))
        return false;
    facts.id = session_text(session, message, "id");
    if (!facts.id)
        facts.id = arena_printf(&builder->arena, "#%" PRId64, builder->records);
    return builder_set_record(builder, &facts, err) && read_contents(chat, message, facts.id, err);
}

static bool read_messages(struct gemini_chat *chat, const struct node *list, struct error *err)
{
    FOR_EACH_NODE(message, node_as(list, NODE_ARRAY)) {
        if (!read_message(chat, message, err))
            return false;
    }
    return true;
}

static bool read_record(void *state, const struct node *record, int64_t line, struct error *err)
{
    struct gemini_chat *chat = state;
    struct session *session = &chat->session;
    const struct node *patch = node_get(record, "$patch");
    const struct node *update = is_header(record) ? record : node_get(record, "$set");

    chat->line = line;
    if (!builder_next_record(&session->builder, err))
        return false;
    if (is_header(update) && (update == record || !session->builder.described) &&
        !read_header(chat, update, err))
        return false;
    if (update)
        return read_messages(chat, node_get(update, "messages"), err) &&
               session_note_title(session, session_text(session, update, "summary"), err);
    if (patch)
        return (!node_get(patch, "id") || read_message(chat, patch, err)) &&
               read_messages(chat, node_get(patch, "updates"), err);
    return node_get(record, "$rewindTo") || read_message(chat, record, err);
}

static const struct record_reader reader = {
    .size = sizeof(struct gemini_chat),
    .record = read_record,
    .release = release_chat,
    .keeps_transcript_at = keeps_transcript_at,
};

static bool read_shelved_message(void *context, const struct document *message, struct error *err)
{
    return read_message(context, message->root, err);
}

/* In a large document the messages look absent to read_record, and are read here. */
static bool read_document(void *context, const struct document *document, struct error *err)
{
    const struct node *messages = node_first_of(document->root, NAMES("messages", "$set.messages"));

    return read_record(context, document->root, document->line, err) &&
           (node_first(messages) ||
            document_each(document, messages, read_shelved_message, context, err));
}

static bool read_file(const struct reading *reading, struct error *err)
{
    const struct document_shape shape = {.lists = NAMES("messages")};
    struct gemini_chat chat = {0};

    session_start(&chat.session, reading);

    bool ok = documents_read(reading, &shape, read_document, &chat, err) &&
              (chat.session.builder.described || fail(err, "it holds no whole session")) &&
              builder_finish(&chat.session.builder, err);

    release_chat(&chat);
    session_free(&chat.session);
    return ok;
}

const struct format gemini_cli_format = {
    .name = "gemini-cli",
    .summary = "Gemini CLI sessions",
    .record_shows = shows_format,
    .read = read_file,
    .records = &reader,
};
