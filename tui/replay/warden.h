/*
 * The process of a job that stays root to make sandboxes, one at a time, and to clear them away.
 * It ends a sandbox when told to, when its time is up, and when the job has gone, for any reason.
 * It never looks at what a sandbox holds or says.
 */
#pragma once

#include "bpf/capture.h"
#include "tui/replay/settings.h"

#define MOST_HIDDEN 8

struct sandbox_order {
    char workspace[PATH_MAX]; /* these two are as the sandbox is to see them */
    char home[PATH_MAX];
    char hidden[MOST_HIDDEN][PATH_MAX]; /* resolved, or empty */
};

/* Start from zero. */
struct warden {
    pid_t pid;
    int socket;
    struct limits limits;
};

/* Call it as root, with no threads and no open case; and warden_close even if it fails. */
MUST_USE bool warden_start(struct warden *warden, const struct replay_settings *settings,
                           const struct capture *capture, struct error *err);

/* Starts a sandbox and returns a socket to its runner, or -1. */
MUST_USE int warden_open_sandbox(const struct warden *warden, const struct sandbox_order *order,
                                 struct error *err);

/* Returns once its last process has gone. */
MUST_USE bool warden_end_sandbox(const struct warden *warden, struct error *err);

void warden_close(struct warden *warden);
