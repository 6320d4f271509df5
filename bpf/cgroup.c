#include "bpf/cgroup.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bpf/controls.h"
#include "bpf/lease.h"
#include "core/base/strings.h"

enum {
    /* Processes can fork while they are moved out, and dying ones cannot be moved. */
    REMOVAL_ATTEMPTS = 200,
    REMOVAL_PAUSE_MS = 10,
};

struct cgroup {
    char parent[PATH_MAX];
    char path[PATH_MAX];
    uint64_t id;
    int lease; /* -1 for an orphan */
};

/* Copies what follows `prefix` on the first line that starts with it. */
static bool read_entry(const char *folder, const char *name, const char *prefix,
                       char value[PATH_MAX])
{
    FILE *file = control_open(folder, name);
    char line[PATH_MAX];
    bool found = false;

    if (!file)
        return false;
    while (!found && fgets(line, sizeof line, file))
        found = starts_with(line, prefix);
    fclose(file);
    if (found) {
        line[strcspn(line, "\n")] = '\0';
        snprintf(value, PATH_MAX, "%s", line + strlen(prefix));
    }
    return found;
}

/* Finds the folder of the cgroup `own`, if this line of mountinfo is a mount that shows it. */
static bool find_in_mount(const char *line, const char *own, char folder[PATH_MAX])
{
    char root[PATH_MAX], point[PATH_MAX];

    if (!strstr(line, " - cgroup2 ") || sscanf(line, "%*s %*s %*s %4095s %4095s", root, point) != 2)
        return false;
    if (!path_within(own, root))
        return false;

    const char *below = text_equal(root, "/") ? own + 1 : own + strlen(root);
    char procs[PATH_MAX];
    /* A later mount may hide this one. */
    return control_path(folder, point, below) && control_path(procs, folder, "cgroup.procs") &&
           access(procs, F_OK) == 0;
}

bool cgroup_find_folder(const char *name, char folder[PATH_MAX])
{
    char *line = NULL;
    size_t capacity = 0;
    bool found = false;
    FILE *mounts = control_open("/proc/self", "mountinfo");
    if (!mounts)
        return false;
    while (!found && getline(&line, &capacity, mounts) > 0)
        found = find_in_mount(line, name, folder);
    free(line);
    fclose(mounts);
    return found;
}

static bool read_process(long pid, const char *file, const char *prefix, char value[PATH_MAX])
{
    char folder[32];

    snprintf(folder, sizeof folder, "/proc/%ld", pid);
    return read_entry(folder, file, prefix, value);
}

static bool find_own_folder(char folder[PATH_MAX])
{
    char own[PATH_MAX];

    return read_entry("/proc/self", "cgroup", "0::", own) && cgroup_find_folder(own, folder);
}

static bool may_be_within(long pid, const char *cgroup)
{
    char name[PATH_MAX];

    return !read_process(pid, "cgroup", "0::", name) || path_within(name, cgroup);
}

bool cgroup_find_private(pid_t pid, char folder[PATH_MAX])
{
    char name[PATH_MAX], parent[PATH_MAX];

    return read_process(pid, "cgroup", "0::", name) &&
           read_process(pid, "status", "PPid:", parent) &&
           !may_be_within(strtol(parent, NULL, 10), name) && !may_be_within(getpid(), name) &&
           cgroup_find_folder(name, folder);
}

static bool make_folder(struct cgroup *cgroup, struct error *err)
{
    struct stat status;

    if (!find_own_folder(cgroup->parent))
        return fail(err, "cgroup v2 is not mounted: mount it with `mount -t cgroup2 none DIR`, or "
                         "boot with systemd.unified_cgroup_hierarchy=1");
    cgroup->lease = lease_cgroup(cgroup->parent, cgroup->path);
    if (cgroup->lease < 0)
        return fail(err,
                    "cannot make a cgroup in %s (%s): use sudo or a cgroup delegated to you; in a "
                    "container, mount cgroup v2 writable",
                    cgroup->parent, strerror(errno));
    if (fstat(cgroup->lease, &status) != 0) {
        error_set_errno(err, "cannot set up %s", cgroup->path);
        rmdir(cgroup->path);
        close(cgroup->lease);
        return false;
    }
    cgroup->id = status.st_ino;
    return true;
}

