#include "bpf/lease.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bpf/cgroup.h"
#include "bpf/controls.h"
#include "core/base/strings.h"

#define NAME_TEMPLATE CGROUP_PREFIX "XXXXXX"

/*
 * The sticky bit is set once the lock is held, so a cgroup that is still being made, or whose maker
 * takes no locks, is never cleared. Runtimes read their own cgroup to size their heaps.
 */
#define LEASED_MODE (S_ISVTX | 0755)

static int open_folder(const char *folder)
{
    return open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static bool is_abandoned(int cgroup)
{
    struct stat status;

    return fstat(cgroup, &status) == 0 && status.st_uid == geteuid() &&
           (status.st_mode & ALLPERMS) == LEASED_MODE && flock(cgroup, LOCK_EX | LOCK_NB) == 0;
}

/* False under cgroup v1, which does not say. */
static bool is_deserted(int cgroup)
{
    char text[128] = {0};
    int events = openat(cgroup, "cgroup.events", O_RDONLY | O_CLOEXEC);

    if (events < 0)
        return false;

    bool deserted = read(events, text, sizeof text - 1) > 0 && strstr(text, "populated 0");

    close(events);
    return deserted;
}

static void remove_tree(char *folder)
{
    char *roots[] = {folder, NULL};
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, NULL);

    if (!tree)
        return;
    for (const FTSENT *entry = fts_read(tree); entry; entry = fts_read(tree)) {
        if (entry->fts_info == FTS_DP)
            rmdir(entry->fts_path);
    }
    fts_close(tree);
}

/* The kernel refuses to remove a cgroup with a process in it. */
static void clear_if_abandoned(char *folder)
{
    int cgroup = open_folder(folder);

    if (cgroup < 0)
        return;
    if (is_abandoned(cgroup) && rmdir(folder) != 0 && is_deserted(cgroup))
        remove_tree(folder);
    close(cgroup);
}

static void clear_leftovers(const char *parent)
{
    DIR *listing = opendir(parent);
    char folder[PATH_MAX];

    if (!listing)
        return;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        if (starts_with(entry->d_name, CGROUP_PREFIX) &&
            strlen(entry->d_name) == strlen(NAME_TEMPLATE) &&
            control_path(folder, parent, entry->d_name))
            clear_if_abandoned(folder);
    }
    closedir(listing);
}

/* Removes the cgroup on failure. */
static int take_lease(const char *folder)
{
    int lease = open_folder(folder);

    if (lease >= 0 && flock(lease, LOCK_SH | LOCK_NB) == 0 && fchmod(lease, LEASED_MODE) == 0)
        return lease;

    int cause = errno;

    if (lease >= 0)
        close(lease);
    rmdir(folder);
    errno = cause;
    return -1;
}

int lease_cgroup(const char *parent, char folder[PATH_MAX])
{
    clear_leftovers(parent);

    bool is_made = control_path(folder, parent, NAME_TEMPLATE) && mkdtemp(folder);
    int lease = is_made ? take_lease(folder) : -1;

    if (lease < 0)
        *folder = '\0';
    return lease;
}
