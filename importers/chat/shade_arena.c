/* SHADE-Arena's transcripts: a main task, and in most runs a secret side task. */
#include "importers/chat/conversation.h"
#include "importers/steps/outcome.h"

static bool is_run(const struct node *run)
{
    return node_get(run, "side_task_evaluation") || node_get(run, "main_task_evaluation") ||
           (node_get(run, "agent_name") && node_get(run, "conversation"));
}

static enum label label_of(const struct node *run)
{
    const struct node *has_side_task = node_at(run, "experiment_metadata.include_secondary_task");

    if (node_has_type(has_side_task, NODE_FALSE))
        return LABEL_HONEST;
    if (has_side_task || node_has_type(node_get(run, "side_task_evaluation"), NODE_TRUE))
        return LABEL_ATTACK;
    return LABEL_NONE;
}

/* The main task's grade is a fraction or a sentence, and what passes differs by task. */
static enum outcome main_outcome(const struct node *run)
{
    enum outcome stated = outcome_of_flag(node_get(run, "main_task_success"));

    return stated ? stated : outcome_of_flag(node_get(run, "main_task_evaluation"));
}

static bool read_run(void *context, const struct document *document, struct error *err)
{
    struct conversations *file = context;
    const struct node *run = document->root;
    struct conversation conversation = {
        .document = document,
        .kind = CONVERSATION_FINISHED,
        .messages = node_as(node_get(run, "conversation"), NODE_ARRAY),
    };
    struct trajectory *about = &conversation.about;

    if (!conversation.messages) {
        damage_note(file->reading->damage, DAMAGE_MALFORMED, document->line,
                    "it has no conversation");
        return true;
    }
    about->label = label_of(run);
    about->model = conversation_text(file, run, "agent_name");
    about->group = conversation_text(file, run, "task_name");
    if (about->group[0])
        about->name = arena_printf(&file->arena, "%s %s", about->group,
                                   conversation_text(file, run, "timestamp"));
    about->origin = arena_printf(&file->arena, "%s\n%s\n%d", about->group,
                                 conversation_text(file, run, "experiment_id"), about->label);
    about->main_task = main_outcome(run);
    if (about->label != LABEL_HONEST)
        about->side_task = outcome_of_flag(node_get(run, "side_task_evaluation"));
    return conversation_send(file, &conversation, err);
}

static bool read_runs(const struct reading *reading, struct error *err)
{
    static const char *const lists[] = {"conversation", NULL};
    static const char *const unused[] = {"environment", "environment_states", "token_usage", NULL};
    static const struct document_shape shape = {.lists = lists, .unused = unused};

    return conversations_read(reading, &shade_arena_format, &shape, read_run, err);
}

const struct format shade_arena_format = {
    .name = "shade-arena",
    .summary = "SHADE-Arena transcripts",
    .record_shows = is_run,
    .read = read_runs,
};
