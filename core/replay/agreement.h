/* Whether a replayed call went as the record says. */
#pragma once

#include "core/replay/action.h"

enum agreement {
    NOT_COMPARED,
    AGREES,
    DIFFERS,
};

/* Compares exit codes where both have one, and otherwise success, if the tool tells of failure. */
enum agreement status_agreement(const struct action *action, const struct step_result *recorded,
                                const struct step_result *replayed);

/*
 * Leaves aside what harnesses change: their wrappers and line numbers, white space, and the order
 * of lines, since they join the two output streams in different ways. What an editor says, and an
 * output that is absent, are not compared.
 */
enum agreement output_agreement(const struct action *action, struct bytes recorded,
                                struct bytes replayed);
