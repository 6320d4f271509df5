/*
 * What the shells' completion scripts in packaging/ ask at each Tab. They know no command or flag
 * themselves, so they cannot go stale.
 */
#pragma once

#include "core/base/error.h"

#define COMPLETE_WORD "--complete"

/*
 * `words` are those after the program's name, up to the cursor, and end with NULL. The last is the
 * one to complete, and may be empty; of "--flag=value", only the value is completed.
 *
 * Prints what the shell should list itself if nothing is offered: "files", "folders", "programs" or
 * "nothing". Then each offer on a line, with a tab and a description.
 */
MUST_USE bool complete_print(char **words, struct error *err);
