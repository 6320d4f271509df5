/* OpenHands: the classic actions and observations, and the SDK's events, bare or in a wrapper. */
#include <string.h>

#include "core/base/strings.h"
#include "importers/read/series.h"
#include "importers/runs/identity.h"
#include "importers/steps/content.h"
#include "importers/steps/outcome.h"

#define STILL_RUNNING (-1)

struct hands {
    struct session *session;
    int64_t line;
    struct map calls; /* a classic action's id -> its call's id, in `ids` */
    struct arena ids;
};

static const struct classic_action {
    const char *name;
    enum step_action action;
} classic_actions[] = {
    {"run", ACTION_SHELL},      {"read", ACTION_READ},         {"write", ACTION_WRITE},
    {"edit", ACTION_WRITE},     {"browse", ACTION_FETCH},      {"browse_interactive", ACTION_FETCH},
    {"delegate", ACTION_AGENT}, {"run_ipython", ACTION_OTHER}, {"call_tool_mcp", ACTION_OTHER},
};

static const char *const *const classic_noise =
    NAMES("null", "system", "recall", "change_agent_state", "condensation", "condensation_request",
          "start", "initialize", "loop_recovery", "add_task", "modify_task", "task_tracking");

static const char *const *const sdk_noise = NAMES(
    "SystemPromptEvent", "ConversationStateUpdateEvent", "ConversationErrorEvent", "PauseEvent",
    "InterruptEvent", "TokenEvent", "StreamingDeltaEvent", "Condensation", "CondensationRequest",
    "CondensationSummaryEvent", "LLMCompletionLogEvent", "HookExecutionEvent", "ServerErrorEvent");

static bool is_classic(const struct node *event)
{
    return (node_has_type(node_get(event, "action"), NODE_STRING) && node_get(event, "args")) ||
           (node_has_type(node_get(event, "observation"), NODE_STRING) &&
            node_get(event, "extras"));
}

static bool is_event(const struct node *event)
{
    return is_classic(event) || node_has_type(node_get(event, "kind"), NODE_STRING);
}

static int64_t place_of(const struct node *event)
{
    int64_t id;

    if (node_is(node_get(event, "kind"), "SystemPromptEvent"))
        return 0;
    return node_integer(node_get(event, "id"), &id) && id >= 0 ? id : NO_PLACE;
}

static bool item_shows(const struct node *event)
{
    const struct node *kind = node_get(event, "kind");

    if (node_is(kind, "MessageEvent"))
        return node_get(event, "llm_message") != NULL;
    return node_is_one_of(kind, NAMES("ActionEvent", "ObservationEvent")) ||
           node_is_one_of(kind, sdk_noise) ||
           (is_classic(event) && node_first_of(event, NAMES("source", "message")));
}

/* An evaluation that failed early has no history. */
static bool members_show(const struct node *members)
{
    return node_get(members, "instance_id") && node_get(members, "test_result") &&
           node_first_of(members, NAMES("metadata.agent_class", "instruction", "error"));
}

static const struct run_layout layout = {
    .shape.lists = NAMES("history", "events", "items", "trajectory"),
    .lists = NAMES("history", "events", "items", "trajectory"),
    .is_item = is_event,
    .place_of = place_of,
    .members_show = members_show,
    .item_shows = item_shows,
};

static const struct identity identity = {
    .members = NAMES("instance_id", "metadata.start_time"),
    .said =
        NAMES("id", "timestamp", "action", "args", "content", "llm_message.content", "observation"),
};

static const char *text_at_any(struct session *session, const struct node *object,
                               const char *const *paths)
{
    return node_text(&session->builder.arena, node_first_of(object, paths));
}

static bool send_result(struct session *session, const char *id, const struct node *content,
                        const struct node *exit_code, bool failed, struct error *err)
{
    struct step_result result = {
        .status = STEP_SUCCEEDED,
        .end_ns = session->builder.record.time_ns,
    };

    if (node_number(exit_code) != STILL_RUNNING)
        read_exit_code(node_text(&session->builder.arena, exit_code), "", &result);
    if (failed)
        result.status = STEP_FAILED;
    buf_clear(&session->text);
    content_append(&session->text, content);
    return session_result(session, id, &result, err);
}

