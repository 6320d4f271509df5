#include "bpf/deny/sweeper.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    /* The kernel drops a notice that it has put off, if the cgroup is removed meanwhile. */
    RECHECK_MS = 5000,
};

static int open_events(const struct cgroup *cgroup)
{
    char path[PATH_MAX + sizeof "/cgroup.events"];

    (void)snprintf(path, sizeof path, "%s/cgroup.events", cgroup_folder(cgroup));
    return open(path, O_RDONLY | O_CLOEXEC);
}

static bool is_populated(int events)
{
    char text[128] = {0};

    return pread(events, text, sizeof text - 1, 0) > 0 && strstr(text, "populated 1");
}

static _Noreturn void keep_watch(struct cgroup *cgroup, int line)
{
    char nothing;

    prctl(PR_SET_NAME, "sysalibi-sweep");
    if (dup2(line, STDIN_FILENO) < 0 || chdir("/") != 0)
        _exit(EXIT_FAILURE);
    closefrom(STDIN_FILENO + 1);
    while (read(STDIN_FILENO, &nothing, sizeof nothing) > 0)
        continue;

    struct pollfd change = {.fd = open_events(cgroup), .events = POLLPRI};

    while (is_populated(change.fd))
        poll(&change, 1, RECHECK_MS);
    _exit(change.fd < 0 || cgroup_remove(cgroup, &(struct error){0}) ? EXIT_SUCCESS : EXIT_FAILURE);
}

int sweeper_start(struct cgroup *cgroup, struct error *err)
{
    int line[2];

    if (pipe2(line, O_CLOEXEC) != 0) {
        error_set_errno(err, "cannot make a pipe");
        return -1;
    }

    pid_t pid = fork();

    if (pid == 0)
        keep_watch(cgroup, line[0]);
    if (pid < 0) {
        error_set_errno(err, "cannot start the sweeper");
        close(line[1]);
    }
    close(line[0]);
    return pid < 0 ? -1 : line[1];
}

bool sweeper_is_needed(const struct cgroup *cgroup)
{
    int events = open_events(cgroup);
    bool is_needed = is_populated(events);

    if (events >= 0)
        close(events);
    return is_needed;
}
