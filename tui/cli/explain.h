/* `score --explain`: why rules did or did not fire in one step. */
#pragma once

#include "tui/cli/command.h"

/* Stores nothing, and returns the status to exit with. */
int explain_step(const struct invocation *call);
