#include "importers/kernel/gvisor_live.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "core/base/clock.h"
#include "core/base/strings.h"
#include "importers/json/node.h"
#include "importers/kernel/backlog.h"
#include "importers/kernel/gvisor_call.h"
#include "importers/kernel/gvisor_points.h"
#include "importers/kernel/log_text.h"

/* An exec's line holds up to 2 MiB of arguments and environment, escaped twice. */
#define LONGEST_LINE (16 * MIB)
#define LONGEST_OTHER_CALL (128 * KIB)
#define MOST_LIVING 4096

/* Well beyond how far the sandbox's clock, which dates the points, strays from the log's. */
#define CLOCK_SLACK_NS (20 * NS_PER_MS)

#define RECORD_START "{\"msg\":"
#define UNKNOWN_ADDRESS "(unknown address)"

struct gvisor_live {
    struct tracker tracker;
    struct backlog backlog;
    struct points points;
    struct buf line; /* as far as it has come */
    bool skips_line;
    struct nodes nodes;
    int64_t time_ns; /* of the latest event */
    int64_t now_ns;
    int64_t lost; /* and not yet told */

    char *container;
    int64_t first_pid;
    int status;
    bool met_stranger; /* a process whose start is in neither stream */
};

struct gvisor_live *gvisor_live_new(struct sink *sink, int64_t start_ns, struct error *err)
{
    struct gvisor_live *live = calloc(1, sizeof *live);

    if (!live) {
        error_set(err, "out of memory");
        return NULL;
    }
    backlog_start(&live->backlog, sink);
    tracker_start(&live->tracker, &live->backlog.sink);
    live->tracker.tells_streams = true;
    live->tracker.processes.limit = MOST_LIVING;
    points_start(&live->points);
    live->time_ns = live->now_ns = start_ns;
    live->status = -1;
    return live;
}

void gvisor_live_free(struct gvisor_live *live)
{
    if (!live)
        return;
    tracker_free(&live->tracker);
    backlog_free(&live->backlog);
    points_free(&live->points);
    buf_free(&live->line);
    ARRAY_FREE(&live->nodes);
    free(live->container);
    free(live);
}

/* Whatever the sandbox says, time neither runs backwards nor passes the present. */
static int64_t advance(struct gvisor_live *live, int64_t told_ns)
{
    live->time_ns = MAX(live->time_ns, MIN(told_ns, live->now_ns));
    return live->time_ns;
}

static bool is_known(struct gvisor_live *live, int64_t pid)
{
    return processes_find(&live->tracker.processes, pid) != NULL;
}

static bool is_living(struct gvisor_live *live, int64_t pid)
{
    const struct logged_process *process = processes_find(&live->tracker.processes, pid);

    return process && !process->is_exiting;
}

static bool start_container(struct gvisor_live *live, const struct point *start,
                            const struct actor *actor, struct error *err)
{
    struct logged_call call = {.syscall = syscall_named(bytes_of("execve")), .words = start->words};

    if (!live->container) {
        live->first_pid = actor->pid;
        if (!(live->container = strndup(start->path ? start->path : "gvisor", KIB)))
            return fail_memory(err);
    }
    /* gVisor does not say where on $PATH it found the program. */
    call.path = argv_next(call.words, NULL);
    if (call.path && !strchr(call.path, '/'))
        call.path = arena_printf(&live->tracker.scratch, UNKNOWN_START "/%s", call.path);
    return tracker_call(&live->tracker, actor, &call, err);
}

static struct point *find_origin(struct gvisor_live *live, int64_t pid)
{
    struct point *point;

    TAILQ_FOREACH(point, &live->points.waiting, by_arrival)
    {
        if ((point->type == POINT_CLONE && point->value == pid) ||
            (point->type == POINT_START && point->actor.pid == pid))
            break;
    }
    return point;
}

