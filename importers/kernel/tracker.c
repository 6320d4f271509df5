#include "importers/kernel/tracker.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/strings.h"
#include "importers/kernel/log.h"

/* As in live capture. */
#define LONGEST_PATH 4096
#define LONGEST_ARGV (128 * KIB)

#define PIPE_START "pipe:["
#define OWN_DESCRIPTORS "/proc/self/fd/"

void tracker_start(struct tracker *tracker, struct sink *sink)
{
    *tracker = (struct tracker){.sink = sink, .clock = LOG_CLOCK_EPOCH};
    processes_start(&tracker->processes);
}

void tracker_free(struct tracker *tracker)
{
    processes_free(&tracker->processes);
    arena_free(&tracker->scratch);
    free(tracker->workspace);
}

bool tracker_next(struct tracker *tracker, struct error *err)
{
    bool failed = tracker->scratch.failed;

    arena_free(&tracker->scratch);
    return !failed || fail_memory(err);
}

static bool set_cwd(struct tracker *tracker, struct logged_process *process, const char *cwd)
{
    if (!cwd || cwd[0] != '/' || text_equal(cwd, process->cwd))
        return true;
    if (strlen(cwd) > LONGEST_PATH)
        cwd = UNKNOWN_START;
    if (!tracker->workspace && !starts_with(cwd, UNKNOWN_START)) {
        if (!(tracker->workspace = strdup(cwd)))
            return false;
        path_normalize(tracker->workspace);
    }
    return process_set_cwd(process, cwd);
}

static struct logged_process *add_actor(struct tracker *tracker, const struct actor *actor,
                                        int64_t pid)
{
    struct processes *processes = &tracker->processes;
    bool has_parent = pid && actor->parent > 0 && actor->parent != pid;
    struct logged_process *parent = has_parent ? processes_find(processes, actor->parent) : NULL;

    if (has_parent && !parent &&
        !(parent =
              processes_add(processes, (struct process_id){actor->parent, actor->time_ns}, NULL)))
        return NULL;
    return processes_add(processes, (struct process_id){pid, pid ? actor->time_ns : 0}, parent);
}

/* Adds a process that is met for the first time. NULL when memory runs out. */
static struct logged_process *process_of(struct tracker *tracker, const struct actor *actor)
{
    int64_t pid = actor->pid ? actor->pid : actor->thread;
    struct logged_process *process = pid ? processes_find(&tracker->processes, pid) : NULL;

    if (!process)
        process = add_actor(tracker, actor, pid);
    return process && set_cwd(tracker, process, actor->cwd) ? process : NULL;
}

static bool send_event(struct tracker *tracker, const struct actor *actor,
                       const struct logged_process *process, struct event *event, struct error *err)
{
    event->time_ns = event->last_ns = MAX(actor->time_ns, 1);
    event->count = MAX(event->count, 1);
    if (process) {
        event->process = process->id;
        event->parent = process->parent;
        event->program = actor->program;
    }
    if (!tracker->first_ns)
        tracker->first_ns = event->time_ns;
    if (event->kind != EVENT_LOST && event->kind != EVENT_UNSEEN)
        tracker->has_class[event_class_of(event->kind)] = true;
    if (tracker->scratch.failed)
        return fail_memory(err);
    return tracker->sink->event(tracker->sink, event, err);
}

bool tracker_send(struct tracker *tracker, const struct actor *actor, struct event event,
                  struct error *err)
{
    const struct logged_process *process = process_of(tracker, actor);

    return process ? send_event(tracker, actor, process, &event, err) : fail_memory(err);
}

bool tracker_lose(struct tracker *tracker, int64_t time_ns, int64_t count, struct error *err)
{
    struct event event = {.kind = EVENT_LOST, .count = MIN(count, INT32_MAX)};

    return send_event(tracker, &(struct actor){.time_ns = time_ns}, NULL, &event, err);
}

bool tracker_fork(struct tracker *tracker, const struct actor *actor, int64_t child, bool is_thread,
                  struct error *err)
{
    struct logged_process *parent = process_of(tracker, actor);
    struct logged_process *process = processes_find(&tracker->processes, child);

