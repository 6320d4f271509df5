#include "core/base/owner.h"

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

/* 0 if there is no such process, or only its zombie. */
static unsigned long long start_ticks(long pid)
{
    char path[64];
    char stat[1024];

    (void)snprintf(path, sizeof path, "/proc/%ld/stat", pid);
    if (!read_small_file(path, stat, sizeof stat))
        return 0;

    const char *field = strrchr(stat, ')'); /* the name before it may hold anything */
    if (!field || starts_with(field, ") Z"))
        return 0;
    for (int number = STAT_STATE_FIELD; field && number <= STAT_START_FIELD; number++)
        field = strchr(field + 1, ' ');
    return field ? strtoull(field, NULL, 10) : 0;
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

    if (describe_scope(&owner)) {
        size_t used = strlen(owner.text);

        (void)snprintf(owner.text + used, sizeof owner.text - used, "%ld %llu", pid,
                       start_ticks(pid));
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
    return start_ticks(pid) != strtoull(rest, NULL, 10);
}