/* Tells how a process began, if its point still waits. A child may act before its fork returns. */
static bool introduce(struct gvisor_live *live, int64_t pid, int64_t by_ns, struct error *err)
{
    struct point *origin = find_origin(live, pid);

    if (!origin)
        return true;

    struct actor actor = origin->actor;
    actor.time_ns = advance(live, MIN(actor.time_ns, by_ns));

    bool ok = origin->type == POINT_START ? start_container(live, origin, &actor, err)
                                          : tracker_fork(&live->tracker, &actor, pid, false, err);
    points_remove(&live->points, origin);
    return ok;
}

static bool end_process(struct gvisor_live *live, struct actor *actor, int64_t status,
                        struct error *err)
{
    if (!is_living(live, actor->pid))
        return true;
    if (actor->pid == live->first_pid)
        live->status = (int)(status & UINT16_MAX);
    actor->time_ns = advance(live, actor->time_ns);
    return tracker_begin_exit(&live->tracker, actor, status, err);
}

/* gVisor sends no point that is not UTF-8, so a thread's next point need not be this call's. */
static bool is_point_of(const struct point *point, const struct actor *actor,
                        const struct gvisor_call *read)
{
    const struct logged_call *call = &read->call;

    if (point->actor.thread != actor->thread)
        return false;
    if (point->type == POINT_EXEC && call->syscall->kind == EVENT_EXEC && !call->error)
        return point->actor.time_ns <= actor->time_ns ||
               (call->words.size > 0 && call->words.size == point->words.size &&
                memcmp(call->words.data, point->words.data, call->words.size) == 0);
    if (point->type != POINT_OPEN || call->syscall->effect != EFFECT_OPENS)
        return false;

    size_t size = point->path ? strlen(point->path) : 0;
    for (const char *at = read->text; (at = strstr(at, ", O_")); at++) {
        if (size == 0 ? !call->path || !*call->path
                      : (size_t)(at - read->text) > size && *(at - size - 1) == ' ' &&
                            memcmp(at - size, point->path, size) == 0)
            return true;
    }
    return false;
}

static struct point *find_point(struct gvisor_live *live, const struct actor *actor,
                                const struct gvisor_call *read)
{
    struct point *point;

    if (read->call.syscall->kind != EVENT_EXEC && read->call.syscall->effect != EFFECT_OPENS)
        return NULL;
    TAILQ_FOREACH(point, &live->points.waiting, by_arrival)
    {
        if (is_point_of(point, actor, read))
            break;
    }
    return point;
}

static void apply_point(const struct point *point, struct actor *actor, struct logged_call *call)
{
    actor->cwd = point->actor.cwd;
    if (point->type == POINT_EXEC) {
        call->resolved = point->path;
        call->words = point->words;
        call->event_flags &= ~(unsigned)EVENT_CUT;
    } else if (point->path) {
        call->path = point->path;
        call->flags = point->value;
        call->folder = point->folder;
    }
}

/* The log shows that sendmsg was given an address, and not which. */
static void note_hidden_address(struct gvisor_call *read)
{
    if (starts_with(read->text, "sendmsg(") && symbols_value(text_after(read->text, "namelen="))) {
        read->call.address = UNKNOWN_ADDRESS;
        read->call.event_flags |= EVENT_CUT;
    }
}

/* The log shows a descriptor with its file's real path, which the open itself did not give. */
static void follow_descriptors(struct backlog *backlog, int64_t pid, const struct logged_call *call)
{
    enum effect effect = call->syscall->effect;
    bool opens = effect == EFFECT_OPENS || effect == EFFECT_CREATES;

    if (call->file.is_given)
        backlog_resolve(backlog, pid, call->file.number, call->file.path);
    if (call->has_result && (opens || effect == EFFECT_DUPLICATES))
        backlog_resolve(backlog, pid, call->result, NULL);
    backlog->opened = call->result;
}

static bool add_return(struct gvisor_live *live, struct actor *actor, struct gvisor_call *read,
                       struct error *err)
{
    struct logged_call *call = &read->call;
    struct point *point = find_point(live, actor, read);
    bool ok = true;

