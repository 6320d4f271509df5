/* Codex CLI's rollouts: a JSON record a line, of which the response items are the conversation. */
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/strings.h"
#include "importers/steps/content.h"
#include "importers/steps/session.h"

/* A fork's copy of its parent's history is written in one burst, well within this time. */
#define COPY_BURST_NS NS_PER_SECOND

/* The copied history that starts a fork's file. Its records carry fresh times. */
struct inheritance {
    bool possible; /* the session has a parent */
    bool copying;
    bool turn_dated;
    int64_t own_ordinal; /* where the file says that its own records start, or 0 */
    int64_t created_ns;
    int64_t written_ns;
};

struct rollout {
    struct session session;
    struct inheritance inheritance;
    struct buf agent;
    struct buf cwd;
    struct nodes output;
    bool answered; /* a result has come, so whatever the model says next is a new reply */
};

static const char *const calls[] = {"function_call", "custom_tool_call", "local_shell_call", NULL};
static const char *const outputs[] = {"function_call_output", "custom_tool_call_output",
                                      "local_shell_call_output", NULL};

/* These run at the provider, so they are told as text and make no call. */
static const char *const remote_calls[] = {"web_search_call", "tool_search_call",
                                           "image_generation_call", NULL};

static const char *const bookkeeping[] = {
    "compacted",          "compaction",         "compaction_summary",
    "ghost_snapshot",     "token_usage_record", "inter_agent_communication_metadata",
    "tool_search_output", "world_state",        NULL,
};

static bool is_ours(const struct node *record)
{
    static const char *const types[] = {"session_meta", "response_item", "turn_context",
                                        "event_msg", NULL};

    return node_is(node_get(record, "record_type"), "state") ||
           (node_get(record, "payload") && node_is_one_of(node_get(record, "type"), types));
}

static bool keeps_transcript_at(const char *path)
{
    return strstr(path, "/sessions/") && starts_with(path_leaf(path), "rollout-") &&
           ends_with(path, ".jsonl");
}

/* A version 7 UUID starts with the millisecond in which it was made. 0 for any other id. */
static int64_t uuid_time(const char *id)
{
    static const char shape[] = "00000000-0000-7";

    if (!id || strspn(id, "0123456789abcdef-") < strlen(shape) || id[8] != '-' || id[13] != '-' ||
        id[14] != '7')
        return 0;

    uint64_t ms = strtoull(id, NULL, 16) << 16 | strtoull(id + 9, NULL, 16);

    return ms < INT64_MAX / NS_PER_MS ? (int64_t)ms * NS_PER_MS : 0;
}

static void remember(struct buf *kept, const char *text)
{
    if (!text)
        return;
    buf_clear(kept);
    buf_add_text(kept, text);
}

/* The first record names the session. If it is lost, the file's path must do. */
static bool describe(struct rollout *rollout, const struct node *meta, int64_t time_ns,
                     struct error *err)
{
    struct session *session = &rollout->session;
    struct inheritance *inheritance = &rollout->inheritance;
    const char *id = session_text(session, meta, "id");
    const char *parent = session_text(session, meta, "parent_thread_id");
    const char *nickname = session_text(session, meta, "agent_nickname");
    int64_t start_ns = node_time(node_get(meta, "timestamp"));

    if (!parent)
        parent = session_text(session, meta, "source.subagent.thread_spawn.parent_thread_id");

    struct trajectory about = {
        .format = codex_format.name,
        .origin = id ? id : session->reading->path,
        .parent_origin = parent,
        .workspace = session_text(session, meta, "cwd"),
        .start_ns = start_ns ? start_ns : time_ns,
    };

    if (parent || node_at(meta, "source.subagent"))
        remember(&rollout->agent, nickname ? nickname : about.origin);
    remember(&rollout->cwd, about.workspace);
    node_integer(node_get(meta, "subagent_history_start_ordinal"), &inheritance->own_ordinal);
    inheritance->copying = node_get(meta, "forked_from_id") != NULL;
    inheritance->possible = inheritance->copying || parent;
    inheritance->created_ns = uuid_time(id) ? uuid_time(id) : start_ns;
    inheritance->written_ns = time_ns;
    return builder_describe(&session->builder, &about, err);
}

