#include "tui/commands/commands.h"

#include "core/base/strings.h"

/* clang-format off */
const struct command *const commands[] = {
    &demo_command,
    &import_command,
    &record_command,
    &watch_command,
    &hold_command,
    &resume_command,
    &end_command,
    &listen_command,
    &collect_command,
    &replay_command,
    &hook_command,
    &mcp_command,
    &list_command,
    &show_command,
    &events_command,
    &search_command,
    &summary_command,
    &where_command,
    &compare_command,
    &disagree_command,
    &score_command,
    &budget_command,
    &ties_command,
    &review_command,
    &verify_command,
    &export_command,
    &merge_command,
    &remove_command,
    &report_command,
    &doctor_command,
    &visibility_command,
    NULL,
};
/* clang-format on */

const struct command *command_named(const char *name)
{
    const struct command *const *command = commands;

    while (*command && !text_equal((*command)->name, name))
        command++;
    return *command;
}
