#include "bpf/deny/masks.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf/deny/links.h"
#include "bpf/deny/lock.h"
#include "core/base/strings.h"

/* A folder that every system and sandbox has, and that nothing needs. */
#define HIDING_PLACE "/proc/driver"

/* Descriptors are left open here: all this runs in a process that then ends. */
struct mask {
    const char *path;
    unsigned denied; /* a set of enum access */
    int original;    /* a copy of the mounts at the path, as they were */
    int cover;       /* if it is an empty folder that hides them; else -1 */
    bool is_folder;
};

static bool refuse_link(void *context, const char *path, unsigned denied, struct error *err)
{
    (void)context;
    (void)denied;
    return fail(err,
                "%s has a hard link that the rules do not cover, and a mask hides only names: "
                "deny that name too (find -samefile shows it), or remove it",
                path);
}

bool masks_check(const struct policy *policy, struct error *err)
{
    if (policy_denied_at(policy, "/") & ACCESS_READ)
        return fail(err, "a mask cannot cover / itself: deny the reading of folders in it");
    return lock_check(err) && links_visit(policy, refuse_link, NULL, err);
}

static int copy_mounts(const char *path, unsigned flags)
{
    return open_tree(AT_FDCWD, path, OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | flags);
}

static bool put(int mounts, const char *path)
{
    return mounts >= 0 && move_mount(mounts, "", AT_FDCWD, path, MOVE_MOUNT_F_EMPTY_PATH) == 0;
}

static bool restrict_mounts(int mounts, uint64_t attributes, unsigned flags)
{
    struct mount_attr change = {.attr_set = attributes};

    return mount_setattr(mounts, "", AT_EMPTY_PATH | flags, &change, sizeof change) == 0;
}

/* It can be passed through, on the way to an exception, but not listed. */
static int empty_folder(void)
{
    int system = fsopen("tmpfs", FSOPEN_CLOEXEC);

    if (system < 0 || fsconfig(system, FSCONFIG_SET_STRING, "mode", "111", 0) != 0 ||
        fsconfig(system, FSCONFIG_CMD_CREATE, NULL, NULL, 0) != 0)
        return -1;
    return fsmount(system, FSMOUNT_CLOEXEC, 0);
}

/* Not even root can open a device on a mount that forbids them. */
static bool cover_file(const char *path)
{
    int device = copy_mounts("/dev/null", 0);

    return restrict_mounts(device, MOUNT_ATTR_NODEV | MOUNT_ATTR_RDONLY, 0) && put(device, path);
}

/* An exception inside a cover has nothing to be mounted on yet. */
static bool make_mount_point(const struct mask *mask)
{
    const mode_t passable = S_IXUSR | S_IXGRP | S_IXOTH;
    char path[PATH_MAX];

    if (access(mask->path, F_OK) == 0)
        return true;
    (void)snprintf(path, sizeof path, "%s", mask->path);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path, passable) != 0 && errno != EEXIST)
            return false;
    }
    return (mask->is_folder ? mkdir(path, 0) : mknod(path, S_IFREG, 0)) == 0;
}

static bool place(struct mask *mask)
{
    uint64_t attributes = (mask->denied & ACCESS_WRITE ? MOUNT_ATTR_RDONLY : 0) |
                          (mask->denied & ACCESS_EXEC ? MOUNT_ATTR_NOEXEC : 0);

    if (text_equal(mask->path, "/")) /* a process never sees what is mounted over its root */
        return restrict_mounts(open("/", O_PATH | O_CLOEXEC), attributes, AT_RECURSIVE);
    if (!make_mount_point(mask))
        return false;
    if (!(mask->denied & ACCESS_READ))
        return restrict_mounts(mask->original, attributes, AT_RECURSIVE) &&
               put(mask->original, mask->path);
    if (!mask->is_folder)
        return cover_file(mask->path);
    mask->cover = empty_folder();
    return put(mask->cover, mask->path);
}

/* In a user namespace, the kernel will not copy a folder without what is mounted below it. */
static int copy_folder(const char *path)
{
    int copy = copy_mounts(path, 0);

    return copy < 0 && errno == EINVAL ? copy_mounts(path, AT_RECURSIVE) : copy;
}