struct cgroup *cgroup_create(struct error *err)
{
    struct cgroup *cgroup = calloc(1, sizeof *cgroup);

    if (cgroup ? make_folder(cgroup, err) : fail_memory(err))
        return cgroup;
    free(cgroup);
    return NULL;
}

uint64_t cgroup_id(const struct cgroup *cgroup)
{
    return cgroup->id;
}

const char *cgroup_folder(const struct cgroup *cgroup)
{
    return cgroup->path;
}

static bool move_process(long pid, const char *folder)
{
    return control_write(folder, "cgroup.procs", pid);
}

/* By the cgroup's own name, which is random, so that it does not matter where it is mounted. */
static bool runs_outside(long pid, const char *folder)
{
    char name[PATH_MAX], state[PATH_MAX];

    return read_process(pid, "cgroup", "0::", name) && !strstr(name, path_leaf(folder)) &&
           read_process(pid, "status", "State:\t", state) && *state != 'Z' && *state != 'X';
}

bool cgroup_bring_back(struct cgroup *cgroup, pid_t pid)
{
    return runs_outside(pid, cgroup->path) && move_process(pid, cgroup->path);
}

void cgroup_thaw(const struct cgroup *cgroup)
{
    control_write(cgroup->path, "cgroup.freeze", 0);
}

bool cgroup_is_foreign_to(const char *folder, pid_t pid)
{
    char parent[PATH_MAX];

    for (long ancestor = pid; read_process(ancestor, "status", "PPid:", parent);) {
        ancestor = strtol(parent, NULL, 10);
        if (ancestor == getpid())
            return false;
    }
    return runs_outside(pid, folder);
}

bool cgroup_adopt(struct cgroup *cgroup, pid_t pid, struct error *err)
{
    return move_process(pid, cgroup->path) ||
           fail_errno(err, "cannot move the command into %s", cgroup->path);
}

bool cgroup_join_parent_process(void)
{
    char name[PATH_MAX], folder[PATH_MAX];

    errno = ENOENT;
    return read_process(getppid(), "cgroup", "0::", name) && cgroup_find_folder(name, folder) &&
           move_process(getpid(), folder);
}

static void evacuate(const char *folder, const char *destination)
{
    FILE *procs = control_open(folder, "cgroup.procs");
    char line[32];

    if (!procs)
        return;
    while (fgets(line, sizeof line, procs)) {
        long pid = strtol(line, NULL, 10);

        if (pid > 0)
            move_process(pid, destination);
    }
    fclose(procs);
}

/* One pass, from the leaves up. Returns whether the cgroup is gone. */
static bool try_removal(struct cgroup *cgroup)
{
    char *roots[] = {cgroup->path, NULL};
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, NULL);

    if (!tree)
        return false;
    for (const FTSENT *entry = fts_read(tree); entry; entry = fts_read(tree)) {
        if (entry->fts_info == FTS_DP) {
            evacuate(entry->fts_path, cgroup->parent);
            rmdir(entry->fts_path);
        }
    }
    fts_close(tree);
    return rmdir(cgroup->path) == 0 || errno == ENOENT;
}

bool cgroup_remove(struct cgroup *cgroup, struct error *err)
{
    bool removed = try_removal(cgroup);

    for (int attempt = 1; !removed && attempt < REMOVAL_ATTEMPTS; attempt++) {
        poll(NULL, 0, REMOVAL_PAUSE_MS);
        removed = try_removal(cgroup);
    }
    if (!removed)
        error_set_errno(err, "cannot remove the cgroup %s", cgroup->path);
    if (cgroup->lease >= 0)
        close(cgroup->lease);
    free(cgroup);
    return removed;
}

bool cgroup_remove_orphan(const char *folder, struct error *err)
{
    struct cgroup *cgroup = calloc(1, sizeof *cgroup);

    if (!cgroup)
        return fail_memory(err);
    cgroup->lease = -1;
    snprintf(cgroup->path, PATH_MAX, "%s", folder);
    snprintf(cgroup->parent, PATH_MAX, "%.*s", (int)(path_leaf(folder) - folder), folder);
    return cgroup_remove(cgroup, err);
}
