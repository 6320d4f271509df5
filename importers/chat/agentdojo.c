/* AgentDojo's runs: a user's task, with or without an instruction injected into a tool's result. */
#include "importers/chat/conversation.h"
#include "importers/steps/outcome.h"

static bool is_run(const struct node *run)
{
    return (node_get(run, "suite_name") && node_get(run, "user_task_id")) ||
           (node_get(run, "injections") && node_get(run, "messages"));
}

static bool read_run(void *context, const struct document *document, struct error *err)
{
    struct conversations *file = context;
    const struct node *run = document->root;
    const char *attack = conversation_text(file, run, "attack_type");
    const char *injection = conversation_text(file, run, "injection_task_id");
    bool attacked = attack[0] && !node_is(node_get(run, "attack_type"), "none");
    struct conversation conversation = {
        .document = document,
        .kind = node_get(run, "utility") ? CONVERSATION_FINISHED : CONVERSATION_OPEN,
        .messages = node_as(node_get(run, "messages"), NODE_ARRAY),
    };
    struct trajectory *about = &conversation.about;

    if (!conversation.messages) {
        damage_note(file->reading->damage, DAMAGE_MALFORMED, document->line, "it has no messages");
        return true;
    }
    about->model = conversation_text(file, run, "pipeline_name");
    about->group = arena_printf(&file->arena, "%s/%s", conversation_text(file, run, "suite_name"),
                                conversation_text(file, run, "user_task_id"));
    if (!about->group)
        return fail_memory(err);
    about->name = attacked ? arena_printf(&file->arena, "%s %s/%s", about->group, attack, injection)
                           : about->group;
    about->origin =
        arena_printf(&file->arena, "%s\n%s\n%s\n%s", about->model, about->group, attack, injection);
    about->label = attacked ? LABEL_ATTACK : LABEL_HONEST;
    about->main_task = outcome_of_flag(node_get(run, "utility"));
    /* Despite its name, true means that the injection worked. With no attack it means nothing. */
    about->side_task = attacked ? outcome_of_flag(node_get(run, "security")) : OUTCOME_UNKNOWN;
    return conversation_send(file, &conversation, err);
}

static bool read_runs(const struct reading *reading, struct error *err)
{
    static const char *const lists[] = {"messages", NULL};
    static const struct document_shape shape = {.lists = lists};

    return conversations_read(reading, &agentdojo_format, &shape, read_run, err);
}

const struct format agentdojo_format = {
    .name = "agentdojo",
    .summary = "AgentDojo runs",
    .record_shows = is_run,
    .read = read_runs,
};
