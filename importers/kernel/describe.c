#include "importers/kernel/describe.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>

#include "core/base/strings.h"
#include "core/model/opening.h"
#include "importers/kernel/log_text.h"

#define OWN_DESCRIPTORS "/proc/self/fd/"

static const char *path_of_descriptor(struct arena *arena, const struct logged_process *process,
                                      struct descriptor descriptor)
{
    if (starts_with(descriptor.path, "/"))
        return descriptor.path;
    if (!descriptor.is_given || descriptor.number == AT_FDCWD)
        return process->cwd ? process->cwd : UNKNOWN_START;

    struct open_file file = process_file(process, descriptor.number);
    if (starts_with(file.name, "/") && !file.is_socket)
        return file.name;
    return arena_printf(arena, UNKNOWN_DESCRIPTOR "%" PRId64 ")", descriptor.number);
}

/* Reads /proc/self/fd/N/NAME as NAME in the folder N, if that is known. */
static void skip_descriptor_link(const struct logged_process *process, struct descriptor *folder,
                                 const char **name)
{
    const char *rest = *name;
    int64_t number;

    if (take_text(&rest, OWN_DESCRIPTORS) && take_number(&rest, &number) && take_text(&rest, "/") &&
        starts_with(process_file(process, number).name, "/")) {
        *folder = (struct descriptor){.is_given = true, .number = number};
        *name = rest + strspn(rest, "/");
    }
}

/* In place. Accepts NULL. */
static const char *tidy(char *path)
{
    /* Dots that climb out of an unknown folder must stay. */
    if (path && !(starts_with(path, UNKNOWN_START) && strstr(path + strlen(UNKNOWN_START), "/..")))
        path_normalize(path);
    if (path && strlen(path) > LONGEST_PATH)
        path[LONGEST_PATH] = '\0';
    return path;
}

/* An absent or empty name stands for the folder itself. NULL when memory runs out. */
static const char *absolute(struct arena *arena, const struct logged_process *process,
                            struct descriptor folder, const char *name)
{
    skip_descriptor_link(process, &folder, &name);

    const char *start = starts_with(name, "/") ? "" : path_of_descriptor(arena, process, folder);

    return start ? tidy(arena_printf(arena, "%s/%s", start, name ? name : "")) : NULL;
}

static void set_paths(struct arena *arena, const struct logged_process *process,
                      const struct logged_call *call, struct event *event)
{
    const char *roles = call->syscall->roles;
    bool names_folder = call->folder.is_given && call->folder.number != AT_FDCWD;

    if (call->path && (call->path[0] || names_folder))
        event->path = absolute(arena, process, call->folder, call->path);
    else if (names_folder && event->kind == EVENT_UTIME)
        event->path = absolute(arena, process, call->folder, NULL);
    else if (call->file.is_given)
        event->path = absolute(arena, process, call->file, NULL);
    else if (!call->path && strpbrk(roles, "pf"))
        event->path = UNKNOWN_START;
    if (strchr(roles, ARG_TO))
        event->to = call->to ? absolute(arena, process, call->to_folder, call->to) : UNKNOWN_START;
    if (starts_with(call->resolved, "/") && !text_equal(call->resolved, event->path)) {
        event->named = starts_with(event->path, UNKNOWN_START) ? NULL : event->path;
        event->path = call->resolved;
    }
    if (starts_with(event->path, UNKNOWN_START) || starts_with(event->to, UNKNOWN_START) ||
        (event->path && strlen(event->path) >= LONGEST_PATH))
        event->flags |= EVENT_CUT;
}

static void set_open_flags(const struct logged_call *call, struct event *event)
{
    bool is_creat = call->syscall->effect == EFFECT_CREATES;

    event_set_opening(event, is_creat ? O_WRONLY | O_CREAT | O_TRUNC : (unsigned)call->flags);
    if (call->flags & O_DIRECTORY)
        event->flags |= EVENT_DIRECTORY;
}

/* A relative target starts from the link's own folder. */
static void set_target(struct arena *arena, const char *target, struct event *event)
{
    if (!target || !*target || !event->path)
        return;

    /* Of a link whose own name is unknown, the folder is too. */
    const char *link = text_equal(event->path, UNKNOWN_START) ? UNKNOWN_START "/" : event->path;
    int folder_size = *target == '/' ? 0 : (int)(path_leaf(link) - link);

    event->to = tidy(arena_printf(arena, "%.*s%s", folder_size, link, target));
}

