/* What a recording's trajectory says of its subject: a command, a target or a collector. */
#pragma once

#include "tui/record/recording.h"

/*
 * Fills in what the plan's `about` leaves open. The strings are the plan's, the sandbox's or the
 * arena's. Fails only if memory runs out.
 */
MUST_USE bool subject_describe(struct trajectory *about, const struct recording_plan *plan,
                               const struct sandbox *sandbox, struct arena *arena,
                               struct error *err);
