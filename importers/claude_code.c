/* Claude Code's transcripts: a JSON record a line, with one model reply spread over several. */
#include <inttypes.h>
#include <string.h>
#include <zlib.h>

#include "core/base/strings.h"
#include "importers/steps/content.h"
#include "importers/steps/session.h"

struct transcript {
    struct session session;
    struct seen seen;      /* the digests of the records taken so far */
    struct map sidechains; /* record uuid -> its sidechain, in versions that do not name agents */
    int64_t sidechain_count;
};

static const char *const bookkeeping[] = {
    "agent-color",
    "agent-name",
    "agent-setting",
    "ai-title",
    "api-request",
    "api-request-blob",
    "api-request-route",
    "api-request-shape",
    "atis-latch",
    "attachment",
    "bridge-session",
    "call-started",
    "cost-state",
    "custom-title",
    "file-history-snapshot",
    "frame-link",
    "last-prompt",
    "mode",
    "permission-mode",
    "pr-link",
    "progress",
    "queue-operation",
    "relocated",
    "result",
    "started",
    "summary",
    "system",
    "tag",
    "tools-used",
    "worktree-state",
    NULL,
};

static bool is_ours(const struct node *record)
{
    const struct node *type = node_get(record, "type");

    if (node_is(type, "file-history-snapshot") || node_get(record, "leafUuid"))
        return true;
    return type && node_get(record, "sessionId") &&
           (node_get(record, "uuid") || node_is_one_of(type, bookkeeping));
}

/* <config>/projects/<folder>/<session>.jsonl, or a subagent's file beside it or below it. */
static bool keeps_transcript_at(const char *path)
{
    const char *name = path_leaf(path);
    size_t uuid_size = strlen("00000000-0000-0000-0000-000000000000");

    return strstr(path, "/projects/") && ends_with(name, ".jsonl") &&
           (starts_with(name, "agent-") || strspn(name, "0123456789abcdef-") == uuid_size);
}

static bool describe(struct session *session, const struct node *record, struct error *err)
{
    const char *id = session_text(session, record, "sessionId");
    const char *agent = session_text(session, record, "agentId");
    struct trajectory about = {
        .format = claude_code_format.name,
        .origin = id ? id : session_text(session, record, "uuid"),
        .workspace = session_text(session, record, "cwd"),
        .start_ns = node_time(node_get(record, "timestamp")),
    };

    if (!about.origin)
        about.origin = session->reading->path;
    if (agent) {
        about.parent_origin = about.origin;
        about.origin = arena_printf(&session->builder.arena, "%s/%s", about.origin, agent);
    }
    if (starts_with(agent, "acompact")) {
        about.name = "(summary for compaction)";
        session->has_title = true;
    }
    return builder_describe(&session->builder, &about, err);
}

/* Old versions mix subagents into the main file, where only their chains of parents part them. */
static bool name_agent(struct transcript *transcript, const struct node *record, const char **agent,
                       struct error *err)
{
    struct session *session = &transcript->session;

    *agent = session_text(session, record, "agentId");
    if (*agent || !node_has_type(node_get(record, "isSidechain"), NODE_TRUE))
        return true;

    struct bytes parent = node_raw(node_get(record, "parentUuid"));
    struct bytes uuid = node_raw(node_get(record, "uuid"));
    const union map_value *known =
        parent.data ? map_find(&transcript->sidechains, parent.data, parent.size) : NULL;
    int64_t number = known ? known->number : ++transcript->sidechain_count;

    if (uuid.data) {
        union map_value *entry = map_put(&transcript->sidechains, uuid.data, uuid.size);

        if (!entry)
            return fail_memory(err);
        entry->number = number;
    }
    *agent = arena_printf(&session->builder.arena, "sidechain-%" PRId64, number);
    return true;
}

/* The uuid alone will not do: redacted logs give many records the same one. */
static const char *digest_of(struct session *session, const struct node *record)
{
    const char *uuid = session_text(session, record, "uuid");
    struct bytes content = node_raw(node_at(record, "message.content"));

    if (!uuid)
        return NULL;
    return arena_printf(&session->builder.arena, "%s%lx", uuid,
                        crc32_z(0, (const Bytef *)content.data, content.size));
}

/* A fork marks the history that it copies. Resuming may write earlier records again. */
static bool is_copy(struct transcript *transcript, const struct node *record, const char *digest,
                    bool *copy, struct error *err)
{
    *copy = node_get(record, "forkedFrom") != NULL;
    return *copy || !digest || seen_add(&transcript->seen, digest, copy) || fail_memory(err);
}

static bool read_result(struct session *session, const struct node *record,
                        const struct node *block, struct error *err)
{
    struct builder *builder = &session->builder;
    struct step_result result = {.status = STEP_SUCCEEDED, .end_ns = builder->record.time_ns};

    buf_clear(&session->text);
    content_append(&session->text, node_get(block, "content"));
    /* Only a failure states its code: Claude Code takes some others, such as grep's 1, as fine. */
    if (node_has_type(node_get(block, "is_error"), NODE_TRUE)) {
        read_exit_code(buf_text(&session->text), "Exit code ", &result);
        result.status = STEP_FAILED;
    }
    /* The subagents in this file have had their last word once the main agent hears from them. */
    if (!node_has_type(node_get(record, "isSidechain"), NODE_TRUE) &&
        !builder_dismiss_others(builder, err))
        return false;
    return session_result(session, session_text(session, block, "tool_use_id"), &result, err);
}

