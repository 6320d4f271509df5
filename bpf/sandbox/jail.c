#include "bpf/sandbox/jail.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf/privilege.h"
#include "bpf/sandbox/bwrap.h"
#include "bpf/sandbox/filter.h"
#include "bpf/sandbox/layout.h"
#include "bpf/sandbox/programs.h"
#include "core/base/spawn.h"
#include "core/base/strings.h"

#define NOBODY "65534"
#define UNPACKED "/unpacked"
#define PID_MEMBER "\"child-pid\":"

#define OTHER_NAMESPACES                                                                           \
    (CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP)

/* bubblewrap's descriptors. The last tells of the sandbox, and is not passed on to it. */
enum {
    INPUT,
    OUTPUT,
    COMPLAINTS,
    INFORMATION,
    CHANNEL_COUNT
};

static bool become_jail_user(void)
{
    return setgroups(0, NULL) == 0 && setresgid(JAIL_ID, JAIL_ID, JAIL_ID) == 0 &&
           setresuid(JAIL_ID, JAIL_ID, JAIL_ID) == 0;
}

static bool begin_command(struct sandbox *box, const char *root, struct error *err)
{
    if (!bwrap_begin(box, err))
        return false;
    /* Unlike --unshare-all, these fail where the namespace cannot be had. */
    sandbox_add_words(box, NAMES("--unshare-user", "--unshare-cgroup", "--disable-userns"));
    sandbox_add_words(box, NAMES("--uid", NOBODY, "--gid", NOBODY, "--hostname", "sandbox",
                                 "--die-with-parent", "--setenv", "PATH", SYSTEM_PATH));
    if (root)
        sandbox_add_words(box, NAMES("--bind", root, "/"));
    return true;
}

/* /opt is left out: it is no overlay, and servers keep their sockets there. */
static bool add_system(struct sandbox *box, const char *usr, const char *etc, struct error *err)
{
    size_t kept = 0;

    if (!layout_add_system(box, err))
        return false;
    for (size_t i = 0; i < box->mounts.count; i++) {
        struct sandbox_mount mount = box->mounts.items[i];

        if (text_equal(mount.target, "/usr"))
            mount.source = usr;
        if (text_equal(mount.target, "/etc"))
            mount.source = etc;
        if (!text_equal(mount.target, "/opt"))
            box->mounts.items[kept++] = mount;
    }
    box->mounts.count = kept;
    return true;
}

/* Starts it if its command line `is_whole`, and frees that either way. Returns its pid, or -1. */
static pid_t launch(struct sandbox *box, bool is_whole, const int *channels, int count,
                    struct error *err)
{
    pid_t pid = -1;

    if (is_whole && (box->arena.failed || !ARRAY_PUSH(&box->launcher)))
        error_set(err, "out of memory");
    else if (is_whole && (pid = fork()) < 0)
        error_set_errno(err, "cannot start bubblewrap");
    if (pid == 0) {
        if (spawn_tidy(channels, count) && setsid() >= 0 && become_jail_user() && chdir("/") == 0)
            execve(box->launcher.items[0], (char *const *)box->launcher.items, (char *[]){NULL});
        perror("cannot run bubblewrap as an unprivileged user");
        _exit(EXIT_FAILURE);
    }
    ARRAY_FREE(&box->launcher);
    ARRAY_FREE(&box->mounts);
    arena_free(&box->arena);
    return pid;
}

/* Keeps the start of all that a pipe gives, and closes it. */
static void read_text(int from, char *text, size_t room)
{
    char rest[4 * KIB];
    size_t size = 0;

    for (ssize_t got = 1; got > 0 && size + 1 < room; size += (size_t)MAX(got, 0))
        got = read(from, text + size, room - 1 - size);
    text[size] = '\0';
    while (read(from, rest, sizeof rest) > 0)
        continue;
    close(from);
}

static bool fail_with_complaint(struct error *err, const char *what, const char *complaint)
{
    return fail(err, "%s: %.*s", what, (int)strcspn(complaint, "\n"), complaint);
}

static bool describe_jail(struct sandbox *box, const struct jail_plan *plan, struct error *err)
{
    if (!begin_command(box, plan->root, err) ||
        (plan->usr && !add_system(box, plan->usr, plan->etc, err)))
        return false;
    bwrap_add_mounts(box);
    sandbox_add_words(box, NAMES("--bind", plan->shared_memory, "/dev/shm", "--remount-ro", "/dev",
                                 "--dir", "/tmp", "--dir", "/var/tmp", "--dir", plan->home_at));
    if (plan->workspace)
        sandbox_add_words(box, NAMES("--bind", plan->workspace, plan->workspace_at));
    else
        sandbox_add_words(box, NAMES("--dir", plan->workspace_at));
    sandbox_add_words(box, NAMES("--info-fd", "3", "--", "cat"));
    return true;
}

/*
 * Returns the pid of its init, or -1. `cat` shows by an echo that it is ready, and holds it open
 * for as long as its input is: so our ends of the pipes are left for this process's exit to close.
 */
