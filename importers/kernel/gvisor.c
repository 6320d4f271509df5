/* Reads the strace lines of a stored boot log of gVisor's. */
#include <sched.h>
#include <string.h>
#include <sys/wait.h>

#include "core/base/strings.h"
#include "importers/json/node.h"
#include "importers/json/records.h"
#include "importers/kernel/gvisor_call.h"
#include "importers/kernel/log.h"

#define SOURCE_FILE "strace.go:"
#define MOST_FORKS_UNDER_WAY 64

struct gvisor {
    struct tracker *tracker;
    struct damage *damage;
    int64_t time_ns;
    int64_t calls;
    bool has_memory_calls; /* which a log filtered with --strace-syscalls would lack */
    struct actor forking[MOST_FORKS_UNDER_WAY];
    size_t fork_count;
};

/* I1225 06:06:31.790711   29967 strace.go:599] */
static bool take_header(const char **at, int64_t *time_of_day_ns)
{
    const char *next = *at + 1;
    int64_t date;

    if (!**at || !strchr("DIW", **at) || !take_number(&next, &date) || !take_text(&next, " ") ||
        !take_time_of_day(&next, time_of_day_ns))
        return false;
    *at = next;
    return true;
}

static void drop_fork(struct gvisor *gvisor, size_t index)
{
    gvisor->fork_count--;
    memmove(&gvisor->forking[index], &gvisor->forking[index + 1],
            (gvisor->fork_count - index) * sizeof *gvisor->forking);
}

/* Returns whether the fork was still waiting for its child. */
static bool end_fork(struct gvisor *gvisor, const struct actor *actor)
{
    for (size_t i = 0; i < gvisor->fork_count; i++) {
        if (gvisor->forking[i].thread == actor->thread) {
            drop_fork(gvisor, i);
            return true;
        }
    }
    return false;
}

/* A child that acts before its parent's fork returns is given to the oldest fork under way. */
static bool find_origin(struct gvisor *gvisor, const struct actor *actor, struct error *err)
{
    int64_t pid = actor->pid ? actor->pid : actor->thread;

    if (gvisor->fork_count == 0 || processes_find(&gvisor->tracker->processes, pid))
        return true;

    struct actor parent = gvisor->forking[0];
    drop_fork(gvisor, 0);
    return tracker_fork(gvisor->tracker, &parent, pid, false, err);
}

static bool read_entry(struct gvisor *gvisor, const struct actor *actor,
                       const struct logged_call *call, struct error *err)
{
    if (call->syscall->kind == EVENT_EXIT)
        return tracker_begin_exit(gvisor->tracker, actor, W_EXITCODE(call->value & UINT8_MAX, 0),
                                  err);
    if (call->syscall->kind != EVENT_FORK)
        return true;
    end_fork(gvisor, actor);
    if (!(call->flags & CLONE_THREAD) && gvisor->fork_count < MOST_FORKS_UNDER_WAY)
        gvisor->forking[gvisor->fork_count++] = *actor;
    return true;
}

static bool read_return(struct gvisor *gvisor, const struct actor *actor,
                        const struct logged_call *call, struct error *err)
{
    if (call->syscall->kind == EVENT_FORK) {
        bool is_thread = call->flags & CLONE_THREAD;
        bool was_waiting = end_fork(gvisor, actor);

        /* A child that has been met may have ended already. */
        if (is_thread ? actor->pid != 0 : !was_waiting)
            return true;
    }
    return call->syscall->kind == EVENT_EXIT || tracker_call(gvisor->tracker, actor, call, err);
}

static bool read_signal(struct gvisor *gvisor, const struct actor *actor, const char *at,
                        struct error *err)
{
    int64_t signal;

    if (!take_text(&at, " Signal ") || !ends_with(at, "terminating thread group") ||
        !take_number(&at, &signal))
        return true;
    return !processes_find(&gvisor->tracker->processes, actor->pid ? actor->pid : actor->thread) ||
           tracker_exit(gvisor->tracker, actor, signal, err);
}

static bool read_task_message(struct gvisor *gvisor, const struct actor *actor, const char *at,
                              bool must_be_call, int64_t line, struct error *err)
{
    struct gvisor_call read;
    enum gvisor_message message = gvisor_read_call(at, &gvisor->tracker->scratch, &read);
    const struct syscall *syscall = read.call.syscall;

    if (message == GVISOR_NO_CALL && !must_be_call)
        return read_signal(gvisor, actor, at, err);
    if (message == GVISOR_NO_CALL || message == GVISOR_MALFORMED) {
        damage_note(gvisor->damage, DAMAGE_MALFORMED, line, syscall ? syscall->name : NULL);
        return true;
    }
    gvisor->calls++;
    gvisor->has_memory_calls |=
        starts_with(read.text, "mprotect(") || starts_with(read.text, "brk(");
    if (message == GVISOR_ENTRY)
        return find_origin(gvisor, actor, err) &&
               (!syscall || read_entry(gvisor, actor, &read.call, err));
    return !syscall || read_return(gvisor, actor, &read.call, err);
}