    if (point)
        apply_point(point, actor, call);
    note_hidden_address(read);
    follow_descriptors(&live->backlog, actor->pid, call);
    /* The other threads of a process that has exited still return from what they waited in. */
    if (!call->error || is_living(live, actor->pid)) {
        live->met_stranger |= !is_known(live, actor->pid);
        actor->time_ns = advance(live, actor->time_ns);
        ok = tracker_call(&live->tracker, actor, call, err);
    }
    points_remove(&live->points, point);
    return ok;
}

static bool add_call(struct gvisor_live *live, struct actor *actor, struct gvisor_call *read,
                     bool is_entry, struct error *err)
{
    const struct logged_call *call = &read->call;
    enum event_kind kind = call->syscall->kind;

    if (!is_living(live, actor->pid) && !introduce(live, actor->pid, actor->time_ns, err))
        return false;
    if (kind == EVENT_EXIT && is_entry)
        return end_process(live, actor, W_EXITCODE(call->value & UINT8_MAX, 0), err);
    if (is_entry || kind == EVENT_EXIT)
        return true;
    if (kind == EVENT_FORK)
        return !call->has_result || introduce(live, call->result, actor->time_ns, err);
    return add_return(live, actor, read, err);
}

static bool add_message(struct gvisor_live *live, const char *at, int64_t time_ns,
                        struct error *err)
{
    struct actor actor = {.time_ns = time_ns};
    struct gvisor_call read;

    at = gvisor_skip_source(at);
    if (!gvisor_take_task(&at, &actor))
        return true;
    if (!actor.pid)
        actor.pid = actor.thread;

    enum gvisor_message message = gvisor_read_call(at, &live->tracker.scratch, &read);
    const struct syscall *syscall = read.call.syscall;

    if (message == GVISOR_MALFORMED || actor.pid <= 0 ||
        (message == GVISOR_RETURN && syscall && syscall->kind != EVENT_EXEC &&
         strlen(at) > LONGEST_OTHER_CALL)) {
        live->lost++;
        return true;
    }
    return !syscall || add_call(live, &actor, &read, message == GVISOR_ENTRY, err);
}

static bool add_record(struct gvisor_live *live, struct bytes record, struct error *err)
{
    struct scan scan = scan_value(record, &live->nodes);
    const struct node *root = scan.status == SCAN_WHOLE ? live->nodes.items : NULL;
    const char *message = node_text(&live->tracker.scratch, node_get(root, "msg"));

    if (scan.status == SCAN_NO_MEMORY)
        return fail_memory(err);
    live->lost += !message;
    return (!message || add_message(live, message, node_time(node_get(root, "time")), err)) &&
           tracker_next(&live->tracker, err);
}

/* A record and its line feed are two writes, so those of several tasks may share a line. */
static bool add_line(struct gvisor_live *live, struct error *err)
{
    const char *at = buf_text(&live->line);
    const char *end = at + live->line.size;
    int64_t dropped;

    if (take_text(&at, "*** Dropped ")) {
        live->lost += take_number(&at, &dropped) ? MIN(MAX(dropped, 1), INT32_MAX) : 1;
        return true;
    }
    while (at < end) {
        const char *next =
            memmem(at + 1, (size_t)(end - at - 1), RECORD_START, strlen(RECORD_START));
        struct bytes record = {at, (size_t)((next ? next : end) - at)};

        if (!add_record(live, record, err))
            return false;
        at += record.size;
    }
    return true;
}

