#include "importers/kernel/strace_line.h"

#include <string.h>

#include "core/base/strings.h"
#include "importers/kernel/log_text.h"
#include "importers/kernel/strace_call.h"

static void skip_past(const char **at, const char *opening, char closing)
{
    const char *end = starts_with(*at, opening) ? strchr(*at, closing) : NULL;

    if (end)
        *at = end + 1;
    *at += strspn(*at, " ");
}

struct strace_prefix strace_read_prefix(const char *at)
{
    struct strace_prefix prefix = {0};
    bool bracketed = take_text(&at, "[pid");
    const char *next = at + strspn(at, " ");

    if (take_number(&next, &prefix.pid) && *next && strchr(" <]", *next) &&
        prefix.pid < EARLIEST_EPOCH_NS / NS_PER_SECOND)
        at = next;
    else
        prefix.pid = 0;
    if (prefix.pid && *at == '<')
        skip_past(&at, "<", '>');
    if (bracketed)
        take_text(&at, "]");
    at += strspn(at, " ");
    if (take_time_of_day(&at, &prefix.time_ns))
        prefix.clock = LOG_CLOCK_LOCAL;
    else if (take_seconds(&at, &prefix.time_ns))
        prefix.clock = prefix.time_ns >= EARLIEST_EPOCH_NS ? LOG_CLOCK_EPOCH : LOG_CLOCK_RELATIVE;
    at += strspn(at, " ");
    skip_past(&at, "(+", ')');
    skip_past(&at, "[", ']'); /* the call's number, and then its address */
    skip_past(&at, "[", ']');
    prefix.rest = at;
    return prefix;
}

bool strace_cut_unfinished(char *text)
{
    char *mark = ends_with(text, " ...>") ? strrchr(text, '<') : NULL;

    if (mark)
        mark[mark > text && mark[-1] == ' ' ? -1 : 0] = '\0';
    return mark != NULL;
}

char *strace_find_notice(char *line)
{
    char *notice = NULL;

    if (!ends_with(line, " attached") && !ends_with(line, " detached"))
        return NULL;
    for (char *found = line; (found = strstr(found, "Process ")); found++)
        notice = found;
    for (const char *const *name = NAMES("strace: ", "/usr/bin/"); notice && *name; name++)
        if ((size_t)(notice - line) >= strlen(*name) && starts_with(notice - strlen(*name), *name))
            notice -= strlen(*name);
    return notice;
}

bool strace_starts_summary(const char *line)
{
    return starts_with(line, "% time") || starts_with(line, "System call usage");
}

bool strace_is_remark(const char *line)
{
    static const char *const starts[] = {" > ", " | ", " * ", "strace: ", "Process ", "[ Process "};

    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (starts_with(line, starts[i]))
            return true;
    return strstr(line, "[ Process PID=") != NULL;
}

/* Source code has calls too, but no results after them. */
bool strace_is_line(const char *line)
{
    const char *rest = strace_read_prefix(line).rest;
    struct bytes name = strace_call_name(rest);
    const char *result = strrchr(rest, '=');

    if (starts_with(rest, "execve(\"") && strstr(rest, "\", [\"") && !strchr(rest, ';'))
        return true;
    return syscall_named(name) && result && result[-1] == ' ' && strchr(") ", result[-2]) &&
           result[1] == ' ' && result[2] && strchr("0123456789-?", result[2]);
}