    if (!parent)
        return fail_memory(err);
    if (child <= 0 || process == parent || (process && process_equal(process->parent, parent->id)))
        return true;
    if (is_thread)
        return processes_add_thread(&tracker->processes, parent, child) || fail_memory(err);
    process =
        processes_add(&tracker->processes, (struct process_id){child, actor->time_ns}, parent);
    if (!process)
        return fail_memory(err);
    return send_event(tracker, actor, process, &(struct event){.kind = EVENT_FORK}, err);
}

bool tracker_exit(struct tracker *tracker, const struct actor *actor, int64_t status,
                  struct error *err)
{
    struct logged_process *process = process_of(tracker, actor);
    struct event event = {.kind = EVENT_EXIT, .value = status & UINT16_MAX};

    if (!process)
        return fail_memory(err);

    bool ok = send_event(tracker, actor, process, &event, err);
    processes_remove(&tracker->processes, process);
    return ok;
}

static const char *path_of_descriptor(struct tracker *tracker, const struct logged_process *process,
                                      struct descriptor descriptor)
{
    if (starts_with(descriptor.path, "/"))
        return descriptor.path;
    if (!descriptor.is_given || descriptor.number == AT_FDCWD)
        return process->cwd ? process->cwd : UNKNOWN_START;

    struct open_file file = process_file(process, descriptor.number);
    if (starts_with(file.name, "/") && !file.is_socket)
        return file.name;
    return arena_printf(&tracker->scratch, UNKNOWN_DESCRIPTOR "%" PRId64 ")", descriptor.number);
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

/* An absent or empty name stands for the folder itself. NULL when memory runs out. */
static const char *absolute(struct tracker *tracker, const struct logged_process *process,
                            struct descriptor folder, const char *name)
{
    skip_descriptor_link(process, &folder, &name);

    const char *start = starts_with(name, "/") ? "" : path_of_descriptor(tracker, process, folder);
    char *path = start ? arena_printf(&tracker->scratch, "%s/%s", start, name ? name : "") : NULL;

    /* Dots that climb out of an unknown folder must stay. */
    if (path && !(starts_with(path, UNKNOWN_START) && strstr(path + strlen(UNKNOWN_START), "/..")))
        path_normalize(path);
    if (path && strlen(path) > LONGEST_PATH)
        path[LONGEST_PATH] = '\0';
    return path;
}

static void set_paths(struct tracker *tracker, const struct logged_process *process,
                      const struct logged_call *call, struct event *event)
{
    const char *roles = call->syscall->roles;
    bool names_folder = call->folder.is_given && call->folder.number != AT_FDCWD;

    if (call->path && (call->path[0] || names_folder))
        event->path = absolute(tracker, process, call->folder, call->path);
    else if (names_folder && event->kind == EVENT_UTIME)
        event->path = absolute(tracker, process, call->folder, NULL);
    else if (call->file.is_given)
        event->path = absolute(tracker, process, call->file, NULL);
    else if (!call->path && strpbrk(roles, "pf"))
        event->path = UNKNOWN_START;
    if (strchr(roles, ARG_TO))
        event->to =
            call->to ? absolute(tracker, process, call->to_folder, call->to) : UNKNOWN_START;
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
    int64_t flags =
        call->syscall->effect == EFFECT_CREATES ? O_WRONLY | O_CREAT | O_TRUNC : call->flags;

    if (flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC))
        event->kind = EVENT_WRITE;
    event->flags |= (flags & O_CREAT ? EVENT_CREATE : 0) | (flags & O_TRUNC ? EVENT_TRUNCATES : 0) |
                    (flags & O_APPEND ? EVENT_APPEND : 0) | (flags & O_RDWR ? EVENT_ALSO_READ : 0) |
                    (flags & O_DIRECTORY ? EVENT_DIRECTORY : 0);
}

static void set_detail(struct event *event, const char *detail)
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

