/*
 * The recorded command, which behaves as if no recorder stood between it and its
 * caller. It shares the recorder's process group, and so the terminal and the keyboard's
 * signals. Signals sent to the recorder alone are passed on, and the recorder stops when it does.
 */
#pragma once

#include <signal.h>

#include "bpf/sandbox/sandbox.h"

struct child {
    struct sandbox *sandbox;
    pid_t pid;      /* of the sandbox's launcher, if there is one */
    int signals;    /* readable when child_tend has something to do */
    int stopped_by; /* the signal, while it is stopped and its caller should be told */
    int interrupt;  /* a signal that asks for an end, if the last child_tend met one */
    bool ended;
    int status;     /* once it has ended: the wait status */
    int exec_error; /* errno if it could not be run; it then ends with 126 or 127 */
    sigset_t inherited_mask;
    struct sigaction inherited_sigchld;
};

/*
 * Runs a prepared sandbox's command, inside the capture if there is one. On failure it was not run.
 * On success this process's signals are held for it until child_release.
 */
MUST_USE bool child_start(struct child *child, struct sandbox *sandbox,
                          const struct capture *capture, struct error *err);

/* For a recording with no command: only holds the signals, as child_start does. */
MUST_USE bool child_await_interrupt(struct child *child, struct error *err);

/* After that: whether a signal has asked this process to end. Does not wait. */
bool child_interrupted(struct child *child);

/* Passes signals on, and notes whether the command has stopped or ended. Does not wait. */
void child_tend(struct child *child);

/* If the command is still stopped, stops this process the same way until it is continued. */
void child_stop_too(struct child *child);

/* Gives this process its signals back, dropping those that were meant for the command. */
void child_release(struct child *child);

/*
 * Ends this process by the signal that ended the command, if one did, so that the caller sees
 * the same wait status. Otherwise returns the status to exit with.
 */
int child_pass_on_status(int status);