/* The first program is started by no system call. */
static bool read_first_exec(struct gvisor *gvisor, const char *words, struct error *err)
{
    struct arena *arena = &gvisor->tracker->scratch;
    struct actor actor = {.time_ns = gvisor->time_ns, .thread = 1};
    struct logged_call call = {.syscall = syscall_named(bytes_of("execve"))};

    if (gvisor->calls > 0 || !ends_with(words, "]"))
        return true;
    call.words = split_words(arena, NULL, arena_copy(arena, words, strlen(words) - 1));
    call.path = argv_next(call.words, NULL);
    return tracker_call(gvisor->tracker, &actor, &call, err);
}

static bool read_message(struct gvisor *gvisor, const char *at, int64_t line, struct error *err)
{
    struct actor actor = {.time_ns = gvisor->time_ns};
    const char *message = gvisor_skip_source(at);
    const char *source = strstr(at, SOURCE_FILE);
    const char *dropped = text_after(at, "*** Dropped ");
    int64_t number;

    if (gvisor_take_task(&message, &actor))
        return read_task_message(gvisor, &actor, message, source && source < message, line, err);
    if (take_text(&message, "EXEC: ["))
        return read_first_exec(gvisor, message, err);
    return !take_number(&dropped, &number) ||
           tracker_lose(gvisor->tracker, gvisor->time_ns, number, err);
}

static bool read_text(struct gvisor *gvisor, const char *line, int64_t number, struct error *err)
{
    int64_t time_of_day_ns;

    if (take_header(&line, &time_of_day_ns)) {
        gvisor->time_ns = time_after(gvisor->time_ns, time_of_day_ns);
        gvisor->tracker->clock = LOG_CLOCK_LOCAL;
    } else if (!starts_with(line, "*** Dropped ")) {
        return true;
    }
    return read_message(gvisor, line, number, err);
}

struct gvisor_file {
    struct kernel_log log;
    struct gvisor gvisor;
};

static bool read_line(void *context, char *line, struct error *err)
{
    struct gvisor_file *file = context;

    return read_text(&file->gvisor, line, file->log.line, err);
}

static const struct node *message_of(const struct node *record)
{
    const struct node *message = node_get(record, "msg");

    return message ? message : node_get(record, "log");
}

static bool read_record(void *context, const struct node *record, struct error *err)
{
    struct gvisor_file *file = context;
    const char *message = node_text(&file->log.tracker.scratch, message_of(record));
    int64_t time_ns = node_time(node_get(record, "time"));

    if (!message)
        return log_skip(&file->log, DAMAGE_UNKNOWN_TYPE, NULL);
    file->gvisor.time_ns = time_ns > 0 ? time_ns : file->gvisor.time_ns;
    return read_message(&file->gvisor, message, file->log.line, err);
}

static bool read_gvisor(const struct reading *reading, struct error *err)
{
    struct gvisor_file file = {.gvisor = {&file.log.tracker, .damage = reading->damage}};
    struct tracker *tracker = &file.log.tracker;
    bool ok = log_open(&file.log, reading, &gvisor_format, err);
    struct bytes head = input_window(reading->input);

    ok = ok &&
         (head.size > 0 && head.data[0] == '{' ? log_each_record(&file.log, read_record, &file, err)
                                               : log_each_line(&file.log, read_line, &file, err));
    file.log.records = file.gvisor.calls;
    tracker->why_cut = "gVisor could not show some arguments";
    if (!file.gvisor.has_memory_calls) {
        tracker->why_partial = "this gVisor log seems filtered; leave out --strace-syscalls";
        tracker->why_blind = tracker->why_partial;
    }
    return log_close(&file.log, ok, err);
}

static bool is_gvisor_line(const char *line)
{
    int64_t time_ns;

    if (take_text(&line, "{\"msg\":\"") || take_text(&line, "{\"log\":\""))
        return starts_with(line, SOURCE_FILE) ||
               (gvisor_take_task(&line, &(struct actor){0}) && starts_with(line, " ") &&
                text_after(line, " E "));
    return take_header(&line, &time_ns) && strstr(line, " " SOURCE_FILE);
}

static bool recognises(struct bytes head)
{
    return lines_any(head, 5000, is_gvisor_line);
}

const struct format gvisor_format = {
    .name = "gvisor",
    .summary = "gVisor's strace log",
    .recognises = recognises,
    .read = read_gvisor,
    .is_kernel_log = true,
};
