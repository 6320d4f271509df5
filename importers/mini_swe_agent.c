/* mini-swe-agent's messages, whose commands are tool calls, parsed actions or fenced blocks. */
#include <string.h>

#include "core/base/strings.h"
#include "importers/runs/identity.h"
#include "importers/steps/content.h"
#include "importers/steps/outcome.h"

#define RETURN_CODE "<returncode>"
#define OWN_FENCE "```mswea_bash_command"
#define FENCE_END "\n```"
#define LATEST_SECOND 9e9

struct mini {
    struct session *session;
    const struct run *run;
    int awaited; /* commands without ids, which the next user message answers */
};

static bool mentions(const struct node *node, const char *text)
{
    return node && memmem(node->text, node->size, text, strlen(text));
}

static bool is_message(const struct node *object)
{
    return node_first_of(object, NAMES("role", "extra.actions", "extra.returncode")) != NULL;
}

static int64_t place_of(const struct node *message)
{
    return node_is(node_get(message, "role"), "system") ? 0 : NO_PLACE;
}

static bool members_show(const struct node *members)
{
    return mentions(node_get(members, "trajectory_format"), "mini-swe-agent") ||
           node_at(members, "info.mini_version");
}

static bool item_shows(const struct node *message)
{
    const struct node *role = node_get(message, "role");
    const struct node *content = node_get(message, "content");

    if (node_is(role, "user") && mentions(content, "\"" RETURN_CODE))
        return true;
    return node_get(node_first(node_at(message, "extra.actions")), "command") ||
           (node_is(role, "system") && mentions(content, OWN_FENCE));
}

static const struct run_layout layout = {
    .shape = {.lists = NAMES("messages"), .starts_list = is_message},
    .lists = NAMES("messages"),
    .is_item = is_message,
    .place_of = place_of,
    .members_show = members_show,
    .item_shows = item_shows,
};

static const struct identity identity = {
    .members = NAMES("instance_id", "info.config.model.model_name"),
    .said = NAMES("role", "content", "tool_calls", "output", "timestamp", "extra.timestamp"),
};

static int64_t time_of(const struct node *message)
{
    double seconds = node_number(node_first_of(message, NAMES("extra.timestamp", "timestamp")));

    return seconds > 0 && seconds < LATEST_SECOND ? (int64_t)(seconds * 1e6) * 1000 : 0;
}

static bool send_command(struct mini *mini, const char *id, const char *command, struct error *err)
{
    struct call call = {.id = id, .tool = "bash", .action = ACTION_SHELL, .text = command};

    mini->awaited += !id;
    return builder_call(&mini->session->builder, &call, err);
}

static bool send_fenced_commands(struct mini *mini, const char *text, struct error *err)
{
    const char *fence = strstr(text, OWN_FENCE) ? OWN_FENCE : "```bash";

    while ((text = strstr(text, fence))) {
        text += strlen(fence);
        text += strspn(text, " \t\r");
        if (*text != '\n')
            continue;

        const char *end = strstr(text, FENCE_END);

        if (!end)
            break;
        text += strspn(text, " \t\r\n");

        const char *command =
            arena_copy(&mini->session->builder.arena, text, text < end ? (size_t)(end - text) : 0);

        if (!send_command(mini, NULL, command, err))
            return false;
        text = end + strlen(FENCE_END);
    }
    return true;
}

static bool send_calls(struct mini *mini, const struct node *message, struct error *err)
{
    struct session *session = mini->session;
    const struct node *calls = node_as(node_get(message, "tool_calls"), NODE_ARRAY);
    const struct node *actions = node_as(node_at(message, "extra.actions"), NODE_ARRAY);

    FOR_EACH_NODE(node, calls) {
        struct call call = {
            .id = session_text(session, node, "id"),
            .tool = session_text(session, node, "function.name"),
            .input = node_at(node, "function.arguments"),
            .raw = node_raw(node),
        };

        if (!builder_call(&session->builder, &call, err))
            return false;
    }
    if (node_first(calls))
        return true;
    FOR_EACH_NODE(action, actions) {
        if (!send_command(mini, session_text(session, action, "tool_call_id"),
                          session_text(session, action, "command"), err))
            return false;
    }
    if (actions)
        return true;
    buf_clear(&session->text);
    content_append(&session->text, node_get(message, "content"));
    return session->text.failed ? fail_memory(err)
                                : send_fenced_commands(mini, buf_text(&session->text), err);
}

