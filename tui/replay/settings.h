#pragma once

#include "bpf/sandbox/limits.h"
#include "bpf/sandbox/stage.h"

/* What holds for every trajectory of one run of the command. Limits are for each trajectory. */
struct replay_settings {
    const char *sources[GIVEN_LAYERS];
    const char *default_place; /* of the workspace, for a source that does not say */
    int64_t timeout_ns;
    int64_t step_timeout_ns;
    int64_t memory;
    int64_t processes;
    int64_t disk;
    int64_t jobs;
    bool again;
    struct stage stage; /* once prepared */
};
