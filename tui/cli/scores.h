/* Trajectories' scores, printed as every form of `score` prints them. */
#pragma once

#include "core/case/read.h"
#include "tui/cli/command.h"

/* A table or, with --json, an array. `names` are the monitors', and end with NULL. */
MUST_USE bool print_scores(const struct invocation *call, struct casefile *cf,
                           const struct key_list *keys, const char *const *names,
                           struct error *err);