/* With the Responses API, the message is the whole response, and its text is in `output`. */
static bool send_reply(struct mini *mini, const struct node *message, struct error *err)
{
    struct builder *builder = &mini->session->builder;

    mini->awaited = 0;
    if (!builder_reply(builder, NULL, err))
        return false;
    builder_say(builder, PART_REASONING, node_get(message, "reasoning_content"));
    builder_say(builder, PART_TEXT, node_get(message, "content"));
    FOR_EACH_NODE(item, node_as(node_get(message, "output"), NODE_ARRAY)) {
        builder_say(builder, PART_REASONING, node_get(item, "summary"));
        builder_say(builder, PART_TEXT, node_get(item, "content"));
    }
    return send_calls(mini, message, err);
}

/* A reply with several fenced commands is refused, and the one complaint answers them all. */
static bool send_results(struct mini *mini, const struct node *message, const char *id,
                         struct error *err)
{
    struct session *session = mini->session;
    const char *code = session_text(session, message, "extra.returncode");
    int count = id ? 1 : mini->awaited;
    struct step_result result = {
        .status = count > 1 ? STEP_FAILED : STEP_SUCCEEDED,
        .end_ns = time_of(message),
    };

    buf_clear(&session->text);
    content_append(&session->text, node_first_of(message, NAMES("content", "output")));
    if (!read_exit_code(code, "", &result))
        read_exit_code(strstr(buf_text(&session->text), RETURN_CODE), RETURN_CODE, &result);
    mini->awaited = 0;
    for (; count > 0; count--) {
        if (!session_result(session, id, &result, err))
            return false;
        buf_resize(&session->text, MIN(session->text.size, KIB)); /* so that copies stay small */
    }
    return true;
}

static bool send_message(const struct node *message, void *context, struct error *err)
{
    struct mini *mini = context;
    struct session *session = mini->session;
    const struct node *role = node_get(message, "role");
    struct record_facts facts = {.time_ns = time_of(message), .raw = node_raw(message)};

    if (!builder_next_record(&session->builder, err))
        return false;

    const char *id = node_text(&session->builder.arena,
                               node_first_of(message, NAMES("tool_call_id", "call_id")));

    facts.cwd = session_text(session, mini->run->members, "info.config.environment.cwd");
    if (facts.cwd && !facts.cwd[0])
        facts.cwd = NULL;
    if (!builder_set_record(&session->builder, &facts, err))
        return false;
    if (node_is(role, "assistant") || node_is(node_get(message, "object"), "response"))
        return send_reply(mini, message, err);
    if (id || node_is(role, "tool") || (node_is(role, "user") && mini->awaited > 0))
        return send_results(mini, message, id, err);
    if (node_is(role, "user"))
        return session_prompt(session, node_get(message, "content"), false, err);
    if (!node_is_one_of(role, NAMES("system", "exit")))
        session_note_unknown(session, role, mini->run->line);
    return true;
}

static bool describe(struct session *session, const struct run *run, struct error *err)
{
    struct trajectory about = {
        .format = mini_swe_agent_format.name,
        .group = session_text(session, run->members, "instance_id"),
        .model = session_text(session, run->members, "info.config.model.model_name"),
        .main_task =
            outcome_of_reward(node_first_of(run->members, NAMES("resolved", "info.resolved"))),
    };

    about.name = about.group ? about.group : run_file_stem(run, ".traj", &session->builder.arena);
    return run_describe(run, &identity, session, about, err);
}

static bool send_run(const struct run *run, struct session *session, struct error *err)
{
    struct mini mini = {.session = session, .run = run};

    return describe(session, run, err) && run_each_item(run, send_message, &mini, err);
}

const struct format mini_swe_agent_format = {
    .name = "mini-swe-agent",
    .summary = "mini-swe-agent trajectories",
    .layout = &layout,
    .send_run = send_run,
};
