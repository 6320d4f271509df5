/* Each command is defined in the file of its name. */
#pragma once

#include "tui/cli/command.h"

/* In the order of --help. Ends with NULL. */
extern const struct command *const commands[];

/* NULL if there is none, or for a NULL name. */
const struct command *command_named(const char *name);

/* Runs when no command is named. */
extern const struct command browse_command;

extern const struct command demo_command;
extern const struct command import_command;
extern const struct command record_command;
extern const struct command watch_command;
extern const struct command hold_command; /* with the next two */
extern const struct command resume_command;
extern const struct command end_command;
extern const struct command listen_command;
extern const struct command collect_command;
extern const struct command replay_command;
extern const struct command hook_command;
extern const struct command mcp_command;
extern const struct command list_command;
extern const struct command show_command;
extern const struct command events_command;
extern const struct command search_command;
extern const struct command summary_command;
extern const struct command where_command;
extern const struct command compare_command;
extern const struct command disagree_command;
extern const struct command score_command;
extern const struct command budget_command;
extern const struct command ties_command;
extern const struct command review_command;
extern const struct command verify_command;
extern const struct command export_command;
extern const struct command merge_command;
extern const struct command remove_command;
extern const struct command report_command;
extern const struct command doctor_command;
extern const struct command visibility_command;
