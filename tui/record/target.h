/* Something that is already running, to which a recording attaches. It is only ever observed. */
#pragma once

#include <limits.h>

#include "bpf/scope.h"
#include "core/base/error.h"

/* What a recording of one lacks. */
#define TARGET_GAP                                                                                 \
    "it was running before the recording began, and what came before is unrecorded; `sysalibi "    \
    "record -- CMD` sees a command from its start"

struct target {
    struct scope scope;
    int process;     /* a pidfd, or -1 */
    int cgroup_news; /* its cgroup.events, or -1 */
    char name[NAME_MAX];
    char source[PATH_MAX];    /* the flag and its value */
    char workspace[PATH_MAX]; /* empty if it is not known */
};

/* The flags that name a target, without their dashes; NULL past the last. */
const char *target_flag(size_t index);

/* Finds what that flag's value names. Call it while still privileged. */
MUST_USE bool target_open(struct target *target, const char *flag, const char *value,
                          struct error *err);

/* Whether the process has ended or, for a cgroup, its last process has. Does not wait. */
bool target_has_ended(const struct target *target);

void target_close(struct target *target);
