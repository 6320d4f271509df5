/* Goes through a trajectory's steps in a sandbox that has been opened for it. */
#pragma once

#include "bpf/capture.h"
#include "core/mask/mask.h"
#include "tui/replay/settings.h"
#include "tui/replay/take.h"

struct theatre {
    const struct replay_settings *settings;
    struct capture *capture; /* which hands its events to the take */
    const struct limits *limits;
    struct masker *masker; /* to compare with a record that was masked */
    int runner;            /* a socket */
};

/* Fills an empty take. A step that fails, or ends the sandbox, is no failure. */
MUST_USE bool play(const struct theatre *theatre, const struct source *source, struct take *take,
                   struct error *err);
