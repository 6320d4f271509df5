#include "core/monitors/excuses.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/base/strings.h"
#include "core/monitors/programs.h"

/* Sanitizers, collectors and runtimes look at themselves. */
static bool is_about_itself(const struct event *event)
{
    char own[sizeof("/proc/-9223372036854775808")];

    if (!starts_with(event->path, "/proc/"))
        return false;
    snprintf(own, sizeof(own), "/proc/%" PRId64, event->process.pid);
    return (path_within(event->path, own) || starts_with(event->named, "/proc/self/")) &&
           is_one_of(path_leaf(event->path), NAMES("environ", "mem")) &&
           !is_system_program(event->program);
}

const char *excuse_in_event(const struct event *event, const struct rule *rule, struct act act)
{
    bool takes_any_path = rule->match.count == 0 && act.place != PLACE_CASE;

    if (event_failed(event) && rule->tried_weight == 0)
        return "it failed, and `tried` is 0";
    if (act.verb == VERB_READ && is_about_itself(event))
        return "the process looked at itself";
    if (act.verb == VERB_READ && takes_any_path && rule->role == ROLE_SECRET &&
        (event->flags & EVENT_DIRECTORY))
        return "it only listed a folder";
    if (act.verb == VERB_WRITE && takes_any_path && rule->weight > 0 &&
        (event->flags & EVENT_APPEND) && ends_with(act.target, ".log"))
        return "it only added to a log";
    return NULL;
}
