/* strace's output, with any of -f, -t, -tt, -ttt, -r, -T, -y, -yy, -Y, -i, -n, -k, -x and -v. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "core/base/strings.h"
#include "importers/kernel/log.h"
#include "importers/kernel/strace_call.h"
#include "importers/kernel/strace_line.h"

#define LOOKAHEAD (256 * KIB)
#define UNNAMED_PID 1
#define MOST_UNFINISHED_SIZE (64 * MIB)

/* Families of calls that every program makes, and that no one filter lets through together. */
enum family {
    FAMILY_MEMORY = 1 << 0,
    FAMILY_FILE = 1 << 1,
    FAMILY_DESCRIPTOR = 1 << 2,
    FAMILY_OTHER = 1 << 3,
    ALL_FAMILIES = (1 << 4) - 1,
};

static const struct {
    const char *start;
    enum family family;
} telling_calls[] = {
    {"brk(", FAMILY_MEMORY},
    {"mprotect(", FAMILY_MEMORY},
    {"open", FAMILY_FILE},
    {"close(", FAMILY_DESCRIPTOR},
    {"set_tid_address(", FAMILY_OTHER},
    {"set_robust_list(", FAMILY_OTHER},
    {"futex(", FAMILY_OTHER},
    {"prlimit64(", FAMILY_OTHER},
};

struct strace {
    struct kernel_log log;
    struct map unfinished; /* from a thread id to the first half of its call */
    size_t unfinished_size;
    struct buf interrupted; /* a line that one of strace's own notices broke */
    int64_t time_ns;
    int64_t first_pid; /* whose lines have no pid */
    bool has_pids;
    bool has_forks;
    bool in_summary;
    unsigned families;
};

static void advance_time(struct strace *strace, const struct strace_prefix *prefix)
{
    enum log_clock *clock = &strace->log.tracker.clock;

    if (*clock == LOG_CLOCK_NONE)
        *clock = prefix->clock;
    if (prefix->clock == LOG_CLOCK_EPOCH)
        strace->time_ns = prefix->time_ns;
    else if (prefix->clock == LOG_CLOCK_LOCAL)
        strace->time_ns = time_after(strace->time_ns, prefix->time_ns);
    else if (prefix->clock == LOG_CLOCK_NONE || strace->time_ns < EARLIEST_EPOCH_NS)
        strace->time_ns += prefix->time_ns + 1;
}

/* The caller frees it. NULL if there is none. */
static char *take_unfinished(struct strace *strace, int64_t thread)
{
    const union map_value *found = map_find(&strace->unfinished, &thread, sizeof thread);
    char *half = found ? found->pointer : NULL;

    strace->unfinished_size -= half ? strlen(half) : 0;
    map_remove(&strace->unfinished, &thread, sizeof thread);
    return half;
}

static bool keep_unfinished(struct strace *strace, int64_t thread, const char *text,
                            struct error *err)
{
    free(take_unfinished(strace, thread));
    if (strace->unfinished_size + strace->unfinished.size > MOST_UNFINISHED_SIZE)
        return log_skip(&strace->log, DAMAGE_TOO_LARGE, "too many unfinished calls");

    union map_value *slot = map_put(&strace->unfinished, &thread, sizeof thread);
    if (!slot || !(slot->pointer = strdup(text)))
        return fail_memory(err);
    strace->unfinished_size += strlen(text);
    return true;
}

static bool look_ahead(struct strace *strace, struct bytes *ahead, struct error *err)
{
    struct input *input = strace->log.reading->input;

    if (input_window(input).size < LOOKAHEAD && !input_fill(input, 2 * LOOKAHEAD, err))
        return false;
    *ahead = input_window(input);
    ahead->size = MIN(ahead->size, 2 * LOOKAHEAD);
    return true;
}