static void set_words(struct tracker *tracker, struct bytes words, struct event *event)
{
    event->argv = words;
    if (words.size > LONGEST_ARGV) {
        event->argv.data = arena_copy(&tracker->scratch, words.data, LONGEST_ARGV - 1);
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

static bool describe_act(struct tracker *tracker, const struct logged_call *call,
                         struct event *event)
{
    const char *signal = sigabbrev_np((int)call->signal);

    switch (event->kind) {
    case EVENT_EXEC:
        set_words(tracker, call->words, event);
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
    case EVENT_MOUNT:
        event->to = call->text;
        return true;
    case EVENT_XATTR:
        set_detail(event, call->text);
        return true;
    case EVENT_SIGNAL:
        event->value = (int32_t)call->value;
        set_detail(event, signal ? arena_printf(&tracker->scratch, "SIG%s", signal) : "a signal");
        return call->signal != 0;
    case EVENT_PTRACE:
        set_detail(event, call->syscall->name);
        return call->syscall->roles[0] != ARG_FLAGS || call->flags == PTRACE_ATTACH ||
               call->flags == PTRACE_SEIZE;
    case EVENT_CHOWN:
    case EVENT_CREDENTIALS:
    case EVENT_NAMESPACE:
    case EVENT_MODULE:
        set_detail(event, call_with_numbers(&tracker->scratch, call));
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

static bool note_socket(struct logged_process *process, const struct logged_call *call,
                        const struct event *event)
{
    if (event->kind == EVENT_LISTEN && process_file(process, call->file.number).is_socket)
        process->files.items[call->file.number].is_listening = true;
    if (event->kind == EVENT_ACCEPT)
        return !call->has_result || process_set_file(process, call->result, call->address, true,
                                                     call->flags & O_CLOEXEC);
    if ((event->kind != EVENT_CONNECT && event->kind != EVENT_BIND) || !call->file.is_given)
        return true;
    return process_set_file(process, call->file.number, call->address, true,
                            process_file(process, call->file.number).closes_on_exec);
}

static bool duplicate(struct logged_process *process, const struct logged_call *call,
                      bool closes_on_exec)
{
    struct open_file file = process_file(process, call->file.number);
    const char *shown = call->file.path;
    bool is_shown = starts_with(shown, PIPE_START) || starts_with(shown, "/");

    return !call->has_result ||
           process_set_file(process, call->result, is_shown ? shown : file.name,
                            file.is_socket && !is_shown, closes_on_exec);
}

static bool apply_effect(struct tracker *tracker, struct logged_process *process,
                         const struct logged_call *call, const struct event *event)
{
    int64_t made = call->has_result ? call->result : -1;

    switch (call->syscall->effect) {
    case EFFECT_OPENS:
    case EFFECT_CREATES:
        return process_set_file(process, made, event->path, false, call->flags & O_CLOEXEC);
    case EFFECT_MAKES_SOCKET:
        return process_set_file(process, made, NULL, true, call->flags & O_CLOEXEC);
    case EFFECT_CLOSES:
        return process_set_file(process, call->file.number, NULL, false, false);
    case EFFECT_DUPLICATES:
        return duplicate(process, call, call->flags & O_CLOEXEC);
    case EFFECT_CONTROLS:
        /* Commands whose names are unknown read as F_DUPFD, but return no descriptor above 2. */
        return (call->flags != F_DUPFD_CLOEXEC && (call->flags != F_DUPFD || made <= 2)) ||
               duplicate(process, call, call->flags == F_DUPFD_CLOEXEC);
    case EFFECT_MOVES:
        return set_cwd(tracker, process, event->path);
    case EFFECT_TELLS_CWD:
        return (call->event_flags & EVENT_CUT) || set_cwd(tracker, process, call->path);
    default:
        if (event->kind == EVENT_EXEC)
            process_close_on_exec(process);
        return note_socket(process, call, event);
    }
}

/* As in live capture, terminals and /dev/null are left out. */
static bool send_streams(struct tracker *tracker, const struct actor *actor,
                         const struct logged_process *process, struct error *err)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        struct open_file file = process_file(process, stream);
        struct event event = {.kind = EVENT_STREAM, .value = stream};

        if (!file.name || (path_within(file.name, "/dev") && !path_within(file.name, "/dev/shm")))
            continue;
        if (file.is_socket)
            event.address = file.name;
        else if (starts_with(file.name, PIPE_START))
            set_detail(&event, file.name);
        else
            event.path = file.name;
        if (!send_event(tracker, actor, process, &event, err))
            return false;
    }
    return true;
}

/* A log shows which port the kernel chose only if the process asks. A listen is then told again. */
static bool learn_port(struct tracker *tracker, const struct actor *actor,
                       struct logged_process *process, const struct logged_call *call,
                       struct error *err)
{
    struct open_file file = process_file(process, call->file.number);
    struct event listen = {.kind = EVENT_LISTEN, .address = call->address};

    if (!file.is_socket || !ends_with(file.name, ":0") || !call->address)
        return true;
    if (!process_set_file(process, call->file.number, call->address, true, file.closes_on_exec))
        return fail_memory(err);
    return !file.is_listening || send_event(tracker, actor, process, &listen, err);
}

/* A log without exits shows that a pid was given out again only by its new parent. */
static void forget_if_reused(struct tracker *tracker, const struct actor *actor)
{
    struct logged_process *process = processes_find(&tracker->processes, actor->pid);

    if (process && process->parent.pid && actor->parent > 1 && actor->parent != actor->pid &&
        actor->parent != process->parent.pid)
        processes_remove(&tracker->processes, process);
}

bool tracker_call(struct tracker *tracker, const struct actor *actor,
                  const struct logged_call *call, struct error *err)
{
    struct event event = {.kind = call->syscall->kind,
                          .flags = call->event_flags,
                          .error = call->error,
                          .value = call->value};

    if (event.kind == EVENT_FORK)
        return !call->has_result ||
               tracker_fork(tracker, actor, call->result, call->flags & CLONE_THREAD, err);
    if (event.kind == EVENT_EXIT)
        return tracker_exit(tracker, actor, W_EXITCODE(call->value & UINT8_MAX, 0), err);
    if (event.kind == EVENT_EXEC)
        forget_if_reused(tracker, actor);

    struct logged_process *process = process_of(tracker, actor);
    if (!process ||
        (call->folder.number == AT_FDCWD && !set_cwd(tracker, process, call->folder.path)))
        return fail_memory(err);

    bool is_network = event.kind && event_class_of(event.kind) == CLASS_NETWORK;
    if (!is_network)
        set_paths(tracker, process, call, &event);
    if (event.kind && (is_network ? describe_network(process, call, &event)
                                  : describe_act(tracker, call, &event))) {
        tracker->has_cut[event_class_of(event.kind)] |= (call->event_flags & EVENT_CUT) != 0;
        if (!send_event(tracker, actor, process, &event, err))
            return false;
    }
    if (event_failed(&event))
        return true;
    if (call->syscall->effect == EFFECT_TELLS_ADDRESS)
        return learn_port(tracker, actor, process, call, err);
    if (!apply_effect(tracker, process, call, &event))
        return fail_memory(err);
    return event.kind != EVENT_EXEC || !tracker->tells_streams ||
           send_streams(tracker, actor, process, err);
}

static struct coverage coverage_of(const struct tracker *tracker, enum event_class class,
                                   bool is_damaged)
{
    if (tracker->why_partial && tracker->why_blind && !tracker->has_class[class])
        return (struct coverage){SIGHT_BLIND, tracker->why_blind};
    if (tracker->why_partial)
        return (struct coverage){SIGHT_PARTIAL, tracker->why_partial};
    if (tracker->has_cut[class])
        return (struct coverage){SIGHT_PARTIAL, tracker->why_cut};
    if (is_damaged)
        return (struct coverage){SIGHT_PARTIAL, "some of the log's records could not be read"};
    return (struct coverage){SIGHT_SEEN, NULL};
}

bool tracker_finish(struct tracker *tracker, bool is_damaged, struct error *err)
{
    struct sink *sink = tracker->sink;
    struct log_coverage coverage = {.clock = tracker->clock};
    struct trajectory about = {
        .workspace = text_equal(tracker->workspace, "/") ? NULL : tracker->workspace,
        .start_ns = tracker->clock == LOG_CLOCK_EPOCH ? tracker->first_ns : 0,
    };

    for (enum event_class class = 0; class < CLASS_COUNT; class ++)
        coverage.classes[class] = coverage_of(tracker, class, is_damaged);
    return sink->describe(sink, &about, err) && sink->coverage(sink, &coverage, err) &&
           sink->finish(sink, err);
}