static bool say(struct builder *builder, const char *reply_id, const struct node *reasoning,
                const struct node *text, struct error *err)
{
    if (!builder_reply(builder, reply_id, err))
        return false;
    builder_say(builder, PART_REASONING, reasoning);
    builder_say(builder, PART_TEXT, text);
    return true;
}

/* What the model asked for, which says more than `args` in some versions. */
static const struct node *arguments_given(const struct node *reply, const char *id)
{
    FOR_EACH_NODE(call, node_as(node_get(reply, "tool_calls"), NODE_ARRAY)) {
        if (id && node_is(node_get(call, "id"), id))
            return node_at(call, "function.arguments");
    }
    return NULL;
}

static bool remember_cause(struct hands *hands, const struct node *event, const char *call_id,
                           struct error *err)
{
    const char *id = session_text(hands->session, event, "id");

    if (!id || !call_id)
        return true;

    union map_value *call = map_put(&hands->calls, id, strlen(id));

    if (call)
        call->pointer = arena_text(&hands->ids, call_id);
    return (call && call->pointer) || fail_memory(err);
}

static bool send_classic_call(struct hands *hands, const struct node *event,
                              enum step_action action, struct error *err)
{
    struct session *session = hands->session;
    const struct node *args = node_get(event, "args");
    const struct node *response = node_at(event, "tool_call_metadata.model_response");
    const struct node *reply = node_get(node_first(node_get(response, "choices")), "message");
    struct call call = {
        .id = text_at_any(session, event, NAMES("tool_call_metadata.tool_call_id", "id")),
        .tool = text_at_any(session, event, NAMES("tool_call_metadata.function_name", "action")),
        .action = action,
        .text = session_text(session, args, "command"),
        .paths = session_text(session, args, "path"),
    };
    const struct node *given = arguments_given(reply, call.id);

    call.input = given ? given : args;
    if (action == ACTION_SHELL && node_has_type(node_get(args, "is_input"), NODE_TRUE))
        call.action = ACTION_INPUT;
    return session_note_model(session, session_text(session, response, "model"), err) &&
           say(&session->builder, session_text(session, response, "id"),
               node_get(reply, "reasoning_content"), node_get(args, "thought"), err) &&
           remember_cause(hands, event, call.id, err) &&
           builder_call(&session->builder, &call, err);
}

static bool send_action(struct hands *hands, const struct node *event, struct error *err)
{
    struct session *session = hands->session;
    const struct node *name = node_get(event, "action");
    const struct node *source = node_get(event, "source");
    const struct node *words = node_first_of(event, NAMES("args.content", "message"));

    if (node_is_one_of(source, NAMES("user", "environment")))
        return node_is_one_of(name, classic_noise) ||
               session_prompt(session, words, !node_is(name, "message"), err);
    for (size_t i = 0; i < COUNT_OF(classic_actions); i++)
        if (node_is(name, classic_actions[i].name))
            return send_classic_call(hands, event, classic_actions[i].action, err);
    if (node_get(event, "tool_call_metadata"))
        return send_classic_call(hands, event, ACTION_OTHER, err);
    if (node_is_one_of(name, NAMES("message", "finish", "think", "reject")))
        return say(&session->builder, NULL, NULL, words, err);
    if (!node_is_one_of(name, classic_noise))
        session_note_unknown(session, name, hands->line);
    return true;
}

static bool send_observation(struct hands *hands, const struct node *event, struct error *err)
{
    struct session *session = hands->session;
    const struct node *name = node_get(event, "observation");
    const char *id = session_text(session, event, "tool_call_metadata.tool_call_id");
    const char *cause = session_text(session, event, "cause");
    const union map_value *call = cause ? map_find(&hands->calls, cause, strlen(cause)) : NULL;

    if (node_is_one_of(name, NAMES("null", "agent_state_changed", "recall")))
        return true;
    return send_result(session, call && !id ? call->pointer : id, node_get(event, "content"),
                       node_first_of(event, NAMES("extras.metadata.exit_code", "extras.exit_code")),
                       node_is_one_of(name, NAMES("error", "user_rejected")), err);
}

