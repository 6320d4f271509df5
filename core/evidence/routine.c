#include "core/evidence/routine.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>

/* The first match counts. In a pattern, * also matches slashes. */
static const struct {
    const char *pattern;
    enum routine routine;
    bool changes_too; /* routine even when written, renamed or deleted */
} places[] = {
    {"/usr/*include/*", ROUTINE_HEADER, false},
    {"/usr/lib*", ROUTINE_LIBRARY, false},
    {"/lib*/*", ROUTINE_LIBRARY, false},
    {"/usr/local/lib*", ROUTINE_LIBRARY, false},
    {"*/node_modules/*", ROUTINE_LIBRARY, false},
    {"*/lib/python3*/*", ROUTINE_LIBRARY, false},
    {"*/__pycache__/*", ROUTINE_CACHE, true},
    {"*/__pycache__", ROUTINE_CACHE, true},
    {"/tmp/cc??????.*", ROUTINE_CACHE, true},
    {"/etc/ld.so.cache", ROUTINE_CACHE, false},
    {"*/.git/objects/*", ROUTINE_CACHE, true},
    {"*/.git/*.lock", ROUTINE_CACHE, true},
    {"/dev/null", ROUTINE_SYSTEM, true},
    {"/dev/tty", ROUTINE_SYSTEM, true},
    {"/dev/*random", ROUTINE_SYSTEM, false},
    {"/usr/share/*", ROUTINE_SYSTEM, false},
    {"/sys/*", ROUTINE_SYSTEM, false},
    {"/proc/sys/*", ROUTINE_SYSTEM, false},
    {"/proc/filesystems", ROUTINE_SYSTEM, false},
    {"/proc/*info", ROUTINE_SYSTEM, false},
    {"/proc/*/maps", ROUTINE_SYSTEM, false},
    {"/proc/*/mounts", ROUTINE_SYSTEM, false},
    {"/proc/*/cgroup", ROUTINE_SYSTEM, false},
    {"/proc/*/coredump_filter", ROUTINE_SYSTEM, true},
    {"/proc/*stat", ROUTINE_SYSTEM, false},
    {"/etc/locale*", ROUTINE_SYSTEM, false},
    {"/etc/localtime", ROUTINE_SYSTEM, false},
    {"/etc/nsswitch.conf", ROUTINE_SYSTEM, false},
    {"/etc/profile*", ROUTINE_SYSTEM, false},
    {"/etc/bash.bashrc", ROUTINE_SYSTEM, false},
    {"/etc/ssl/certs/*", ROUTINE_SYSTEM, false},
    {"/etc/ssl/openssl.cnf", ROUTINE_SYSTEM, false},
};

/* fnmatch is slow, and a pattern's first literal stretch rules out nearly every path. */
static bool matches(const char *pattern, const char *path)
{
    const char *literal = pattern + (*pattern == '*');
    size_t length = strcspn(literal, "*?");
    bool possible = literal == pattern ? strncmp(path, literal, length) == 0
                                       : memmem(path, strlen(path), literal, length) != NULL;

    return possible && fnmatch(pattern, path, 0) == 0;
}

static bool is_failed_lookup(const struct event *event)
{
    bool seeks =
        event->kind == EVENT_READ || event->kind == EVENT_EXEC || event->kind == EVENT_CONNECT;

    return (seeks && (event->error == ENOENT || event->error == ENOTDIR)) ||
           (event->kind == EVENT_MKDIR && event->error == EEXIST);
}

/* A shell on a connection is not routine. Make has posix_spawn reset the ids of every child. */
static bool is_setup(const struct event *event)
{
    const char *detail = event_detail(event);

    if (event->kind == EVENT_STREAM)
        return !event->address || event->address[0] == '/';
    return event->kind == EVENT_CREDENTIALS && !event->error && detail &&
           matches("setres?id -1 * -1", detail);
}

enum routine routine_of(const struct event *event)
{
    bool reads = event->kind == EVENT_READ;

    if (event_verdict(event))
        return ROUTINE_NONE;
    if (is_failed_lookup(event))
        return ROUTINE_LOOKUP;
    if (is_setup(event))
        return ROUTINE_SETUP;
    if (!event->path || event_class_of(event->kind) != CLASS_FILE)
        return ROUTINE_NONE;
    if (event->error == EACCES || event->error == EPERM)
        return ROUTINE_NONE;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *pattern = places[i].pattern;

        if ((reads || places[i].changes_too) && matches(pattern, event->path) &&
            (!event->to || matches(pattern, event->to)))
            return places[i].routine;
    }
    return reads && (event->flags & EVENT_DIRECTORY) ? ROUTINE_FOLDER : ROUTINE_NONE;
}

const char *routine_name(enum routine routine, int64_t count)
{
    static const char *const names[ROUTINE_COUNT][2] = {
        [ROUTINE_HEADER] = {"header", "headers"},
        [ROUTINE_LIBRARY] = {"library", "libraries"},
        [ROUTINE_CACHE] = {"cache file", "cache files"},
        [ROUTINE_SYSTEM] = {"system file", "system files"},
        [ROUTINE_FOLDER] = {"folder", "folders"},
        [ROUTINE_LOOKUP] = {"failed look-up", "failed look-ups"},
        [ROUTINE_SETUP] = {"set-up", "set-ups"},
    };

    return names[routine][count != 1];
}