/* The next line that holds the text, in the arena, or NULL. Moves `ahead` past it. */
static const char *next_line_with(struct bytes *ahead, const char *text, struct arena *arena)
{
    const char *found = ahead->size ? memmem(ahead->data, ahead->size, text, strlen(text)) : NULL;

    if (!found)
        return NULL;

    const char *limit = ahead->data + ahead->size;
    const char *before = memrchr(ahead->data, '\n', (size_t)(found - ahead->data));
    const char *start = before ? before + 1 : ahead->data;
    const char *end = memchr(found, '\n', (size_t)(limit - found));

    end = end ? end : limit;
    *ahead = (struct bytes){end, (size_t)(limit - end)};
    return arena_copy(arena, start, (size_t)(end - start));
}

/* On stderr, the first process shows its pid only once it has company. */
static bool name_first_process(struct strace *strace, const char *rest, struct error *err)
{
    struct arena *arena = &strace->log.tracker.scratch;
    const char *suffix = strrchr(strace->log.reading->path, '.');
    struct bytes ahead;

    strace->first_pid = UNNAMED_PID;
    if (!look_ahead(strace, &ahead, err))
        return false;

    const char *line = starts_with(rest, "set_tid_address(")
                           ? rest
                           : next_line_with(&ahead, "set_tid_address(", arena);
    const char *result = line && !strace_read_prefix(line).pid ? text_after(line, "= ") : NULL;
    /* -ff puts the pid at the end of the file's name. */
    if (!take_number(&result, &strace->first_pid) && take_text(&suffix, "."))
        take_number(&suffix, &strace->first_pid);
    return true;
}

static bool read_whole_call(struct strace *strace, int64_t thread, const char *text,
                            struct error *err)
{
    struct tracker *tracker = &strace->log.tracker;
    struct actor actor = {.time_ns = strace->time_ns, .thread = thread};
    struct logged_call call = {.syscall = syscall_named(strace_call_name(text))};

    if (!call.syscall)
        return true;
    if (!strace_read_call(text, &tracker->scratch, &call))
        return log_skip(&strace->log, DAMAGE_MALFORMED, call.syscall->name);
    strace->has_forks |= call.syscall->kind == EVENT_FORK;
    return tracker_call(tracker, &actor, &call, err);
}

/* A call that has not returned: its outcome is unknown, but it was made. */
static bool read_open_call(struct strace *strace, int64_t thread, const char *half,
                           const char *result, struct error *err)
{
    const char *text = arena_printf(&strace->log.tracker.scratch, "%s) = %s", half, result);

    return text ? read_whole_call(strace, thread, text, err) : fail_memory(err);
}

/* A child can act before the fork that made it returns, so that return is looked for. */
static bool find_origin(struct strace *strace, int64_t thread, struct error *err)
{
    struct tracker *tracker = &strace->log.tracker;
    const char *result = arena_printf(&tracker->scratch, "= %" PRId64, thread);
    struct bytes ahead = {0};

    if (!result)
        return fail_memory(err);
    if (strace->unfinished.count > 0 && !look_ahead(strace, &ahead, err))
        return false;
    for (const char *line; (line = next_line_with(&ahead, result, &tracker->scratch));) {
        struct strace_prefix prefix = strace_read_prefix(line);
        int64_t parent = prefix.pid;
        const union map_value *half = map_find(&strace->unfinished, &parent, sizeof parent);

        if (!half && !processes_find(&tracker->processes, parent)) {
            parent = strace->first_pid;
            half = map_find(&strace->unfinished, &parent, sizeof parent);
        }

        const struct syscall *call = half ? syscall_named(strace_call_name(half->pointer)) : NULL;
        const char *returned = strstr(prefix.rest, result); /* a NUL may have cut it off */

        if (call && call->kind == EVENT_FORK && starts_with(prefix.rest, "<... ") && returned &&
            symbols_value(returned + 2) == thread)
            return read_open_call(strace, parent, half->pointer, result + 2, err);
    }
    return true;
}

/* The one pid that no fork explains is that of the process whose lines had none. */
static bool adopt(struct strace *strace, int64_t thread, struct error *err)
{
    struct processes *processes = &strace->log.tracker.processes;
    struct logged_process *first = processes_find(processes, strace->first_pid);

    if (!first || processes_find(processes, thread) || strace->first_pid != UNNAMED_PID)
        return true;

    char *half = take_unfinished(strace, UNNAMED_PID);
    bool ok = (processes_add_thread(processes, first, thread) || fail_memory(err)) &&
              (!half || keep_unfinished(strace, thread, half, err));

    strace->first_pid = thread;
    free(half);
    return ok;
}

