/* The cgroup (v2) that holds a recorded command. It is made inside the caller's own. */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "core/base/error.h"

#define CGROUP_PREFIX "sysalibi-"

struct cgroup;

/* Fails, saying how to get it, if cgroup v2 is missing or cannot be written. */
MUST_USE struct cgroup *cgroup_create(struct error *err);

/* As BPF programs know it. */
uint64_t cgroup_id(const struct cgroup *cgroup);

const char *cgroup_folder(const struct cgroup *cgroup);

MUST_USE bool cgroup_adopt(struct cgroup *cgroup, pid_t pid, struct error *err);

/* Adopts a process if it runs outside, and returns whether it did. */
bool cgroup_bring_back(struct cgroup *cgroup, pid_t pid);

/* Lifts any freeze, as far as that can be done. */
void cgroup_thaw(const struct cgroup *cgroup);

/* True only if the process surely runs, outside this cgroup, and is no descendant of the caller. */
bool cgroup_is_foreign_to(const char *folder, pid_t pid);

/*
 * Removes it with those below it, and frees it even on failure. Processes that are still inside
 * are moved to the caller's cgroup and keep running.
 */
MUST_USE bool cgroup_remove(struct cgroup *cgroup, struct error *err);

/* The same, for one whose maker is dead. Its processes move to the cgroup above it. */
MUST_USE bool cgroup_remove_orphan(const char *folder, struct error *err);

/* Finds the folder of any cgroup, named as in /proc/PID/cgroup. */
MUST_USE bool cgroup_find_folder(const char *name, char folder[PATH_MAX]);

/* Finds the folder of a process's cgroup, unless its parent or the caller is in there too. */
MUST_USE bool cgroup_find_private(pid_t pid, char folder[PATH_MAX]);

/* Moves this process to the cgroup that its parent is in. Sets errno on failure. */
MUST_USE bool cgroup_join_parent_process(void);
