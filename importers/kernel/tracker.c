#include "importers/kernel/tracker.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/strings.h"
#include "importers/kernel/describe.h"

#define PIPE_START "pipe:["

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

static bool send_losses(struct tracker *tracker, int64_t time_ns, int64_t count, struct error *err)
{
    const struct event loss = {
        .kind = EVENT_LOST, .time_ns = time_ns, .last_ns = time_ns, .count = count};

    tracker->undated_losses = 0;
    return count == 0 || tracker->sink->event(tracker->sink, &loss, err);
}

static bool send_event(struct tracker *tracker, const struct actor *actor,
                       const struct logged_process *process, struct event *event, struct error *err)
{
    event->time_ns = event->last_ns = tracker->latest_ns = MAX(actor->time_ns, 1);
    event->count = 1;
    event->process = process->id;
    event->parent = process->parent;
    event->program = actor->program;
    if (!tracker->first_ns)
        tracker->first_ns = event->time_ns;
    if (event->kind != EVENT_UNSEEN)
        tracker->has_class[event_class_of(event->kind)] = true;
    if (tracker->scratch.failed)
        return fail_memory(err);
    return send_losses(tracker, event->time_ns, tracker->undated_losses, err) &&
           tracker->sink->event(tracker->sink, event, err);
}

bool tracker_send(struct tracker *tracker, const struct actor *actor, struct event event,
                  struct error *err)
{
    const struct logged_process *process = process_of(tracker, actor);

    return process ? send_event(tracker, actor, process, &event, err) : fail_memory(err);
}

bool tracker_lose(struct tracker *tracker, int64_t time_ns, int64_t count, struct error *err)
{
    if (count == 0)
        return true;
    count = MIN(tracker->undated_losses + MIN(count, INT32_MAX), INT32_MAX);
    if (time_ns <= 0)
        time_ns = tracker->latest_ns;
    if (time_ns == 0) {
        tracker->undated_losses = count;
        return true;
    }
    if (!tracker->first_ns)
        tracker->first_ns = time_ns;
    return send_losses(tracker, time_ns, count, err);
}

bool tracker_fork(struct tracker *tracker, const struct actor *actor, int64_t child, bool is_thread,
                  struct error *err)
{
    struct logged_process *parent = process_of(tracker, actor);
    struct logged_process *process = processes_find(&tracker->processes, child);

    if (!parent)
        return fail_memory(err);
    if (child <= 0 || process == parent ||
        (process && !process->is_exiting && process_equal(process->parent, parent->id)))
        return true;
    if (is_thread)
        return processes_add_thread(&tracker->processes, parent, child) || fail_memory(err);
    process =
        processes_add(&tracker->processes, (struct process_id){child, actor->time_ns}, parent);
    if (!process)
        return fail_memory(err);
    return send_event(tracker, actor, process, &(struct event){.kind = EVENT_FORK}, err);
}

static bool send_exit(struct tracker *tracker, const struct actor *actor,
                      struct logged_process *process, int64_t status, struct error *err)
{
    struct event event = {.kind = EVENT_EXIT, .value = status & UINT16_MAX};

    if (process->is_exiting)
        return true;
    process->is_exiting = true;
    return send_event(tracker, actor, process, &event, err);
}

bool tracker_begin_exit(struct tracker *tracker, const struct actor *actor, int64_t status,
                        struct error *err)
{
    struct logged_process *process = process_of(tracker, actor);

    return process ? send_exit(tracker, actor, process, status, err) : fail_memory(err);
}

bool tracker_exit(struct tracker *tracker, const struct actor *actor, int64_t status,
                  struct error *err)
{
    struct logged_process *process = process_of(tracker, actor);

    if (!process)
        return fail_memory(err);

    bool ok = send_exit(tracker, actor, process, status, err);
    processes_remove(&tracker->processes, process);
    return ok;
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
            event_set_detail(&event, file.name);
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
    enum event_kind kind = call->syscall->kind;
    struct event event;

    if (kind == EVENT_FORK)
        return !call->has_result ||
               tracker_fork(tracker, actor, call->result, call->flags & CLONE_THREAD, err);
    if (kind == EVENT_EXIT)
        return tracker_exit(tracker, actor, W_EXITCODE(call->value & UINT8_MAX, 0), err);
    if (kind == EVENT_EXEC)
        forget_if_reused(tracker, actor);

    struct logged_process *process = process_of(tracker, actor);
    if (!process ||
        (call->folder.number == AT_FDCWD && !set_cwd(tracker, process, call->folder.path)))
        return fail_memory(err);
    if (describe_call(&tracker->scratch, process, call, &event)) {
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
    return kind != EVENT_EXEC || !tracker->tells_streams ||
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
    return send_losses(tracker, 1, tracker->undated_losses, err) &&
           sink->describe(sink, &about, err) && sink->coverage(sink, &coverage, err) &&
           sink->finish(sink, err);
}