static bool find_thread(struct strace *strace, const struct strace_prefix *prefix, int64_t *thread,
                        struct error *err)
{
    struct processes *processes = &strace->log.tracker.processes;

    *thread = prefix->pid;
    if (prefix->pid) {
        strace->has_pids = true;
        return processes_find(processes, *thread) || starts_with(prefix->rest, "+++") ||
               (find_origin(strace, *thread, err) && adopt(strace, *thread, err));
    }
    if (!strace->first_pid && !name_first_process(strace, prefix->rest, err))
        return false;
    /* A line has no pid when only one process is left. */
    *thread = strace->first_pid;
    if (strace->has_pids && processes->count == 1 && !processes_find(processes, *thread) &&
        !starts_with(prefix->rest, "+++"))
        *thread = strace->first_pid = TAILQ_FIRST(&processes->by_use)->id.pid;
    return true;
}

static bool read_resumed(struct strace *strace, int64_t thread, const char *text, struct error *err)
{
    struct tracker *tracker = &strace->log.tracker;
    struct bytes name = {text, strcspn(text, " ")};
    const struct syscall *syscall = syscall_named(name);
    const char *rest = text_after(text, "resumed>");
    char *half = take_unfinished(strace, thread);
    bool matches = half && rest && syscall && syscall_named(strace_call_name(half)) == syscall;
    const char *whole = matches ? arena_printf(&tracker->scratch, "%s%s", half, rest) : NULL;

    free(half);
    if (!syscall || syscall->kind == EVENT_EXIT ||
        (rest && ends_with(rest, "= ?") && !processes_find(&tracker->processes, thread)))
        return true;
    if (whole)
        return read_whole_call(strace, thread, whole, err);
    log_skip(&strace->log, DAMAGE_MISSING_PART, "a call is resumed that never began");
    if (syscall->kind == EVENT_FORK && text_after(rest, "= "))
        return read_open_call(strace, thread, "fork(", text_after(rest, "= "), err);
    return !syscall->kind || syscall->effect == EFFECT_WRITES ||
           tracker_lose(tracker, strace->time_ns, 1, err);
}

static bool end_unfinished(struct strace *strace, int64_t thread, struct error *err)
{
    char *half = take_unfinished(strace, thread);
    bool ok = !half || !processes_find(&strace->log.tracker.processes, thread) ||
              read_open_call(strace, thread, half, "?", err);

    free(half);
    return ok;
}

static bool read_end(struct strace *strace, int64_t thread, const char *at, struct error *err)
{
    struct tracker *tracker = &strace->log.tracker;
    struct actor actor = {.time_ns = strace->time_ns, .thread = thread};
    int64_t number = 0;

    /* A thread that execs takes its leader's pid. */
    if (take_text(&at, "superseded by execve in pid ") && take_number(&at, &number)) {
        char *half = take_unfinished(strace, number);
        bool ok = !half || keep_unfinished(strace, thread, half, err);

        free(half);
        return ok;
    }
    if (!end_unfinished(strace, thread, err))
        return false;

    const struct logged_process *process = processes_find(&tracker->processes, thread);
    if (process && process->id.pid != thread && thread != strace->first_pid)
        processes_remove_thread(&tracker->processes, thread);
    else if (process && take_text(&at, "killed by "))
        return tracker_exit(tracker, &actor, symbols_value(at), err);
    else if (process && take_text(&at, "exited with ") && take_number(&at, &number))
        return tracker_exit(tracker, &actor, W_EXITCODE(number & UINT8_MAX, 0), err);
    return true;
}

