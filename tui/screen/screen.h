/* The full-screen investigator. */
#pragma once

#include "core/case/case.h"
#include "tui/screen/request.h"

/* Whether stdin and stdout are a terminal that can hold the screen. */
bool screen_available(void);

/* Has the next screen start with the mouse on. */
void screen_want_mouse(void);

/*
 * Runs until the user quits, and restores the terminal. Borrows the case. `notice`, if not NULL, is
 * at the foot until the first key.
 */
MUST_USE bool screen_run_saying(struct casefile *cf, const char *notice, struct error *err);

/* Likewise, opening on the view that a general key asks for. */
MUST_USE bool screen_run_view(struct casefile *cf, enum request request, struct error *err);

/* A recording that this process started, and so answers for. */
struct watched_run {
    int output;       /* a file, whose end is shown under every view */
    bool is_attached; /* there is no command of ours to end */
    bool (*is_running)(void *context);
    void *context;
    bool end_wanted; /* set if the user, on quitting, chose to end it and not to detach */
};

/* Likewise, opening on a trajectory unless that is 0. `run` may be NULL. */
MUST_USE bool screen_run_at(struct casefile *cf, int64_t trajectory, struct watched_run *run,
                            struct error *err);
