/* Errors for a mistyped command or flag, which name the nearest real one. Both return false. */
#pragma once

#include "tui/cli/command.h"

bool fail_unknown_command(const char *word, struct error *err);

/* `word` is as it was typed, with its dashes and any attached value. */
bool fail_unknown_flag(const struct command *command, const char *word, struct error *err);
