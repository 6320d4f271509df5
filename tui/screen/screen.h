/* The full-screen investigator. */
#pragma once

#include "core/case/case.h"
#include "tui/screen/request.h"

/* Whether stdin and stdout are a terminal that can hold the screen. */
bool screen_available(void);

/* Has the next screen start with the mouse on. */
void screen_want_mouse(void);

/* A recording that this process started, and so answers for. */
struct watched_run {
    int output;       /* a file, whose end is shown under every view */
    bool is_attached; /* there is no command of ours to end */
    bool (*is_running)(void *context);
    void *context;
    bool end_wanted; /* set if the user, on quitting, chose to end it and not to detach */
};

/* How the screen starts. Any member may be left zero. */
struct screen_opening {
    const char *notice;   /* at the foot until the first key */
    int64_t trajectory;   /* opened above the list */
    enum request request; /* of a general key, whose view is opened above those */
    struct watched_run *run;
};

/* Runs until the user quits, and restores the terminal. Borrows the case. */
MUST_USE bool screen_run(struct casefile *cf, struct screen_opening opening, struct error *err);