static bool add_lines(struct gvisor_live *live, struct bytes piece, struct error *err)
{
    while (piece.size > 0) {
        const char *feed = memchr(piece.data, '\n', piece.size);
        size_t size = feed ? (size_t)(feed - piece.data) : piece.size;

        live->skips_line |= live->line.size + size > LONGEST_LINE;
        if (!live->skips_line)
            buf_add(&live->line, piece.data, size);
        if (live->line.failed)
            return fail_memory(err);
        if (!feed)
            break;
        if (live->skips_line)
            live->lost++;
        else if (!add_line(live, err))
            return false;
        buf_clear(&live->line);
        live->skips_line = false;
        piece = (struct bytes){feed + 1, piece.size - size - 1};
    }
    return true;
}

static struct point *find_exit(struct gvisor_live *live, int64_t until_ns)
{
    struct point *point;

    TAILQ_FOREACH(point, &live->points.waiting, by_arrival)
    {
        if (point->type == POINT_EXIT && point->actor.time_ns <= until_ns)
            break;
    }
    return point;
}

/* A process that is killed logs no exit, so its point is told once the log has passed it. */
static bool add_exits(struct gvisor_live *live, int64_t until_ns, struct error *err)
{
    for (struct point *point; (point = find_exit(live, until_ns));) {
        struct actor actor = {.time_ns = point->actor.time_ns, .pid = point->actor.pid};
        int64_t status = point->value;

        points_remove(&live->points, point);
        if (!is_known(live, actor.pid) && !introduce(live, actor.pid, actor.time_ns, err))
            return false;
        if (!is_known(live, actor.pid))
            continue;
        if (!end_process(live, &actor, status, err) ||
            !tracker_exit(&live->tracker, &actor, status, err) ||
            !tracker_next(&live->tracker, err))
            return false;
    }
    return true;
}

static bool tell_losses(struct gvisor_live *live, struct error *err)
{
    int64_t lost = live->lost + live->points.lost;

    live->lost = live->points.lost = 0;
    return lost == 0 || tracker_lose(&live->tracker, live->time_ns, lost, err);
}

bool gvisor_live_add_packet(struct gvisor_live *live, struct bytes packet, struct error *err)
{
    return points_add(&live->points, packet, err);
}

bool gvisor_live_add_log(struct gvisor_live *live, struct bytes piece, int64_t now_ns,
                         bool is_caught_up, struct error *err)
{
    live->now_ns = now_ns;
    if (!add_lines(live, piece, err))
        return false;

    int64_t read_to_ns = is_caught_up ? now_ns : live->time_ns;
    return add_exits(live, read_to_ns - CLOCK_SLACK_NS, err) && tell_losses(live, err) &&
           backlog_release(&live->backlog, read_to_ns, err);
}

bool gvisor_live_finish(struct gvisor_live *live, struct error *err)
{
    if (!add_lines(live, bytes_of("\n"), err) || !add_exits(live, INT64_MAX, err))
        return false;
    /* These are of calls whose return was never logged. */
    live->lost += (int64_t)live->points.count + live->points.lost;
    points_free(&live->points);
    return tell_losses(live, err) && backlog_release(&live->backlog, INT64_MAX, err);
}

const char *gvisor_live_container(const struct gvisor_live *live)
{
    return live->container;
}

const char *gvisor_live_workspace(const struct gvisor_live *live)
{
    return text_equal(live->tracker.workspace, "/") ? NULL : live->tracker.workspace;
}

int gvisor_live_status(const struct gvisor_live *live)
{
    return live->status;
}

struct coverage gvisor_live_coverage(const struct gvisor_live *live, enum event_class class)
{
    if (class == CLASS_FILE)
        return (struct coverage){
            SIGHT_PARTIAL,
            "under gVisor, symlinks are resolved only for files that are soon closed or written"};
    if (class == CLASS_NETWORK)
        return (struct coverage){SIGHT_PARTIAL, "gVisor tells no DNS names, no sendmmsg or splice, "
                                                "and no address that is given to sendmsg"};
    if (live->met_stranger)
        return (struct coverage){SIGHT_PARTIAL, "gVisor did not tell how some processes began, as "
                                                "for those of `docker exec`"};
    return (struct coverage){SIGHT_SEEN, NULL};
}
