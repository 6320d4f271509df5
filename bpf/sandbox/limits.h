/*
 * Limits on the memory and the number of processes of all that joins them. They are cgroups:
 * children of the caller's own under cgroup v1, and under v2 of the nearest one that can have them.
 */
#pragma once

#include <limits.h>

#include "core/base/error.h"

enum limit_kind {
    LIMIT_MEMORY,    /* in bytes, with no swap */
    LIMIT_PROCESSES, /* threads count too */
    LIMIT_COUNT
};

/* Plain data, which another process may read the counts through. */
struct limits {
    struct limit_group {
        char folder[PATH_MAX]; /* under v2, the same for both */
        bool is_v2;
        int lease; /* a descriptor of the maker's, or -1 if the group before has it */
    } groups[LIMIT_COUNT];
};

/* Needs root. Call limits_remove also after a failure. */
MUST_USE bool limits_create(struct limits *limits, const int64_t amounts[LIMIT_COUNT],
                            struct error *err);

MUST_USE bool limits_join(const struct limits *limits, struct error *err);

/* How often a process has been killed, or a fork refused, because of this limit. */
int64_t limits_times_reached(const struct limits *limits, enum limit_kind kind);

/* Sends a signal, or 0 for none, to each process inside, and returns their number. */
int limits_signal(const struct limits *limits, int signal);

/* They must be empty. */
void limits_remove(const struct limits *limits);
