/*
 * bubblewrap for hostile commands: it runs as a user that has no account, with no environment and
 * no descriptor of ours, under the filter of filter.h. Everything here needs root.
 */
#pragma once

#include "core/base/error.h"

/* The user and group outside, in a range that no convention gives out. Inside it is nobody. */
#define JAIL_ID 1999999999

/* The process that entered, bubblewrap, its init, and the program that holds it open. */
#define JAIL_OWN_PROCESSES 4

struct jail_plan {
    /* Folders outside. */
    const char *root;
    const char *usr, *etc; /* NULL if the root has a system of its own */
    const char *workspace; /* NULL if it is part of the root */
    const char *shared_memory;

    /* Folders inside, which are made if need be. */
    const char *workspace_at;
    const char *home_at;
};

/*
 * Starts a sandbox and moves this process into it, for good, keeping only the descriptor `kept`.
 * The process stays outside the pid namespace, so that nothing inside can see or signal it; its
 * children are inside. The sandbox ends with it.
 */
MUST_USE bool jail_enter(const struct jail_plan *plan, int kept, struct error *err);

/* Unpacks a tar archive (plain, gzip or zstd) from a sandbox that can write only to `folder`. */
MUST_USE bool jail_unpack(int archive, const char *folder, struct error *err);

/* Copies an open folder in the same way, without what is mounted below it. */
MUST_USE bool jail_copy(int source, const char *folder, struct error *err);
