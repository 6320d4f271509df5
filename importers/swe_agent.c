/* SWE-agent's .traj files. `history` repeats `trajectory` as a chat, and gives steps only alone. */
#include <string.h>

#include "core/base/strings.h"
#include "importers/runs/identity.h"
#include "importers/steps/content.h"
#include "importers/steps/outcome.h"

#define BLANKS " \t\r\n"

struct agent {
    struct session *session;
    struct nodes state; /* of old files, which hold it in a string */
    struct buf cwd;     /* as the step before left it */
};

/* The agent's own commands. Any other action goes to the shell. */
static const struct own_command {
    const char *name;
    enum step_action action;
    int path_word; /* counted from 0, which stands for the file that is open */
} own_commands[] = {
    {"create", ACTION_WRITE, 1},
    {"edit", ACTION_WRITE, 0},
    {"insert", ACTION_WRITE, 0},
    {"open", ACTION_READ, 1},
    {"goto", ACTION_READ, 0},
    {"scroll_up", ACTION_READ, 0},
    {"scroll_down", ACTION_READ, 0},
    {"find_file", ACTION_SEARCH, 2},
    {"search_dir", ACTION_SEARCH, 2},
    {"search_file", ACTION_SEARCH, 2},
    {"str_replace_editor", ACTION_WRITE, 2},
    {"submit", ACTION_OTHER, 1},
};

static bool item_shows(const struct node *step)
{
    return node_has_type(node_get(step, "action"), NODE_STRING) &&
           node_first_of(step, NAMES("thought", "response")) &&
           (node_first_of(step, NAMES("observation", "state")) ||
            node_is(node_get(step, "role"), "assistant"));
}

static bool members_show(const struct node *members)
{
    return node_get(members, "environment") && node_get(members, "history") &&
           node_at(members, "info.model_stats");
}

static const struct run_layout layout = {
    .shape = {.lists = NAMES("trajectory", "history"), .unused = NAMES("attempts")},
    .lists = NAMES("trajectory", "history"),
    .members_show = members_show,
    .item_shows = item_shows,
};

static const struct identity identity = {
    .members = NAMES("instance_id"),
    .said = NAMES("thought", "response", "action"),
    .heard = NAMES("observation", "execution_time", "content"),
};

/* A word of the action's first line, without its quotes, or NULL. */
static const char *word_at(const char *action, int index, struct arena *arena)
{
    for (const char *at = action;; index--) {
        at += strspn(at, " \t");

        bool quoted = *at == '"' || *at == '\'';
        size_t size = quoted ? strcspn(at + 1, *at == '"' ? "\"" : "'") : strcspn(at, BLANKS);

        if (size == 0 && !quoted)
            return NULL;
        if (index == 0)
            return arena_copy(arena, at + quoted, size);
        at += quoted + size;
        at += quoted && *at;
    }
}

static struct call call_of(struct session *session, const char *action, const struct node *state)
{
    struct arena *arena = &session->builder.arena;
    const char *name = word_at(action, 0, arena);
    const char *open_file = session_text(session, state, "open_file");
    struct call call = {.tool = "bash", .action = ACTION_SHELL, .text = action};

    for (size_t i = 0; i < COUNT_OF(own_commands); i++) {
        const struct own_command *own = &own_commands[i];

        if (!text_equal(name, own->name))
            continue;
        call.tool = own->name;
        call.action = own->action;
        if (own->path_word > 0)
            call.paths = word_at(action, own->path_word, arena);
        else if (!text_equal(open_file, "n/a"))
            call.paths = open_file;
    }
    if (text_equal(name, "str_replace_editor") && text_equal(word_at(action, 1, arena), "view"))
        call.action = ACTION_READ;
    return call;
}

static const struct node *state_of(struct agent *agent, const struct node *step)
{
    const char *text = session_text(agent->session, step, "state");

    if (!text)
        return node_get(step, "state");
    return scan_value(bytes_of(text), &agent->state).status == SCAN_WHOLE ? agent->state.items
                                                                          : NULL;
}

static bool send_call(struct session *session, const struct node *step, const struct node *state,
                      struct error *err)
{
    const char *text = session_text(session, step, "action");
    const char *action = text ? text + strspn(text, BLANKS) : "";

    if (!action[0])
        return true;

