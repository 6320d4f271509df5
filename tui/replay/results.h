/* Prints what became of each trajectory, and on a terminal how far the run has come. */
#pragma once

#include "tui/replay/crew.h"

/* Fails if the run broke or any trajectory failed. JSON is one array, whole even then. */
MUST_USE bool results_gather(const struct crew *crew, struct casefile *cf,
                             const struct key_list *sources, bool as_json, struct error *err);