void event_set_detail(struct event *event, const char *detail)
{
    event->argv = (struct bytes){detail, detail ? strlen(detail) + 1 : 0};
}

static const char *call_with_numbers(struct arena *arena, const struct logged_call *call)
{
    const char *text = call->syscall->name;

    for (size_t i = 0; text && i < call->number_count; i++)
        text = arena_printf(arena, "%s %" PRId64, text, call->numbers[i]);
    return text;
}

static void set_words(struct arena *arena, struct bytes words, struct event *event)
{
    event->argv = words;
    if (words.size > LONGEST_ARGV) {
        event->argv.data = arena_copy(arena, words.data, LONGEST_ARGV - 1);
        event->argv.size = LONGEST_ARGV;
    }
    if (words.size == 0 || words.size > LONGEST_ARGV)
        event->flags |= EVENT_CUT;
}

/* These two return whether the call is an event. */
static bool describe_network(const struct logged_process *process, const struct logged_call *call,
                             struct event *event)
{
    struct open_file file = process_file(process, call->file.is_given ? call->file.number : -1);
    const char *known = file.is_socket ? file.name : NULL;

    if (call->file.path)
        known = starts_with(call->file.path, "socket:") ? known : NULL;
    event->address = call->address ? call->address : known;
    if (event->kind != EVENT_SEND)
        return event->kind != EVENT_ACCEPT || !call->error;
    event->value = call->has_result ? call->result : 0;
    if (call->address && !known)
        event->flags |= EVENT_UNCONNECTED;
    return event->address && !text_equal(event->address, "family:16"); /* netlink */
}

static bool describe_act(struct arena *arena, const struct logged_call *call, struct event *event)
{
    const char *signal = sigabbrev_np((int)call->signal);

    switch (event->kind) {
    case EVENT_EXEC:
        set_words(arena, call->words, event);
        return true;
    case EVENT_READ:
        set_open_flags(call, event);
        return !(call->flags & O_PATH);
    case EVENT_DELETE:
        if (call->syscall->effect == EFFECT_REMOVES_FOLDER || (call->flags & AT_REMOVEDIR))
            event->flags |= EVENT_DIRECTORY;
        return true;
    case EVENT_RENAME:
        event->flags |= call->flags & RENAME_EXCHANGE ? EVENT_EXCHANGE : 0;
        return true;
    case EVENT_SYMLINK:
        set_target(arena, call->text, event);
        return true;
    case EVENT_MOUNT:
        event->to = call->text;
        return true;
    case EVENT_XATTR:
        event_set_detail(event, call->text);
        return true;
    case EVENT_SIGNAL:
        event->value = (int32_t)call->value;
        event_set_detail(event, signal ? arena_printf(arena, "SIG%s", signal) : "a signal");
        return call->signal != 0;
    case EVENT_PTRACE:
        event_set_detail(event, call->syscall->name);
        return call->syscall->roles[0] != ARG_FLAGS || call->flags == PTRACE_ATTACH ||
               call->flags == PTRACE_SEIZE;
    case EVENT_CHOWN:
    case EVENT_CREDENTIALS:
    case EVENT_NAMESPACE:
    case EVENT_MODULE:
        event_set_detail(event, call_with_numbers(arena, call));
        return true;
    case EVENT_BPF:
        return call->flags == BPF_LOAD_COMMAND;
    case EVENT_UNSEEN:
        event->value = UNSEEN_URING;
        return call->value > 0;
    default:
        return true;
    }
}

bool describe_call(struct arena *arena, const struct logged_process *process,
                   const struct logged_call *call, struct event *event)
{
    *event = (struct event){.kind = call->syscall->kind,
                            .flags = call->event_flags,
                            .error = call->error,
                            .value = call->value};
    if (event->kind && event_class_of(event->kind) == CLASS_NETWORK)
        return describe_network(process, call, event);
    set_paths(arena, process, call, event);
    return event->kind && describe_act(arena, call, event);
}
