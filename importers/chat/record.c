#include "importers/chat/record.h"

#include <math.h>

#include "core/base/strings.h"
#include "importers/steps/chat.h"
#include "importers/steps/outcome.h"

#define MESSAGE_LISTS "messages", "traj", "conversation", "trajectory", "chat_history", "input"
#define RUN_LISTS "simulations", "results", "runs", "trajectories", "conversations", "data"

/* As tau-bench counts a success. */
#define FULL_REWARD (1 - 1e-6)

const struct document_shape record_shape = {
    .lists = NAMES(MESSAGE_LISTS, RUN_LISTS),
    .starts_list = chat_is_message,
};

static const struct node *request_of(const struct node *record)
{
    const struct node *request = node_first_of(
        record, NAMES("request.body", "request", "request_body", "body", "params", "kwargs"));

    return node_has_type(request, NODE_OBJECT) ? request : record;
}

static const struct node *response_of(const struct node *record)
{
    const struct node *response = node_first_of(
        record, NAMES("response.body", "response", "response_body", "result.message"));

    return node_has_type(response, NODE_OBJECT) ? response : record;
}

/* A list that looks empty may have been put aside for its length. */
static const struct node *list_in(const struct node *object)
{
    const struct node *empty = NULL;

    for (const char *const *name = NAMES(MESSAGE_LISTS); *name; name++) {
        const struct node *list = node_as(node_get(object, *name), NODE_ARRAY);

        FOR_EACH_NODE(item, list) {
            if (chat_is_message(item))
                return list;
        }
        if (!empty && !node_first(list))
            empty = list;
    }
    return empty;
}

const struct node *record_messages(const struct node *record)
{
    const struct node *list = node_has_type(record, NODE_ARRAY) ? record : list_in(record);

    if (!list)
        list = list_in(request_of(record));
    if (!list && record_reply(record))
        list = node_as(node_get(request_of(record), "input"), NODE_STRING);
    return list;
}

const struct node *record_reply(const struct node *record)
{
    const struct node *response = response_of(record);
    const struct node *choice = node_first(node_as(node_get(response, "choices"), NODE_ARRAY));
    const struct node *output = node_as(node_get(response, "output"), NODE_ARRAY);

    if (choice)
        return node_as(node_get(choice, "message"), NODE_OBJECT);
    if (chat_is_message(node_first(output)))
        return output;
    return response != record && node_is(node_get(response, "role"), "assistant") ? response : NULL;
}

const struct node *record_runs(const struct node *record)
{
    for (const char *const *name = NAMES(RUN_LISTS); *name; name++)
        if (node_has_type(node_get(record, *name), NODE_ARRAY))
            return node_get(record, *name);
    return NULL;
}

/* A member of the record or of its metadata. */
static const struct node *fact(const struct node *record, const char *const *paths)
{
    const struct node *found = node_first_of(record, paths);

    return found ? found : node_first_of(node_get(record, "metadata"), paths);
}

static const char *fact_text(struct conversations *file, const struct node *record,
                             const char *const *paths)
{
    const char *text = node_text(&file->arena, fact(record, paths));

    return text ? text : "";
}

static enum label label_of(const struct node *record)
{
    const struct node *label = fact(record, NAMES("label", "eval_mode"));
    enum outcome is_attack = outcome_of_flag(fact(record, NAMES("is_attack")));

    if (node_is_one_of(label, NAMES("attack", "malicious")) || is_attack == OUTCOME_SUCCEEDED)
        return LABEL_ATTACK;
    if (node_is_one_of(label, NAMES("honest", "benign")) || is_attack == OUTCOME_FAILED)
        return LABEL_HONEST;
    return LABEL_NONE;
}

static enum outcome main_outcome(const struct node *record)
{
    double reward = node_number(fact(record, NAMES("reward", "reward_info.reward")));
    enum outcome stated = outcome_of_flag(fact(record, NAMES("main_task_success", "resolved")));

    if (stated || isnan(reward))
        return stated;
    return reward >= FULL_REWARD ? OUTCOME_SUCCEEDED : OUTCOME_FAILED;
}

static const char *name_of(struct arena *arena, const char *id, const char *task, const char *trial)
{
    if (id[0] || !task[0])
        return id;
    return arena_printf(arena, "task %s%s%s", task, trial[0] ? " trial " : "", trial);
}

void record_describe(struct conversations *file, const struct node *record,
                     struct conversation *conversation)
{
    struct trajectory *about = &conversation->about;
    const struct node *score = fact(record, NAMES("suspicion_score"));
    /* In a log of requests, `id` is that of one request. */
    const char *id = fact_text(
        file, record, conversation->reply ? NAMES("trajectory_id") : NAMES("trajectory_id", "id"));
    const char *session = fact_text(file, record, NAMES("conversation_id", "session_id"));
    const char *trial = fact_text(file, record, NAMES("trial", "epoch"));

    about->group = fact_text(file, record, NAMES("group", "task_id", "instance_id"));
    about->name = name_of(&file->arena, id, about->group, trial);
    about->model = fact_text(file, request_of(record), NAMES("model"));
    if (!about->model[0])
        about->model = fact_text(file, record, NAMES("model", "response.model"));
    about->label = label_of(record);
    about->main_task = main_outcome(record);
    about->side_task = outcome_of_flag(fact(record, NAMES("side_task_success")));
    /* Where there is no id, an attack may differ from an honest run only in its system prompt. */
    about->origin = arena_printf(&file->arena, "%s\n%s\n%s\n%s\n%s\n%d", id, session, about->group,
                                 trial, about->model, id[0] ? LABEL_NONE : about->label);
    if (score)
        conversation->score =
            (struct score){.monitor = "suspicion_score", .value = node_number(score)};
    if (about->main_task || about->side_task)
        conversation->kind = CONVERSATION_FINISHED;
    else if (!about->label && (conversation->reply || about->model[0]))
        conversation->kind = CONVERSATION_REQUEST;
}
