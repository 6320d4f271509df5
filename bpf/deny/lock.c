#include "bpf/deny/lock.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <sched.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bpf/privilege.h"
#include "core/base/files.h"

enum {
    /* Under the first version, no file can be moved to another folder. */
    LANDLOCK_VERSION_MIN = 2,
};

bool lock_check(struct error *err)
{
    return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) >=
               LANDLOCK_VERSION_MIN ||
           fail(err, "masks need the Landlock of Linux 5.19 or later, to keep them in place");
}

bool lock_open(struct error *err)
{
    const uid_t uid = getuid();
    const gid_t gid = getgid();

    if (privilege_has(CAP_SYS_ADMIN))
        return unshare(CLONE_NEWNS) == 0 || fail_errno(err, "cannot make a mount namespace");
    /* Since its user changed, its files in /proc have been root's. */
    return (prctl(PR_SET_DUMPABLE, 1) == 0 && unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
            write_setting("/proc/self/setgroups", "deny") &&
            write_setting("/proc/self/uid_map", "%u %u 1", uid, uid) &&
            write_setting("/proc/self/gid_map", "%u %u 1", gid, gid)) ||
           fail_errno(err, "cannot make the user namespace that masks need");
}

/* A domain that allows all it handles. Being in any at all is what forbids the rest. */
static bool enter_landlock(void)
{
    const struct landlock_ruleset_attr handled = {.handled_access_fs = LANDLOCK_ACCESS_FS_REFER};
    const struct landlock_path_beneath_attr everywhere = {LANDLOCK_ACCESS_FS_REFER,
                                                          open("/", O_PATH | O_CLOEXEC)};
    long ruleset = syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);

    /* Both descriptors close at the exec. */
    return ruleset >= 0 &&
           syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &everywhere, 0) ==
               0 &&
           syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
}

bool lock_close(struct error *err)
{
    if (!enter_landlock())
        return fail_errno(err, "cannot lock the masks with Landlock");
    /* Landlock lets mount_setattr, open_tree and open_by_handle_at pass. */
    return privilege_renounce(CAP_SYS_ADMIN, err) && privilege_renounce(CAP_DAC_READ_SEARCH, err);
}
