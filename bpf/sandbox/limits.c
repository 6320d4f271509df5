#include "bpf/sandbox/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bpf/cgroup.h"
#include "bpf/controls.h"
#include "bpf/lease.h"
#include "core/base/strings.h"

/* Each pair of files is for cgroup v1 and v2. */
static const struct controller {
    const char *name;
    const char *limit[2];
    const char *events[2];
    const char *event;
} controllers[LIMIT_COUNT] = {
    [LIMIT_MEMORY] = {"memory",
                      {"memory.limit_in_bytes", "memory.max"},
                      {"memory.oom_control", "memory.events"},
                      "oom_kill "},
    [LIMIT_PROCESSES] = {"pids", {"pids.max", "pids.max"}, {"pids.events", "pids.events"}, "max "},
};

/* Copies what follows `mark` in the first line that holds it. */
static bool read_after(const char *folder, const char *name, const char *mark, char rest[PATH_MAX])
{
    FILE *file = control_open(folder, name);
    char line[PATH_MAX];
    const char *found = NULL;

    if (!file)
        return false;
    while (!found && fgets(line, sizeof line, file))
        found = strstr(line, mark);
    fclose(file);
    if (found) {
        found += strlen(mark);
        snprintf(rest, PATH_MAX, "%.*s", (int)strcspn(found, "\n"), found);
    }
    return found != NULL;
}

static bool find_v1_parent(const char *controller, char folder[PATH_MAX])
{
    char mark[32], own[PATH_MAX];
    bool found = false;

    snprintf(mark, sizeof mark, ":%s:", controller);
    FILE *mounts =
        read_after("/proc/self", "cgroup", mark, own) ? setmntent("/proc/self/mounts", "re") : NULL;
    if (!mounts)
        return false;
    for (const struct mntent *mount; !found && (mount = getmntent(mounts));) {
        found = text_equal(mount->mnt_type, "cgroup") && hasmntopt(mount, controller) &&
                snprintf(folder, PATH_MAX, "%s%s", mount->mnt_dir, own) < PATH_MAX;
    }
    endmntent(mounts);
    return found;
}

/* A cgroup v2 that holds processes cannot give controllers to its children, so one above must. */
static bool find_v2_parent(char folder[PATH_MAX])
{
    char own[PATH_MAX], rest[PATH_MAX];

    if (!read_after("/proc/self", "cgroup", "0::", own) || !cgroup_find_folder(own, folder))
        return false;
    for (char *slash; (slash = strrchr(folder, '/')); *slash = '\0') {
        if (read_after(folder, "cgroup.subtree_control", "memory", rest) &&
            read_after(folder, "cgroup.subtree_control", "pids", rest))
            return true;
    }
    return false;
}

static bool make_group(struct limits *limits, enum limit_kind kind, struct error *err)
{
    struct limit_group *group = &limits->groups[kind];
    const char *controller = controllers[kind].name;
    char parent[PATH_MAX];

    group->is_v2 = !find_v1_parent(controller, parent);
    if (group->is_v2 && kind > 0 && group[-1].is_v2) {
        *group = group[-1];
        group->lease = -1;
        return true;
    }
    if (group->is_v2 && !find_v2_parent(parent))
        return fail(err,
                    "no cgroup here has the %s controller to give: write \"+memory +pids\" to the "
                    "cgroup.subtree_control of one above this process",
                    controller);
    group->lease = lease_cgroup(parent, group->folder);
    return group->lease >= 0 || fail_errno(err, "cannot make a cgroup in %s", parent);
}

/* The file is missing where the kernel keeps no account of swap. */
static bool forbid_swap(const struct limit_group *group, int64_t memory)
{
    if (group->is_v2)
        return control_write(group->folder, "memory.swap.max", 0) || errno == ENOENT;
    return control_write(group->folder, "memory.memsw.limit_in_bytes", memory) ||
           control_write(group->folder, "memory.swappiness", 0);
}

bool limits_create(struct limits *limits, const int64_t amounts[LIMIT_COUNT], struct error *err)
{
    *limits = (struct limits){0};
    for (enum limit_kind kind = 0; kind < LIMIT_COUNT; kind++) {
        const struct limit_group *group = &limits->groups[kind];
        const char *file;

        if (!make_group(limits, kind, err))
            return fail_within(err, "memory and processes cannot be limited");
        file = controllers[kind].limit[group->is_v2];
        if (!control_write(group->folder, file, amounts[kind]))
            return fail_errno(err, "cannot set %s in %s", file, group->folder);
    }
    return forbid_swap(&limits->groups[LIMIT_MEMORY], amounts[LIMIT_MEMORY]) ||
           fail_errno(err, "cannot keep the sandbox from swapping");
}

bool limits_join(const struct limits *limits, struct error *err)
{
    for (enum limit_kind kind = 0; kind < LIMIT_COUNT; kind++) {
        const struct limit_group *group = &limits->groups[kind];

        /* A lone thread moves without the lock on every fork that a process needs. */
        if (!control_write(group->folder, group->is_v2 ? "cgroup.procs" : "tasks", 0))
            return fail_errno(err, "cannot join %s", group->folder);
    }
    return true;
}

int64_t limits_times_reached(const struct limits *limits, enum limit_kind kind)
{
    const struct limit_group *group = &limits->groups[kind];
    const struct controller *controller = &controllers[kind];
    char count[PATH_MAX];

    if (!read_after(group->folder, controller->events[group->is_v2], controller->event, count))
        return 0;
    return strtoll(count, NULL, 10);
}

int limits_signal(const struct limits *limits, int signal)
{
    FILE *list = control_open(limits->groups[LIMIT_PROCESSES].folder, "cgroup.procs");
    char line[32];
    int count = 0;

    if (!list)
        return 0;
    for (; fgets(line, sizeof line, list); count++) {
        pid_t pid = (pid_t)strtol(line, NULL, 10);

        if (signal && pid > 0)
            kill(pid, signal);
    }
    fclose(list);
    return count;
}

void limits_remove(const struct limits *limits)
{
    for (enum limit_kind kind = 0; kind < LIMIT_COUNT; kind++) {
        const struct limit_group *group = &limits->groups[kind];

        if (*group->folder && group->lease >= 0) {
            rmdir(group->folder);
            close(group->lease);
        }
    }
}
