/*
 * The entry is this program, run as the first process of a sandbox that shares the host's kernel.
 * It forks the command, which joins the capture only then: the launcher's mounts and namespaces
 * are never recorded, and all that the command does is. It also tells what a launcher cannot:
 * that the command was started, and its exact wait status.
 */
#pragma once

#include "bpf/sandbox/sandbox.h"

/* A launcher is to run `sandbox->program ENTRY_WORD`, and pass on these descriptors. */
#define ENTRY_WORD "--sandbox-entry"

enum entry_descriptor {
    ENTRY_LINE = 3, /* a socket: entry_news out, entry_order in */
    ENTRY_BRIEF,    /* a file: entry_brief, the arguments, the environment */
    ENTRY_CAPTURE,
    ENTRY_STDIN, /* the command's streams; the launcher's own go to a log */
    ENTRY_STDOUT,
    ENTRY_STDERR,
    ENTRY_DESCRIPTOR_END
};

struct entry_brief {
    sigset_t blocked;
    sigset_t ignored;
    uid_t uid;
    gid_t gid;
    size_t argument_count;
    size_t variable_count;
    bool joins_capture;
    bool leaves_session;
};

/* The command sends the first, just before its exec. Each later one has a wait status. */
struct entry_news {
    int status;
};

struct entry_order {
    int signal;
    int to_group;
};

/* All that runs inside. */
_Noreturn void entry_main(void);

/* The steps of sandbox_prepare, sandbox_exec, sandbox_launched and sandbox_outcome. */
MUST_USE bool entry_open(struct sandbox *sandbox, struct error *err);
MUST_USE bool entry_hand_over(const struct sandbox *sandbox, const struct capture *capture,
                              struct error *err);
MUST_USE bool entry_await(struct sandbox *sandbox, struct error *err);
MUST_USE bool entry_outcome(struct sandbox *sandbox, int *status, struct error *err);

void entry_signal(const struct entry *entry, int number, bool to_group);

/* The command's pid, as this process sees it. */
pid_t entry_command(const struct entry *entry);

/* Readable when entry_take_status has something to take, or -1. */
int entry_descriptor(const struct entry *entry);

/* Takes the next wait status of the command, without waiting. False if there is none. */
bool entry_take_status(struct entry *entry, int *status);

/* Ends the sandbox if it still runs. Accepts NULL. */
void entry_close(struct entry *entry);