/*
 * The folders above a mask must keep their names, or a new file could take the denied path. The
 * kernel will not rename one that is a mount point anywhere in the namespace, so copies of them are
 * piled up out of sight. Mounting each on itself would make it a border for links and renames.
 */
static bool fix_folders_above(const char *denied_path)
{
    char path[PATH_MAX];

    (void)snprintf(path, sizeof path, "%s", denied_path);
    for (char *slash; (slash = strrchr(path, '/')) != path;) {
        *slash = '\0';
        if (!put(copy_folder(path), HIDING_PLACE))
            return false;
    }
    return true;
}

/* Widest first. A path that a sandbox does not show needs no mask. */
static bool list_masks(const struct policy *policy, struct mask *masks, size_t *count,
                       struct error *err)
{
    for (size_t i = policy->count; i-- > 0;) {
        const struct policy_rule *rule = &policy->items[i];
        struct stat status;

        if (rule->access == ACCESS_CONNECT)
            continue;

        int original = copy_mounts(rule->target, AT_RECURSIVE);

        if (original < 0 && errno == ENOENT)
            continue;
        if (original < 0 || fstat(original, &status) != 0)
            return fail_errno(err, "cannot mask %s", rule->target);
        masks[(*count)++] = (struct mask){rule->target, policy_denied_at(policy, rule->target),
                                          original, -1, S_ISDIR(status.st_mode)};
    }
    return true;
}

static bool mask_namespace(const struct policy *policy, struct error *err)
{
    struct mask masks[POLICY_RULES_MAX];
    size_t count = 0;

    if (mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) != 0)
        return fail_errno(err, "cannot keep the masks from the rest of the machine");
    if (!list_masks(policy, masks, &count, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (masks[i].denied && !fix_folders_above(masks[i].path))
            return fail_errno(err, "cannot hold the folders above %s in place", masks[i].path);
    }

    int lid = empty_folder();

    if (!restrict_mounts(lid, MOUNT_ATTR_RDONLY, 0) || !put(lid, HIDING_PLACE))
        return fail_errno(err, "cannot cover " HIDING_PLACE);
    for (size_t i = 0; i < count; i++) {
        if (!place(&masks[i]))
            return fail_errno(err, "cannot mask %s", masks[i].path);
    }
    for (size_t i = 0; i < count; i++) {
        if (masks[i].cover >= 0 && !restrict_mounts(masks[i].cover, MOUNT_ATTR_RDONLY, 0))
            return fail_errno(err, "cannot mask %s", masks[i].path);
    }
    return true;
}

static bool enter_namespace_of(pid_t pid, struct error *err)
{
    char path[64];
    struct stat ours, theirs;

    (void)snprintf(path, sizeof path, "/proc/%d/ns/mnt", pid);

    int namespace = open(path, O_RDONLY | O_CLOEXEC);

    if (namespace < 0 || fstat(namespace, &theirs) != 0 || stat("/proc/self/ns/mnt", &ours) != 0)
        return fail_errno(err, "cannot find the command's mount namespace");
    if (ours.st_ino == theirs.st_ino)
        return fail(err, "the command has no mount namespace of its own");
    return setns(namespace, CLONE_NEWNS) == 0 ||
           fail_errno(err, "cannot enter the command's mount namespace");
}

static _Noreturn void apply_and_tell(const struct policy *policy, pid_t pid, int report)
{
    struct error err = {0};

    /* The folders that lead through a cover to an exception must be open to the command's user. */
    umask(0);
    if (enter_namespace_of(pid, &err) && mask_namespace(policy, &err))
        err.text[0] = '\0';
    _exit(write(report, &err, sizeof err) == sizeof err ? EXIT_SUCCESS : EXIT_FAILURE);
}

bool masks_apply(const struct policy *policy, pid_t pid, struct error *err)
{
    int report[2];

    if (pipe2(report, O_CLOEXEC) != 0)
        return fail_errno(err, "cannot make a pipe");

    pid_t child = fork();

    if (child == 0)
        apply_and_tell(policy, pid, report[1]);
    close(report[1]);
    if (read(report[0], err, sizeof *err) != sizeof *err)
        error_set(err, "the masks could not be made");
    close(report[0]);
    if (child > 0)
        waitpid(child, NULL, 0);
    return !err->text[0];
}