static pid_t start_jail(const struct jail_plan *plan, struct error *err)
{
    struct sandbox box = {0};
    int ours[CHANNEL_COUNT], theirs[CHANNEL_COUNT], ends[2];
    char text[512] = "";

    for (int i = 0; i < CHANNEL_COUNT; i++) {
        if (pipe2(ends, O_CLOEXEC) != 0 || (i == INPUT && write(ends[1], "\n", 1) != 1)) {
            error_set_errno(err, "cannot make a pipe");
            return -1;
        }
        ours[i] = ends[i == INPUT];
        theirs[i] = ends[i != INPUT];
    }
    if (launch(&box, describe_jail(&box, plan, err), theirs, CHANNEL_COUNT, err) < 0)
        return -1;
    for (int i = 0; i < CHANNEL_COUNT; i++)
        close(theirs[i]);
    if (read(ours[OUTPUT], text, 1) == 1)
        read_text(ours[INFORMATION], text, sizeof text);

    const char *member = strstr(text, PID_MEMBER);
    if (member)
        return (pid_t)strtol(member + strlen(PID_MEMBER), NULL, 10);
    read_text(ours[COMPLAINTS], text, sizeof text);
    (void)fail_with_complaint(err, "the sandbox did not start", text);
    return -1;
}

/* Keeps no descriptor but `kept`, no terminal, and no way to have a core dump handled outside. */
static bool let_go(int kept)
{
    const struct rlimit no_core = {1, 1};
    int nothing = open("/dev/null", O_RDWR);

    (void)setrlimit(RLIMIT_CORE, &no_core); /* fails only if the limit is 0 already */
    umask(022);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (dup2(nothing, stream) < 0)
            return false;
    }
    return spawn_keep_only(kept, kept) && setsid() >= 0;
}

static bool join_namespaces(pid_t init)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/%d/ns/user", init);

    int users = open(path, O_RDONLY | O_CLOEXEC);
    int process = pidfd_open(init, 0);
    bool joined = users >= 0 && process >= 0 && setns(process, OTHER_NAMESPACES) == 0 &&
                  become_jail_user() && setns(users, CLONE_NEWUSER) == 0;

    for (unsigned long capability = 0; joined && prctl(PR_CAPBSET_READ, capability) >= 0;
         capability++)
        joined = prctl(PR_CAPBSET_DROP, capability) == 0;
    if (users >= 0)
        close(users);
    if (process >= 0)
        close(process);
    return joined;
}

bool jail_enter(const struct jail_plan *plan, int kept, struct error *err)
{
    if (!let_go(kept))
        return fail_errno(err, "cannot close what the sandbox must not have");

    pid_t init = filter_for_jail(err) ? start_jail(plan, err) : -1;
    if (init <= 0)
        return false;
    if (!join_namespaces(init))
        return fail_errno(err, "cannot enter the sandbox");
    /* Until its exec, a child is inside with our memory, which holds the user's environment. */
    return privilege_drop(err) &&
           ((prctl(PR_SET_DUMPABLE, 0) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0) ||
            fail_errno(err, "cannot enter the sandbox"));
}

static bool has_succeeded(pid_t pid)
{
    int status;

    return pid > 0 && TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) == pid && status == 0;
}

/* tar does not tell how its standard input is compressed. */
static const char *unpacking_option(int archive)
{
    char magic[4] = "";

    if (pread(archive, magic, sizeof magic, 0) < 0)
        return "-x";
    if (memcmp(magic, "\x28\xb5\x2f\xfd", 4) == 0)
        return "-xIzstd";
    return memcmp(magic, "\x1f\x8b", 2) == 0 ? "-xz" : "-x";
}

static bool describe_unpacking(struct sandbox *box, int archive, const char *folder,
                               struct error *err)
{
    if (!begin_command(box, NULL, err) || !add_system(box, "/usr", "/etc", err))
        return false;
    bwrap_add_mounts(box);
    sandbox_add_words(box, NAMES("--bind", folder, UNPACKED, "--remount-ro", "/dev", "--remount-ro",
                                 "/", "--chdir", UNPACKED));
    sandbox_add_words(box, NAMES("--", "tar", unpacking_option(archive), "-pf-", "--anchored",
                                 "--exclude=dev/*", "--exclude=./dev/*"));
    return true;
}

bool jail_unpack(int archive, const char *folder, struct error *err)
{
    struct sandbox box = {0};
    char complaint[512];
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno(err, "cannot make a pipe");

    const int channels[] = {archive, ends[1], ends[1]};
    pid_t pid = launch(&box, describe_unpacking(&box, archive, folder, err), channels,
                       COUNT_OF(channels), err);

    close(ends[1]);
    read_text(ends[0], complaint, sizeof complaint);
    return has_succeeded(pid) ||
           (pid > 0 && fail_with_complaint(err, "cannot unpack it into memory", complaint));
}

bool jail_copy(int source, const char *folder, struct error *err)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno(err, "cannot make a pipe");

    pid_t packer = fork();
    if (packer == 0) {
        if (fchdir(source) == 0 && spawn_tidy((int[]){source, ends[1], STDERR_FILENO}, 3))
            execle("/bin/tar", "tar", "-cf-", "--one-file-system", ".", NULL, (char *[]){NULL});
        _exit(EXIT_FAILURE);
    }
    close(ends[1]);

    bool unpacked = jail_unpack(ends[0], folder, err);
    close(ends[0]);
    return has_succeeded(packer) ? unpacked : unpacked && fail(err, "tar could not read all of it");
}
