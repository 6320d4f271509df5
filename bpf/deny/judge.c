#include "bpf/deny/judge.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/strings.h"

/* One of the paths of an event, as the kernel would have found it. */
struct operand {
    char path[PATH_MAX];
    unsigned denied; /* a set of enum access */
};

/* Resolves the folder alone. The path stays as it is if that is gone. */
static void resolve_folder(const char *path, char resolved[PATH_MAX])
{
    const char *leaf = path_leaf(path);
    char folder[PATH_MAX], found[PATH_MAX];

    (void)snprintf(folder, sizeof folder, "%.*s", (int)(leaf - path), path);
    if (!realpath(folder, found) ||
        snprintf(resolved, PATH_MAX, "%s/%s", found[1] ? found : "", leaf) >= PATH_MAX)
        (void)snprintf(resolved, PATH_MAX, "%s", path);
}

static void look_up(const struct policy *policy, const char *path, bool follows_link,
                    struct operand *operand)
{
    if (!follows_link || !realpath(path, operand->path))
        resolve_folder(path, operand->path);
    operand->denied = policy_denied_at(policy, operand->path);
}

/* Writing to a terminal, a pipe or /dev/null changes no file. */
static bool is_conduit(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && (S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode));
}

static unsigned accesses_of(const struct event *event)
{
    if (event->kind == EVENT_READ)
        return ACCESS_READ;
    if (event->kind == EVENT_EXEC)
        return ACCESS_READ | ACCESS_EXEC;
    return ACCESS_WRITE | (event->flags & EVENT_ALSO_READ ? ACCESS_READ : 0);
}

static bool follows_link(enum event_kind kind)
{
    return kind != EVENT_DELETE && kind != EVENT_RENAME && kind != EVENT_LINK &&
           kind != EVENT_SYMLINK && kind != EVENT_MKDIR && kind != EVENT_MKNOD;
}

/* Whether the act would have failed as it did with no policy. Under a cover, nothing is found. */
static bool failed_anyway(const struct policy *policy, const struct event *event,
                          const struct operand *operand)
{
    if (event->error == ENOENT)
        return policy->report_only || !(operand->denied & ACCESS_READ);
    return event->error == EEXIST;
}

static bool forbids_naming(const struct policy *policy, const struct event *event,
                           const struct operand *first)
{
    bool is_link = event->kind == EVENT_LINK;
    struct operand second;

    look_up(policy, event->to, false, &second);

    const struct operand *from = is_link ? &second : first, *to = is_link ? first : &second;

    if (failed_anyway(policy, event, from))
        return false;
    return (from->denied | to->denied) & ACCESS_WRITE || from->denied & ~to->denied ||
           (!is_link && (policy_fixes(policy, from->path) || policy_fixes(policy, to->path)));
}

static bool forbids_path(const struct policy *policy, const struct event *event, const char *path)
{
    struct operand operand;
    /* A cover keeps out writers too. */
    unsigned accesses = accesses_of(event) | (policy->report_only ? 0 : ACCESS_READ);

    look_up(policy, path, follows_link(event->kind), &operand);
    if ((event->kind == EVENT_RENAME || event->kind == EVENT_LINK) && event->to)
        return forbids_naming(policy, event, &operand);
    if (failed_anyway(policy, event, &operand))
        return false;
    if (event->kind == EVENT_DELETE && policy_fixes(policy, operand.path))
        return true;
    accesses &= operand.denied;
    return accesses && (accesses != ACCESS_WRITE || !is_conduit(operand.path));
}

static bool forbids_file(const struct policy *policy, const struct event *event)
{
    bool opened = event->kind == EVENT_READ && !event->error;

    if (!event->path || (event->kind != EVENT_EXEC && event_class_of(event->kind) != CLASS_FILE))
        return false;
    /* The kernel resolved it. Root can open a cover, and finds it empty. */
    if (opened)
        return policy_denied_at(policy, event->path) & ACCESS_READ &&
               (policy->report_only || event->flags & EVENT_DIRECTORY);
    if (!policy->report_only && !event->error)
        return false;
    return forbids_path(policy, event, event->path) ||
           (event->flags & EVENT_SCRIPT && event->named &&
            forbids_path(policy, event, event->named));
}

static bool forbids_peer(const struct policy *policy, const struct event *event)
{
    struct endpoint peer;

    return (event->kind == EVENT_CONNECT || event->flags & EVENT_UNCONNECTED) &&
           (policy->report_only || event->error == EPERM) &&
           endpoint_parse(event->address, &peer) && policy_denies_endpoint(policy, &peer);
}

unsigned judge_event(const struct policy *policy, const struct means *means,
                     const struct event *event)
{
    bool judges_files = !means->has_lsm && policy_accesses(policy) & ACCESS_FILES;

    if (!forbids_peer(policy, event) && !(judges_files && forbids_file(policy, event)))
        return 0;
    return policy->report_only ? EVENT_WOULD_DENY : EVENT_DENIED;
}
