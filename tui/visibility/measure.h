/* Measures one configuration. */
#pragma once

#include "tui/visibility/experiment.h"

/*
 * Returns its row of the matrix, which says so if it could not be measured. The work is done in a
 * forked process, so this one keeps its privilege, and must have no threads and no open case.
 */
MUST_USE json_t *measure(const struct configuration *configuration,
                         const struct experiment_options *options, struct error *err);