/* The copy ends with the first turn that began after the session did. */
static bool is_inherited(struct rollout *rollout, const struct node *record, int64_t time_ns)
{
    struct inheritance *inheritance = &rollout->inheritance;
    const struct node *type = node_get(record, "type");
    int64_t ordinal;

    if (!inheritance->possible)
        return false;
    if (inheritance->own_ordinal > 0 && node_integer(node_get(record, "ordinal"), &ordinal))
        return ordinal < inheritance->own_ordinal;
    inheritance->copying |= node_is(type, "session_meta");
    if (node_is(type, "turn_context") || node_is(node_at(record, "payload.type"), "task_started")) {
        int64_t turn_ns = uuid_time(session_text(&rollout->session, record, "payload.turn_id"));

        inheritance->turn_dated = turn_ns > 0;
        if (turn_ns >= inheritance->created_ns)
            inheritance->possible = false;
    }
    if (!inheritance->turn_dated && time_ns - inheritance->written_ns > COPY_BURST_NS)
        inheritance->possible = false;
    return inheritance->possible && inheritance->copying;
}

/* Old versions wrap the output in JSON; later ones put a header of lines before it. */
static void interpret_output(struct rollout *rollout, struct step_result *result)
{
    struct session *session = &rollout->session;
    const char *text = buf_text(&session->text);

    if (scan_value(buf_bytes(&session->text), &rollout->output).status == SCAN_WHOLE) {
        const struct node *wrapper = rollout->output.items;
        struct buf inner = {0};

        if (!read_exit_code(session_text(session, wrapper, "metadata.exit_code"), "", result))
            return;
        node_append(&inner, node_get(wrapper, "output"));
        buf_free(&session->text);
        session->text = inner;
        return;
    }

    const char *header_end = strstr(text, "\nOutput:");

    for (const char *line = text; header_end && line < header_end; line = strchrnul(line, '\n') + 1)
        if (read_exit_code(line, "Exit code: ", result) ||
            read_exit_code(line, "Process exited with code ", result))
            return;
}

static bool is_refusal(const char *text)
{
    static const char *const openings[] = {
        "exec_command failed",
        "write_stdin failed",
        "apply_patch verification failed",
        "exec command rejected",
        "patch rejected",
        "failed to parse function arguments",
        "failed in sandbox",
        "execution error",
        "unsupported call",
        "aborted",
    };

    for (size_t i = 0; i < COUNT_OF(openings); i++)
        if (starts_with(text, openings[i]))
            return true;
    return false;
}

static bool read_output(struct rollout *rollout, const struct node *item, struct error *err)
{
    struct session *session = &rollout->session;
    struct step_result result = {.status = STEP_SUCCEEDED};

    buf_clear(&session->text);
    content_append(&session->text, node_get(item, "output"));
    if (is_refusal(buf_text(&session->text)))
        result.status = STEP_FAILED;
    else if (!session->text.failed)
        interpret_output(rollout, &result);
    result.end_ns = session->builder.record.time_ns;
    rollout->answered = true;
    return session_result(session, session_text(session, item, "call_id"), &result, err);
}

static bool read_call(struct session *session, const struct node *item, struct error *err)
{
    struct call call = {
        .id = session_text(session, item, node_get(item, "call_id") ? "call_id" : "id"),
        .tool = session_text(session, item, "name"),
        .input = node_get(item, node_get(item, "input") ? "input" : "arguments"),
    };

    if (node_is(node_get(item, "type"), "local_shell_call")) {
        call.tool = "local_shell";
        call.input = node_get(item, "action");
    }
    return builder_call(&session->builder, &call, err);
}

static bool read_model_item(struct rollout *rollout, const struct node *item, struct error *err)
{
    struct builder *builder = &rollout->session.builder;
    const struct node *type = node_get(item, "type");

    if (rollout->answered && !builder_reply(builder, NULL, err))
        return false;
    rollout->answered = false;
    if (node_is_one_of(type, calls))
        return read_call(&rollout->session, item, err);
    if (node_is(type, "reasoning")) {
        builder_say(builder, PART_REASONING, node_get(item, "summary"));
        builder_say(builder, PART_REASONING, node_get(item, "content"));
    } else if (node_is_one_of(type, remote_calls)) {
        builder_say_remote(builder, type, node_first_of(item, NAMES("action", "arguments")));
    } else {
        builder_say(builder, PART_TEXT, node_get(item, "content"));
    }
    return true;
}