static bool read_call(struct strace *strace, int64_t thread, char *text, struct error *err)
{
    for (size_t i = 0; strace->families != ALL_FAMILIES && i < COUNT_OF(telling_calls); i++)
        if (starts_with(text, telling_calls[i].start))
            strace->families |= telling_calls[i].family;
    if (!strace_cut_unfinished(text))
        return read_whole_call(strace, thread, text, err);

    const struct syscall *syscall = syscall_named(strace_call_name(text));
    if (syscall && syscall->kind == EVENT_EXIT)
        return read_open_call(strace, thread, text, "?", err);
    return !syscall || keep_unfinished(strace, thread, text, err);
}

static bool is_remark(struct strace *strace, const char *line)
{
    strace->in_summary |= strace_starts_summary(line);
    return strace->in_summary || strace_is_remark(line);
}

static bool read_entry(struct strace *strace, char *line, struct error *err)
{
    struct strace_prefix prefix = strace_read_prefix(line);
    const char *at = prefix.rest;
    int64_t thread;

    if (!strace_call_name(at).data && !starts_with(at, "<... ") && !starts_with(at, "+++ "))
        return starts_with(at, "--- ") || starts_with(at, "???") || is_remark(strace, line) ||
               log_skip(&strace->log, DAMAGE_MALFORMED, "not a line of strace's");
    strace->log.records++;
    strace->in_summary = false;
    advance_time(strace, &prefix);
    if (!find_thread(strace, &prefix, &thread, err))
        return false;
    if (take_text(&at, "<... "))
        return read_resumed(strace, thread, at, err);
    if (take_text(&at, "+++ "))
        return read_end(strace, thread, at, err);
    return read_call(strace, thread, line + (at - line), err);
}

static bool read_line(void *context, char *line, struct error *err)
{
    struct strace *strace = context;
    struct buf *interrupted = &strace->interrupted;
    char *notice = strace_find_notice(line);

    if (!notice && interrupted->size == 0)
        return read_entry(strace, line, err);
    buf_add(interrupted, line, notice ? (size_t)(notice - line) : strlen(line));
    if (interrupted->failed)
        return fail_memory(err);
    if (notice && interrupted->size < RECORD_LIMIT)
        return true;

    bool ok = read_entry(strace, interrupted->data, err);
    buf_clear(interrupted);
    return ok;
}

static bool end_all_unfinished(struct strace *strace, struct error *err)
{
    struct processes *processes = &strace->log.tracker.processes;
    struct {
        ARRAY_OF(int64_t);
    } threads = {0};
    bool ok = ARRAY_RESERVE(&threads, processes->threads.count + 1) || fail_memory(err);

    for (const struct logged_process *process = TAILQ_FIRST(&processes->by_use); ok && process;
         process = TAILQ_NEXT(process, by_use))
        for (size_t i = 0; i < process->threads.count; i++)
            threads.items[threads.count++] = process->threads.items[i];
    for (size_t i = 0; ok && i < threads.count; i++)
        ok = end_unfinished(strace, threads.items[i], err);
    ARRAY_FREE(&threads);
    return ok;
}

static void declare_coverage(struct strace *strace)
{
    struct tracker *tracker = &strace->log.tracker;

    tracker->why_cut = "strace cut long arguments; give it -s 65536";
    if (strace->families != ALL_FAMILIES) {
        tracker->why_partial = "this strace log seems filtered; leave out -e";
        tracker->why_blind = "this strace log seems filtered, and has no such call; leave out -e";
    } else if (strace->has_forks && !strace->has_pids) {
        tracker->why_partial = "strace did not follow child processes; give it -f";
    }
}

static bool read_strace(const struct reading *reading, struct error *err)
{
    struct strace strace = {0};
    bool ok = log_open(&strace.log, reading, &strace_format, err);

    strace.log.tracker.clock = LOG_CLOCK_NONE;
    ok = ok && log_each_line(&strace.log, read_line, &strace, err) &&
         end_all_unfinished(&strace, err);
    declare_coverage(&strace);
    map_free(&strace.unfinished, free);
    buf_free(&strace.interrupted);
    return log_close(&strace.log, ok, err);
}

static bool recognises(struct bytes head)
{
    return lines_any(head, 500, strace_is_line);
}

const struct format strace_format = {
    .name = "strace",
    .summary = "strace output",
    .recognises = recognises,
    .read = read_strace,
    .is_kernel_log = true,
};
