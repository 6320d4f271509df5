#pragma once

#include "bpf/sandbox/sandbox.h"
#include "tui/cli/command.h"

/*
 * Fills a plan from --sandbox and the flags that go with it, all but the command. Returns
 * EXIT_DONE, or reports what is wrong and returns the status to exit with.
 */
MUST_USE int sandbox_flags_read(struct sandbox_plan *plan, const struct invocation *call,
                                struct arena *arena);
