#include "bpf/freezer.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "bpf/cgroup.h"
#include "core/base/clock.h"
#include "core/base/strings.h"

/* The kernel spaces its notices of a change 10 ms apart, so the file is read more often. */
#define RECHECK_MS 1

struct freezer {
    char folder[PATH_MAX];
    int freeze;
    int events;
    int kill; /* -1 before Linux 5.14 */
};

static bool is_ours(int directory, const char *folder)
{
    struct statfs system;

    errno = EINVAL;
    return starts_with(path_leaf(folder), CGROUP_PREFIX) && fstatfs(directory, &system) == 0 &&
           system.f_type == CGROUP2_SUPER_MAGIC;
}

static bool open_controls(struct freezer *freezer, int directory)
{
    freezer->kill = openat(directory, "cgroup.kill", O_WRONLY | O_CLOEXEC);
    freezer->events = openat(directory, "cgroup.events", O_RDONLY | O_CLOEXEC);
    freezer->freeze = openat(directory, "cgroup.freeze", O_WRONLY | O_CLOEXEC);
    return freezer->events >= 0 && freezer->freeze >= 0;
}

struct freezer *freezer_open(const char *folder, struct error *err)
{
    struct freezer *freezer = malloc(sizeof *freezer);

    if (!freezer) {
        error_set(err, "out of memory");
        return NULL;
    }
    freezer->freeze = freezer->events = freezer->kill = -1;
    (void)snprintf(freezer->folder, sizeof freezer->folder, "%s", folder);

    int directory = open(folder, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    bool ok = directory >= 0 && is_ours(directory, folder) && open_controls(freezer, directory);
    int cause = errno;

    if (directory >= 0)
        close(directory);
    if (ok)
        return freezer;
    freezer_close(freezer);
    errno = cause;
    error_set_errno(err, "cannot control the cgroup %s", folder);
    return NULL;
}

void freezer_close(struct freezer *freezer)
{
    if (!freezer)
        return;

    const int controls[] = {freezer->freeze, freezer->events, freezer->kill};

    for (size_t i = 0; i < COUNT_OF(controls); i++) {
        if (controls[i] >= 0)
            close(controls[i]);
    }
    free(freezer);
}

const char *freezer_folder(const struct freezer *freezer)
{
    return freezer->folder;
}

bool freezer_freeze(struct freezer *freezer, struct error *err)
{
    return write(freezer->freeze, "1", 1) == 1 ||
           fail_errno(err, "cannot freeze %s", freezer->folder);
}

bool freezer_thaw(struct freezer *freezer, struct error *err)
{
    return write(freezer->freeze, "0", 1) == 1 ||
           fail_errno(err, "cannot thaw %s", freezer->folder);
}

static bool says(const struct freezer *freezer, const char *line)
{
    char text[256];
    ssize_t size = pread(freezer->events, text, sizeof text - 1, 0);

    text[MAX(size, 0)] = '\0';
    return strstr(text, line) != NULL;
}

bool freezer_await(const struct freezer *freezer, int64_t patience_ns)
{
    int64_t deadline_ns = clock_steady_ns() + patience_ns;
    struct pollfd change = {.fd = freezer->events, .events = POLLPRI};

    while (!says(freezer, "frozen 1")) {
        if (clock_steady_ns() >= deadline_ns)
            return false;
        poll(&change, 1, RECHECK_MS);
    }
    return true;
}

bool freezer_is_empty(const struct freezer *freezer)
{
    return !says(freezer, "populated 1");
}

bool freezer_can_kill(const struct freezer *freezer, struct error *err)
{
    return freezer->kill >= 0 || fail(err, "ending a whole cgroup needs Linux 5.14");
}

bool freezer_kill(struct freezer *freezer, struct error *err)
{
    if (!freezer_can_kill(freezer, err))
        return false;
    return write(freezer->kill, "1", 1) == 1 ||
           fail_errno(err, "cannot kill what is in %s", freezer->folder);
}