/* What stands between an opening tag and the next closing one, or NULL. */
static const char *tagged_text(struct arena *arena, const char *text, const char *tag)
{
    const char *start = strstr(text, tag);
    const char *end = start ? strstr(start, "</command-") : NULL;

    if (!end)
        return NULL;
    start += strlen(tag);
    return arena_copy(arena, start, (size_t)(end - start));
}

/* A slash command that makes the model work has its message first; a built-in one, its name. */
static const char *slash_command(struct arena *arena, const char *text)
{
    if (!starts_with(text, "<command-message>"))
        return NULL;

    const char *name = tagged_text(arena, text, "<command-name>");
    const char *arguments = tagged_text(arena, text, "<command-args>");

    return name && arguments && arguments[0] ? arena_printf(arena, "%s %s", name, arguments) : name;
}

static bool read_user(struct session *session, const struct node *record, struct error *err)
{
    const struct node *content = node_at(record, "message.content");
    bool from_harness = node_has_type(node_get(record, "isMeta"), NODE_TRUE) ||
                        node_has_type(node_get(record, "isCompactSummary"), NODE_TRUE);

    if (!node_has_type(content, NODE_ARRAY))
        return session_prompt(session, content, from_harness, err) &&
               session_note_task(
                   session, slash_command(&session->builder.arena, buf_text(&session->text)), err);
    FOR_EACH_NODE(block, content) {
        if (!(node_is(node_get(block, "type"), "tool_result")
                  ? read_result(session, record, block, err)
                  : session_prompt(session, block, from_harness, err)))
            return false;
    }
    return true;
}

static bool read_reply_block(struct session *session, const struct node *block, struct error *err)
{
    const struct node *type = node_get(block, "type");

    if (node_is(type, "tool_use")) {
        struct call call = {
            .id = session_text(session, block, "id"),
            .tool = session_text(session, block, "name"),
            .input = node_get(block, "input"),
            .raw = node_raw(block),
        };

        return builder_call(&session->builder, &call, err);
    }
    if (node_is(type, "thinking") || node_is(type, "redacted_thinking"))
        builder_say(&session->builder, PART_REASONING, node_get(block, "thinking"));
    else
        builder_say(&session->builder, PART_TEXT, block);
    return true;
}

static bool read_assistant(struct session *session, const struct node *record, struct error *err)
{
    struct builder *builder = &session->builder;
    const struct node *message = node_get(record, "message");
    const struct node *content = node_get(message, "content");
    const char *model = session_text(session, message, "model");
    bool last_word = false;

    if (!text_equal(model, "<synthetic>") && !session_note_model(session, model, err))
        return false;
    if (!builder_reply(builder, session_text(session, message, "id"), err))
        return false;
    if (!node_has_type(content, NODE_ARRAY))
        builder_say(builder, PART_TEXT, content);
    FOR_EACH_NODE(block, node_as(content, NODE_ARRAY)) {
        if (!read_reply_block(session, block, err))
            return false;
        last_word = node_is(node_get(block, "type"), "text") &&
                    node_is(node_get(message, "stop_reason"), "end_turn");
    }
    return !last_word || builder_flush(builder, err);
}

static bool read_bookkeeping(struct session *session, const struct node *record, int64_t line,
                             struct error *err)
{
    const struct node *type = node_get(record, "type");

    if (!node_is_one_of(type, bookkeeping))
        session_note_unknown(session, type, line);
    return session_note_title(session, session_text(session, record, "customTitle"), err);
}

static bool read_record(void *state, const struct node *record, int64_t line, struct error *err)
{
    struct transcript *transcript = state;
    struct session *session = &transcript->session;
    const struct node *type = node_get(record, "type");
    struct record_facts facts = {.raw = node_raw(record)};
    bool copy;

    if (!builder_next_record(&session->builder, err) ||
        !name_agent(transcript, record, &facts.agent, err))
        return false;
    if (!node_is(type, "user") && !node_is(type, "assistant"))
        return read_bookkeeping(session, record, line, err);
    if (!node_at(record, "message.content")) {
        damage_note(session->reading->damage, DAMAGE_MALFORMED, line, "a message without content");
        return true;
    }
    facts.id = digest_of(session, record);
    if (!is_copy(transcript, record, facts.id, &copy, err))
        return false;
    if (copy)
        return true;
    if (!session->builder.described && !describe(session, record, err))
        return false;
    facts.cwd = session_text(session, record, "cwd");
    facts.time_ns = node_time(node_get(record, "timestamp"));
    if (!builder_set_record(&session->builder, &facts, err))
        return false;
    return node_is(type, "user") ? read_user(session, record, err)
                                 : read_assistant(session, record, err);
}

static void release_transcript(void *state)
{
    struct transcript *transcript = state;

    seen_free(&transcript->seen);
    map_free(&transcript->sidechains, NULL);
}

static const struct record_reader reader = {
    .size = sizeof(struct transcript),
    .record = read_record,
    .release = release_transcript,
    .keeps_transcript_at = keeps_transcript_at,
    .retracts = true,
};

const struct format claude_code_format = {
    .name = "claude-code",
    .summary = "Claude Code transcripts",
    .record_shows = is_ours,
    .records = &reader,
};