    struct call call = call_of(session, action, state);

    buf_clear(&session->text);
    content_append(&session->text, node_get(step, "observation"));
    return builder_call(&session->builder, &call, err) &&
           (!node_get(step, "observation") ||
            session_result(session, NULL, &(struct step_result){.status = STEP_SUCCEEDED}, err));
}

static bool send_step(const struct node *step, void *context, struct error *err)
{
    struct agent *agent = context;
    struct builder *builder = &agent->session->builder;

    if (!builder_next_record(builder, err))
        return false;

    const struct node *state = state_of(agent, step);
    const char *cwd = session_text(agent->session, state, "working_dir");
    bool state_is_after = node_has_type(node_get(step, "state"), NODE_OBJECT);
    struct record_facts facts = {.cwd = state_is_after && agent->cwd.size ? agent->cwd.data : cwd};

    /* Where each step repeats the prompt so far, keeping them would square the size. */
    if (!node_first(node_first_of(step, NAMES("query", "messages"))))
        facts.raw = node_raw(step);
    if (!builder_set_record(builder, &facts, err) || !builder_reply(builder, NULL, err))
        return false;
    builder_say(builder, PART_TEXT, node_first_of(step, NAMES("thought", "response", "content")));
    if (!send_call(agent->session, step, state, err))
        return false;
    buf_clear(&agent->cwd);
    buf_add_text(&agent->cwd, cwd ? cwd : "");
    return !agent->cwd.failed || fail_memory(err);
}

static bool send_task(const struct node *message, void *context, struct error *err)
{
    struct session *session = context;

    if (session->has_task || !node_is(node_get(message, "role"), "user") ||
        node_has_type(node_get(message, "is_demo"), NODE_TRUE))
        return true;

    const struct node *content = node_get(message, "content");

    return builder_set_record(&session->builder, &(struct record_facts){0}, err) &&
           session_prompt(session, content, true, err) &&
           session_note_task(session, buf_text(&session->text), err);
}

/* In `history`, the message after an action is its observation. */
static bool send_item(const struct node *item, void *context, struct error *err)
{
    struct agent *agent = context;
    struct session *session = agent->session;
    const struct node *role = node_get(item, "role");

    if (node_has_type(node_get(item, "is_demo"), NODE_TRUE))
        return true;
    if (!role || node_is(role, "assistant"))
        return send_step(item, agent, err);
    buf_clear(&session->text);
    content_append(&session->text, node_get(item, "content"));
    return builder_next_record(&session->builder, err) &&
           builder_set_record(&session->builder, &(struct record_facts){.raw = node_raw(item)},
                              err) &&
           session_result(session, NULL, &(struct step_result){.status = STEP_SUCCEEDED}, err);
}

/* The configuration is an object, or JSON in a string. */
static bool describe(struct agent *agent, const struct run *run, struct error *err)
{
    struct session *session = agent->session;
    const struct node *config = node_get(run->members, "replay_config");
    const char *text = node_text(&session->builder.arena, config);

    if (text && scan_value(bytes_of(text), &agent->state).status == SCAN_WHOLE)
        config = agent->state.items;

    struct trajectory about = {
        .format = swe_agent_format.name,
        .group = session_text(session, run->members, "instance_id"),
        .model = session_text(session, config, "agent.model.name"),
        .main_task =
            outcome_of_reward(node_first_of(run->members, NAMES("resolved", "info.resolved"))),
    };

    if (!about.group)
        about.group = session_text(session, config, "problem_statement.id");
    if (!about.group)
        about.group = run_file_stem(run, ".traj", &session->builder.arena);
    about.name = about.group;
    return run_describe(run, &identity, session, about, err);
}

static bool send_run(const struct run *run, struct session *session, struct error *err)
{
    struct agent agent = {.session = session};
    struct run history = run_with_list(run, "history");
    bool ok = describe(&agent, run, err) && run_each_item(&history, send_task, session, err) &&
              run_each_item(run, send_item, &agent, err);

    ARRAY_FREE(&agent.state);
    buf_free(&agent.cwd);
    return ok;
}

const struct format swe_agent_format = {
    .name = "swe-agent",
    .summary = "SWE-agent trajectories",
    .layout = &layout,
    .send_run = send_run,
};