static bool read_item(struct rollout *rollout, const struct node *item, int64_t line,
                      struct error *err)
{
    struct session *session = &rollout->session;
    const struct node *type = node_get(item, "type");
    const struct node *role = node_get(item, "role");

    if (node_is_one_of(type, outputs))
        return read_output(rollout, item, err);
    if (node_is(role, "user") || node_is(type, "agent_message"))
        return session_prompt(session, node_get(item, "content"), false, err);
    if (node_is(role, "assistant") || node_is(type, "reasoning") || node_is_one_of(type, calls) ||
        node_is_one_of(type, remote_calls))
        return read_model_item(rollout, item, err);
    if (!role && !node_is_one_of(type, bookkeeping) && !node_get(item, "record_type"))
        session_note_unknown(session, type, line);
    return true;
}

/* Events repeat the items for display, and add only where a turn ends and what it is called. */
static bool read_event(struct session *session, const struct node *event, struct error *err)
{
    const struct node *type = node_get(event, "type");

    if (node_is(type, "task_complete") || node_is(type, "turn_aborted"))
        return builder_flush(&session->builder, err);
    return !node_is(type, "thread_name_updated") ||
           session_note_title(session, session_text(session, event, "thread_name"), err);
}

static bool read_own_record(struct rollout *rollout, const struct node *record, int64_t line,
                            int64_t time_ns, struct error *err)
{
    struct session *session = &rollout->session;
    const struct node *type = node_get(record, "type");
    const struct node *payload = node_get(record, "payload");
    struct record_facts facts = {
        .agent = rollout->agent.size > 0 ? rollout->agent.data : NULL,
        .cwd = rollout->cwd.size > 0 ? rollout->cwd.data : NULL,
        .time_ns = time_ns,
        .raw = node_raw(record),
    };

    if (node_is(type, "session_meta"))
        return true;
    if (node_is(type, "event_msg"))
        return read_event(session, payload, err);
    if (node_is(type, "turn_context")) {
        remember(&rollout->cwd, session_text(session, payload, "cwd"));
        return session_note_model(session, session_text(session, payload, "model"), err);
    }
    /* The earliest versions wrote items with no envelope. */
    return builder_set_record(&session->builder, &facts, err) &&
           read_item(rollout, node_is(type, "response_item") ? payload : record, line, err);
}

static bool read_record(void *state, const struct node *record, int64_t line, struct error *err)
{
    struct rollout *rollout = state;
    const struct node *type = node_get(record, "type");
    int64_t time_ns = node_time(node_get(record, "timestamp"));

    if (!builder_next_record(&rollout->session.builder, err))
        return false;
    if (rollout->agent.failed || rollout->cwd.failed)
        return fail_memory(err);
    if (!rollout->session.builder.described) {
        if (node_is(type, "session_meta"))
            return describe(rollout, node_get(record, "payload"), time_ns, err);
        if (!type && node_get(record, "id"))
            return describe(rollout, record, time_ns, err);
        if (!is_ours(record)) {
            session_note_unknown(&rollout->session, type, line);
            return true;
        }
        if (!describe(rollout, NULL, time_ns, err))
            return false;
    }
    return is_inherited(rollout, record, time_ns) ||
           read_own_record(rollout, record, line, time_ns, err);
}

static void release_rollout(void *state)
{
    struct rollout *rollout = state;

    buf_free(&rollout->agent);
    buf_free(&rollout->cwd);
    ARRAY_FREE(&rollout->output);
}

static const struct record_reader reader = {
    .size = sizeof(struct rollout),
    .record = read_record,
    .release = release_rollout,
    .keeps_transcript_at = keeps_transcript_at,
};

const struct format codex_format = {
    .name = "codex",
    .summary = "Codex CLI rollouts",
    .record_shows = is_ours,
    .records = &reader,
};
