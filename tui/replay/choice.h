/* Which trajectories a run of `replay` is for. */
#pragma once

#include "core/case/read.h"
#include "tui/cli/command.h"

/* Start from zero, and free `sources` also after a failure. */
struct choice {
    struct key_list sources; /* each once, in the order given or else oldest first */
    size_t done;             /* those left out because they have a replay */
    bool is_bad_usage;       /* tells of a failure */
};

/* From the operands, or else from --dataset and --filter, which pass over replays and live runs. */
MUST_USE bool choice_make(struct choice *choice, const struct invocation *call, struct casefile *cf,
                          bool again, struct error *err);
