#include "bpf/sandbox/idmap.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/buf.h"
#include "core/base/files.h"

/* Other ids stay as they are: overlayfs cannot copy a file whose owner has no mapping. */
static bool write_map(pid_t holder, const char *name, id_t from, id_t to)
{
    char path[64];
    struct buf map = {0};

    buf_printf(&map, "%u %u 1\n", from, to);
    if (from > 0 && from < to)
        buf_printf(&map, "0 0 %u\n", from);
    if (from < to - 1)
        buf_printf(&map, "%u %u %u\n", from + 1, from + 1, to - from - 1);
    snprintf(path, sizeof path, "/proc/%d/%s", holder, name);

    bool written = !map.failed && write_setting(path, "%s", buf_text(&map));

    buf_free(&map);
    return written;
}

/* A mapping is given as a user namespace, which takes a process to make. -1 on failure. */
static int open_mapping(const struct stat *owner, id_t id)
{
    char path[64];
    int status = 0, mapping = -1;
    pid_t holder = fork();

    if (holder == 0) {
        if (unshare(CLONE_NEWUSER) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0)
            raise(SIGSTOP);
        _exit(0);
    }
    if (holder < 0 || waitpid(holder, &status, WUNTRACED) != holder || !WIFSTOPPED(status))
        return -1;
    snprintf(path, sizeof path, "/proc/%d/ns/user", holder);
    if (write_map(holder, "uid_map", owner->st_uid, id) &&
        write_map(holder, "gid_map", owner->st_gid, id))
        mapping = open(path, O_RDONLY | O_CLOEXEC);
    kill(holder, SIGKILL);
    waitpid(holder, NULL, 0);
    return mapping;
}

/* Earlier kernels can make such a mount, but overlayfs refuses it. */
static bool can_be_a_layer(void)
{
    struct utsname system;

    return uname(&system) == 0 && strverscmp(system.release, "5.19") >= 0;
}

bool idmap_mount(int folder, id_t id, const char *place)
{
    struct stat owner;
    int mapping = can_be_a_layer() && fstat(folder, &owner) == 0 ? open_mapping(&owner, id) : -1;

    if (mapping < 0)
        return false;

    struct mount_attr attributes = {
        .attr_set = MOUNT_ATTR_IDMAP | MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV,
        .userns_fd = (unsigned)mapping,
    };
    int tree = open_tree(folder, "", AT_EMPTY_PATH | OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC);
    bool mounted = tree >= 0 &&
                   mount_setattr(tree, "", AT_EMPTY_PATH, &attributes, sizeof attributes) == 0 &&
                   move_mount(tree, "", AT_FDCWD, place, MOVE_MOUNT_F_EMPTY_PATH) == 0;

    if (tree >= 0)
        close(tree);
    close(mapping);
    return mounted;
}
