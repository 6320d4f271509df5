#include "bpf/privilege.h"

#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

struct capabilities {
    struct __user_cap_data_struct words[_LINUX_CAPABILITY_U32S_3];
};

/* `call` is SYS_capget or SYS_capset, for which glibc declares no functions. */
static bool transfer_capabilities(long call, struct capabilities *sets)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};

    return syscall(call, &header, sets->words) == 0;
}

bool privilege_has(int capability)
{
    struct capabilities sets = {0};

    return transfer_capabilities(SYS_capget, &sets) &&
           sets.words[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

/* Returns what follows the id, or NULL if `text` does not start with one. */
static const char *parse_id(const char *text, id_t *id)
{
    char *end = NULL;
    unsigned long number = text ? strtoul(text, &end, 10) : 0;

    *id = (id_t)number;
    return end == text || number >= (id_t)-1 ? NULL : end;
}

static bool read_id(const char *variable, id_t *id, struct error *err)
{
    const char *rest = parse_id(getenv(variable), id);

    return (rest && !*rest) ||
           fail(err, "cannot tell who ran sudo: %s is not a valid id", variable);
}

static bool adopt_environment(const struct passwd *user)
{
    return setenv("HOME", user->pw_dir, 1) == 0 && setenv("USER", user->pw_name, 1) == 0 &&
           setenv("LOGNAME", user->pw_name, 1) == 0 && setenv("SHELL", user->pw_shell, 1) == 0 &&
           unsetenv("SUDO_UID") == 0 && unsetenv("SUDO_GID") == 0 && unsetenv("SUDO_USER") == 0 &&
           unsetenv("SUDO_COMMAND") == 0;
}

static bool become_invoking_user(struct error *err)
{
    id_t uid, gid;

    if (!read_id("SUDO_UID", &uid, err) || !read_id("SUDO_GID", &gid, err))
        return false;
    if (uid == 0)
        return true;

    const struct passwd *user = getpwuid(uid);
    if (!user)
        return fail(err, "user %u, who ran sudo, is not in the user database", uid);
    if (!adopt_environment(user) || initgroups(getenv("USER"), gid) != 0 ||
        setresgid(gid, gid, gid) != 0 || setresuid(uid, uid, uid) != 0)
        return fail_errno(err, "cannot become user %u, who ran sudo", uid);
    return true;
}

bool privilege_drop(struct error *err)
{
    struct capabilities none = {0};

    if (getuid() != geteuid())
        return fail(err, "sysalibi must not be installed set-user-id: use sudo");
    if (getuid() == 0 && getenv("SUDO_UID") && !become_invoking_user(err))
        return false;
    if (getuid() != 0 && !transfer_capabilities(SYS_capset, &none))
        return fail_errno(err, "cannot give up capabilities");
    return true;
}

const char *privilege_user_home(void)
{
    id_t uid;

    if (getuid() != 0 || !parse_id(getenv("SUDO_UID"), &uid) || uid == 0)
        return getenv("HOME");

    const struct passwd *user = getpwuid(uid);

    return user ? user->pw_dir : NULL;
}

bool privilege_renounce(int capability, struct error *err)
{
    struct capabilities sets = {0};
    struct __user_cap_data_struct *word = &sets.words[CAP_TO_INDEX(capability)];
    bool ok = prctl(PR_CAPBSET_DROP, capability) == 0 && transfer_capabilities(SYS_capget, &sets);

    word->effective &= ~CAP_TO_MASK(capability);
    word->permitted &= ~CAP_TO_MASK(capability);
    word->inheritable &= ~CAP_TO_MASK(capability);
    return (ok && transfer_capabilities(SYS_capset, &sets)) ||
           fail_errno(err, "cannot give up a capability");
}

bool privilege_become(const char *user, struct error *err)
{
    id_t uid, gid;
    const char *rest = parse_id(user, &uid);

    if (!rest || *rest != ':' || !(rest = parse_id(rest + 1, &gid)) || *rest)
        return fail(err, "a user is two numbers, UID:GID, not '%s'", user);
    if (setgroups(0, NULL) != 0 || setresgid(gid, gid, gid) != 0 || setresuid(uid, uid, uid) != 0)
        return fail_errno(err, "cannot become the user %s", user);
    return true;
}
