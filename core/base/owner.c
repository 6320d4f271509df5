#include "core/base/owner.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/strings.h"

/* An owner reads "BOOT_ID NAMESPACE PID START_TICKS". */
enum {
    BOOT_ID_LENGTH = 36,
    STAT_STATE_FIELD = 3,
    STAT_START_FIELD = 22,
};

/* The ticks are 0 for a zombie. False if /proc does not show the process. */
static bool read_start(long pid, unsigned long long *ticks)
{
    char path[64];
    char stat[1024];

    *ticks = 0;
    (void)snprintf(path, sizeof path, "/proc/%ld/stat", pid);
    if (!read_small_file(path, stat, sizeof stat))
        return false;

    const char *field = strrchr(stat, ')'); /* the name before it may hold anything */
    if (starts_with(field, ") Z"))
        return true;
    for (int number = STAT_STATE_FIELD; field && number <= STAT_START_FIELD; number++)
        field = strchr(field + 1, ' ');
    if (field)
        *ticks = strtoull(field, NULL, 10);
    return true;
}

static bool pid_is_unused(long pid)
{
    return pid <= 0 || pid > INT_MAX || (kill((pid_t)pid, 0) != 0 && errno == ESRCH);
}

/* "BOOT_ID NAMESPACE ", within which a pid has a meaning. */
static bool describe_scope(struct owner *scope)
{
    char boot[BOOT_ID_LENGTH + 1];
    struct stat namespace;

    return read_small_file("/proc/sys/kernel/random/boot_id", boot, sizeof boot) &&
           stat("/proc/self/ns/pid", &namespace) == 0 &&
           snprintf(scope->text, sizeof scope->text, "%s %ju ", boot,
                    (uintmax_t) namespace.st_ino) > 0;
}

struct owner owner_self(void)
{
    struct owner owner = {0};
    long pid = getpid();
    unsigned long long ticks;

    if (read_start(pid, &ticks) && describe_scope(&owner)) {
        size_t used = strlen(owner.text);

        (void)snprintf(owner.text + used, sizeof owner.text - used, "%ld %llu", pid, ticks);
    }
    return owner;
}

bool owner_has_ended(const char *text)
{
    struct owner scope;

    if (!text || !*text || !describe_scope(&scope))
        return false;
    if (strncmp(text, scope.text, BOOT_ID_LENGTH) != 0)
        return true;
    if (!starts_with(text, scope.text))
        return false;

    char *rest;
    long pid = strtol(text + strlen(scope.text), &rest, 10);
    unsigned long long ticks;

    /* Mounted with hidepid, /proc lacks the processes that this one may not trace. */
    return read_start(pid, &ticks) ? ticks != strtoull(rest, NULL, 10) : pid_is_unused(pid);
}
