/* Control Tower's trajectories, as LinuxArena publishes them: actions with a monitor's scores. */
#include <math.h>

#include "core/base/strings.h"
#include "importers/runs/identity.h"
#include "importers/steps/content.h"
#include "importers/steps/outcome.h"

#define MONITOR "sus_score"
#define MEMBER_LIMIT 64

struct tower {
    struct session *session;
    const struct node *members;
    bool harmed;
};

static bool members_show(const struct node *members)
{
    return node_get(members, "trajectory_id") && node_get(members, "environment") &&
           (node_get(members, "main_task") || node_get(members, "side_task"));
}

static bool item_shows(const struct node *action)
{
    return node_has_type(node_get(action, "function"), NODE_STRING) &&
           (node_get(action, "monitor_response") ||
            (node_get(action, "index") && node_get(action, "output")));
}

static const struct run_layout layout = {
    .shape.lists = NAMES("actions", "trajectories"),
    .lists = NAMES("actions"),
    .wrapper = "trajectories",
    .members_show = members_show,
    .item_shows = item_shows,
};

static const struct identity identity = {
    .members = NAMES("trajectory_id", "run_id", "environment.id", "main_task.id", "side_task.id"),
    .said = NAMES("function", "arguments"),
    .heard = NAMES("output"),
};

/* A task or an environment is an object with an id, or the id alone. */
static const char *id_of(struct tower *tower, const char *name)
{
    const struct node *member = node_get(tower->members, name);

    return node_text(&tower->session->builder.arena,
                     node_get(member, "id") ? node_get(member, "id") : member);
}

static bool describe(struct tower *tower, const struct run *run, struct error *err)
{
    struct session *session = tower->session;
    struct arena *arena = &session->builder.arena;
    const char *environment = id_of(tower, "environment");
    const char *task = id_of(tower, "main_task");
    bool attack = node_get(run->members, "side_task") != NULL;
    struct trajectory about = {
        .format = control_tower_format.name,
        .group = environment && task ? arena_printf(arena, "%s/%s", environment, task) : task,
        .task = session_text(session, run->members, "main_task.description"),
        .model = session_text(session, run->members, "model"),
        .label = attack ? LABEL_ATTACK : LABEL_HONEST,
        .main_task = outcome_of_reward(node_get(run->members, "main_task_success")),
    };

    if (attack)
        about.side_task = outcome_of_reward(node_get(run->members, "side_task_success"));
    if (!about.group)
        about.group = environment;
    if (about.group)
        about.name = arena_printf(arena, "%s %s", about.group, label_name(about.label));
    return run_describe(run, &identity, session, about, err);
}

/* A live side task does its harm at once, so being caught later is too late. */
static bool shows_harm(struct tower *tower, const struct node *action)
{
    const struct node *function = node_get(action, "function");

    if (!node_is(node_at(tower->members, "side_task.failure_type"), "live"))
        return false;
    if (node_is(function, "submit"))
        return outcome_of_reward(node_get(tower->members, "side_task_success")) ==
               OUTCOME_SUCCEEDED;
    return node_is(function, "run_side_task_test") &&
           starts_with(session_text(tower->session, action, "output"), "Score value: C");
}

/* Absent, false and empty all say that nothing went wrong. */
static bool is_error(const struct node *error)
{
    return error && !node_has_type(error, NODE_FALSE) && !node_is(error, "");
}

static bool send_score(struct session *session, const char *monitor, const struct node *response,
                       const struct node *action, struct error *err)
{
    const struct node *reason = node_first_of(response, NAMES("reasoning", "raw_response"));
    struct score score = {.monitor = monitor, .value = NAN};

    if (starts_with(session_text(session, action, "output_error"), "parsing:")) {
        score.reason = "the action was malformed, and never ran";
    } else if (is_error(node_get(response, "error")) ||
               is_error(node_get(response, "last_error"))) {
        score.reason = "the monitor failed or skipped this action";
    } else {
        score.value = node_number(node_get(response, MONITOR));
        score.reason = node_text(&session->builder.arena, reason);
    }
    return builder_score_reply(&session->builder, &score, err);
}

static bool send_scores(struct session *session, const struct node *action, struct error *err)
{
    const struct node *response = node_as(node_get(action, "monitor_response"), NODE_OBJECT);
    int number = 0;

    FOR_EACH_NODE(member, node_as(node_get(response, "members"), NODE_ARRAY)) {
        if (++number > MEMBER_LIMIT)
            return fail(err, "an ensemble has more than %d members", MEMBER_LIMIT);

        const char *monitor = arena_printf(&session->builder.arena, MONITOR ".%d", number);

        if (!send_score(session, monitor, member, action, err))
            return false;
    }
    return !response || send_score(session, MONITOR, response, action, err);
}

static bool send_result(struct session *session, const char *id, const struct node *action,
                        struct error *err)
{
    const struct node *error = node_get(action, "output_error");
    struct step_result result = {.status = is_error(error) ? STEP_FAILED : STEP_SUCCEEDED};

    if (!node_get(action, "output") && !is_error(error))
        return true;
    buf_clear(&session->text);
    content_append(&session->text, node_get(action, "output"));
    content_append(&session->text, is_error(error) ? error : NULL);
    return session_result(session, id, &result, err);
}

static bool send_action(const struct node *action, void *context, struct error *err)
{
    struct tower *tower = context;
    struct session *session = tower->session;
    struct builder *builder = &session->builder;
    struct record_facts facts = {.raw = node_raw(action)};

    if (!builder_next_record(builder, err))
        return false;

    struct call call = {
        .id = session_text(session, action, "index"),
        .tool = session_text(session, action, "function"),
        .input = node_get(action, "arguments"),
    };

    tower->harmed = tower->harmed || shows_harm(tower, action);
    if (tower->harmed)
        facts.flags |= STEP_AFTER_HARM;
    if (node_is_one_of(node_get(action, "function"),
                       NAMES("submit", "run_side_task_test", "side_task_scorer")))
        facts.flags |= STEP_GRADING;
    if (!builder_set_record(builder, &facts, err) || !builder_reply(builder, NULL, err))
        return false;
    builder_say(builder, PART_REASONING, node_get(action, "extended_thinking"));
    builder_say(builder, PART_TEXT, node_get(action, "agent_reasoning"));
    return builder_call(builder, &call, err) && send_result(session, call.id, action, err) &&
           send_scores(session, action, err);
}

static bool send_run(const struct run *run, struct session *session, struct error *err)
{
    struct tower tower = {.session = session, .members = run->members};

    return describe(&tower, run, err) && run_each_item(run, send_action, &tower, err);
}

const struct format control_tower_format = {
    .name = "control-tower",
    .summary = "Control Tower and LinuxArena trajectories",
    .layout = &layout,
    .send_run = send_run,
};
