/* The runner's shells: a new one for a call, or one that is kept. Start from zero, with `home`. */
#pragma once

#include "tui/replay/errand.h"

#define MOST_LEFT_OUTPUTS 64

struct shell {
    pid_t pid;  /* also of its process group; 0 for none */
    int exited; /* a pidfd */
    int input;  /* of a kept shell; otherwise -1 */
    int output;
    int report; /* its status and folder */
};

struct shells {
    const char *home;
    struct shell kept;
    int left_outputs[MOST_LEFT_OUTPUTS]; /* which background processes may still write to */
    size_t left_count;
};

/* Forgets the shells that have ended since the last call. */
void shells_reap(struct shells *shells);

/* Runs the errand's text, starting any new shell in the current folder. Sets errno on failure. */
MUST_USE bool shells_run(struct shells *shells, const struct errand *errand, struct answer *answer);