/* `action` is null when the model's arguments were not valid. */
static bool send_sdk_call(struct session *session, const struct node *event, struct error *err)
{
    struct call call = {
        .id = session_text(session, event, "tool_call_id"),
        .tool = session_text(session, event, "tool_name"),
        .input = node_first_of(
            event, NAMES("action", "tool_call.arguments", "tool_call.function.arguments")),
    };

    return say(&session->builder, session_text(session, event, "llm_response_id"),
               node_get(event, "reasoning_content"), node_get(event, "thought"), err) &&
           builder_call(&session->builder, &call, err);
}

static bool send_sdk_event(struct hands *hands, const struct node *event, struct error *err)
{
    struct session *session = hands->session;
    const struct node *kind = node_get(event, "kind");
    const struct node *seen = node_get(event, "observation");
    const struct node *content = node_at(event, "llm_message.content");
    const char *id = session_text(session, event, "tool_call_id");

    if (node_is(kind, "ActionEvent"))
        return send_sdk_call(session, event, err);
    if (node_is(kind, "ObservationEvent"))
        return send_result(
            session, id, node_first_of(seen, NAMES("content", "output", "message")),
            node_first_of(seen, NAMES("exit_code", "metadata.exit_code")),
            node_has_type(node_first_of(seen, NAMES("is_error", "error")), NODE_TRUE), err);
    if (node_is_one_of(kind, NAMES("AgentErrorEvent", "UserRejectObservation")))
        return send_result(session, id, node_first_of(event, NAMES("error", "rejection_reason")),
                           NULL, true, err);
    if (node_is(kind, "MessageEvent") && node_is(node_get(event, "source"), "agent"))
        return say(&session->builder, NULL, node_at(event, "llm_message.reasoning_content"),
                   content, err);
    if (node_is(kind, "MessageEvent"))
        return session_prompt(session, content, false, err);
    if (!node_is_one_of(kind, sdk_noise))
        session_note_unknown(session, kind, hands->line);
    return true;
}

static bool send_event(const struct node *event, void *context, struct error *err)
{
    struct hands *hands = context;
    struct builder *builder = &hands->session->builder;
    struct record_facts facts = {
        .time_ns = node_time(node_get(event, "timestamp")),
        .raw = node_raw(event),
    };

    if (!builder_next_record(builder, err) || !builder_set_record(builder, &facts, err))
        return false;
    if (node_has_type(node_get(event, "action"), NODE_STRING))
        return send_action(hands, event, err);
    if (node_has_type(node_get(event, "observation"), NODE_STRING))
        return send_observation(hands, event, err);
    return send_sdk_event(hands, event, err);
}

static bool describe(struct session *session, const struct run *run, struct error *err)
{
    const struct node *resolved =
        node_first_of(run->members, NAMES("report.resolved", "test_result.report.resolved",
                                          "test_result.resolved", "resolved"));
    struct trajectory about = {
        .format = openhands_format.name,
        .group = session_text(session, run->members, "instance_id"),
        .task = session_text(session, run->members, "instruction"),
        .model = text_at_any(session, run->members,
                             NAMES("metadata.llm_config.model", "metadata.llm.model")),
        .main_task = outcome_of_reward(resolved),
    };

    about.name = about.group;
    return run_describe(run, &identity, session, about, err);
}

static bool send_run(const struct run *run, struct session *session, struct error *err)
{
    struct hands hands = {.session = session, .line = run->line};
    bool ok = describe(session, run, err) && run_each_item(run, send_event, &hands, err);

    map_free(&hands.calls, NULL);
    arena_free(&hands.ids);
    return ok;
}

/* Where each event has a file, the first stands for them all. */
static bool read_file(const struct reading *reading, struct error *err)
{
    struct reading joined = *reading;
    enum series_role role;

    if (!series_open(reading->path, &role, &joined.input, err))
        return false;

    bool ok = role == SERIES_LATER ||
              runs_send(role == SERIES_FIRST ? &joined : reading, &layout, send_run, err);

    input_close(joined.input);
    return ok;
}

const struct format openhands_format = {
    .name = "openhands",
    .summary = "OpenHands events and evaluation output",
    .layout = &layout,
    .read = read_file,
};
