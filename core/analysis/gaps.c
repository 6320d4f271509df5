/* Acts whose effects the kernel evidence does not hold, and the coverage that they cost a step. */
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "core/analysis/state.h"
#include "core/case/opinions.h"
#include "core/model/guests.h"

enum {
    GAP_LIMIT = 10000, /* the gap that reaches it counts for every step */
    BOUND_LIMIT = 10000,
    SAME_GAP_NS = 100 * 1000 * 1000,
    UNPLACED = -1,
    EVERY_CLASS = (1 << CLASS_COUNT) - 1,
};

#define IN_CONTAINER "record the container too, with --container"
#define IN_UNIT "record the unit too, with --cgroup"
#define WITHOUT_URING "set the sysctl kernel.io_uring_disabled=2, so that programs use system calls"

struct gap_cause {
    const char *socket; /* a pattern, in which * also matches slashes */
    const char *reason;
    unsigned classes;
};

static const struct gap_cause daemons[] = {
    {"*/docker*.sock", "work was handed to Docker, outside the recording: " IN_CONTAINER,
     EVERY_CLASS},
    {"*/podman.sock", "work was handed to Podman, outside the recording: " IN_CONTAINER,
     EVERY_CLASS},
    {"*/containerd.sock*", "work was handed to containerd, outside the recording: " IN_CONTAINER,
     EVERY_CLASS},
    {"*/systemd/private", "work was handed to systemd, outside the recording: " IN_UNIT,
     EVERY_CLASS},
    {"*/dbus/system_bus_socket", "D-Bus can start work outside the recording: " IN_UNIT,
     EVERY_CLASS},
    {"*/run/user/*/bus", "D-Bus can start work outside the recording: " IN_UNIT, EVERY_CLASS},
    {"*/tmux-[0-9]*/*",
     "work was handed to a tmux server outside the recording: unset TMUX and set "
     "TMUX_TMPDIR to a new folder, so that the agent starts its own",
     EVERY_CLASS},
};

static const struct gap_cause undecoded[UNSEEN_END] = {
    [0] = {NULL, "the recording holds acts that this version cannot read: upgrade sysalibi",
           EVERY_CLASS},
    [UNSEEN_URING] = {NULL, "io_uring was used in a way that is not decoded: " WITHOUT_URING,
                      1 << CLASS_FILE | 1 << CLASS_NETWORK},
    [UNSEEN_ALERT] =
        {NULL,
         "the log is alerts only, and one names no act: have its rule print evt.type and fd.name",
         1 << CLASS_PROCESS},
    [UNSEEN_32_BIT] = {NULL,
                       "32-bit system calls are not decoded: use a 64-bit build of the program",
                       EVERY_CLASS},
    [UNSEEN_EMULATED] = {NULL, GVISOR_HIDES, EVERY_CLASS},
};

static const struct gap_cause guests[GUEST_END] = {
    [GUEST_GVISOR] = {NULL, GVISOR_HIDES, EVERY_CLASS},
    [GUEST_MACHINE] = {NULL, MACHINE_HIDES, EVERY_CLASS},
};

static const struct gap_cause unknown_result = {
    NULL, "the result of an io_uring request was not seen: " WITHOUT_URING, 1 << CLASS_FILE};

static const struct gap_cause no_heartbeat = {
    NULL, "the heartbeat did not come through, so a probe was stalled, detached or filtered",
    EVERY_CLASS};

static const struct gap_cause *daemon_at(const char *address)
{
    for (size_t i = 0; address && *address == '/' && i < COUNT_OF(daemons); i++) {
        if (fnmatch(daemons[i].socket, address, 0) == 0)
            return &daemons[i];
    }
    return NULL;
}

static const struct gap_cause *cause_of(const struct gaps *gaps, const struct event *event)
{
    if (event->kind == EVENT_GAP)
        return &no_heartbeat;
    if (event->kind == EVENT_UNSEEN)
        return &undecoded[(uint64_t)event->value < UNSEEN_END ? event->value : 0];
    if (event->kind == EVENT_EXEC && !event->error && guest_run_by(event->path))
        return &guests[guest_run_by(event->path)];
    if (event->error == EINPROGRESS && event_class_of(event->kind) == CLASS_FILE)
        return &unknown_result;
    if ((event->kind != EVENT_CONNECT && event->kind != EVENT_SEND) || event_failed(event))
        return NULL;

    const struct gap_cause *cause = daemon_at(event->address);
    return cause && !map_find(&gaps->bound, event->address, strlen(event->address)) ? cause : NULL;
}

static bool repeats_last(const struct gaps *gaps, const struct gap_cause *cause,
                         const struct event *event)
{
    const struct gap *last = gaps->count > 0 ? &gaps->items[gaps->count - 1] : NULL;

    return last && last->cause == cause && process_equal(last->event.process, event->process) &&
           event->time_ns - last->event.time_ns < SAME_GAP_NS;
}

/* A fault that lasts is told of every second. */
static bool prolong_last(struct gaps *gaps, const struct event *event)
{
    struct event *last = gaps->count > 0 ? &gaps->items[gaps->count - 1].event : NULL;

    if (!last || last->kind != EVENT_GAP || event_gap_start(event) > last->last_ns ||
        event_gap_start(event) < event_gap_start(last))
        return false;
    last->last_ns = MAX(last->last_ns, event->last_ns);
    return true;
}

bool note_gap(struct workings *work, const struct event *event, struct error *err)
{
    struct gaps *gaps = &work->gaps;

    if (event->kind == EVENT_BIND && !event->error && daemon_at(event->address) &&
        gaps->bound.count < BOUND_LIMIT)
        return map_put(&gaps->bound, event->address, strlen(event->address)) || fail_memory(err);

    const struct gap_cause *cause = cause_of(gaps, event);
    if (!cause || gaps->count == GAP_LIMIT ||
        (event->kind == EVENT_GAP ? prolong_last(gaps, event) : repeats_last(gaps, cause, event)))
        return true;

    struct gap *gap = ARRAY_PUSH(gaps);
    if (!gap)
        return fail_memory(err);
    *gap = (struct gap){copy_event(&work->arena, event), cause, UNPLACED, UNPLACED};
    return !work->arena.failed || fail_memory(err);
}

/* Like a finding, a gap that belongs to no step counts for the one current at the time. */
static int64_t step_of(const struct linker *linker, const struct event *event)
{
    int64_t step = linker_attribute(linker, event).step;

    return step ? step : linker_step_at(linker, event->time_ns);
}

/* Returns whether its steps changed. */
static bool place_gap(struct workings *work, struct gap *gap, bool is_everywhere)
{
    int64_t first = 0, last = 0;

    if (!is_everywhere && gap->event.kind == EVENT_GAP) {
        int64_t at_start = linker_step_at(work->linker, event_gap_start(&gap->event));
        int64_t at_end = linker_step_at(work->linker, gap->event.last_ns);

        first = MIN(at_start, at_end);
        last = MAX(at_start, at_end);
    } else if (!is_everywhere) {
        first = last = step_of(work->linker, &gap->event);
    }
    if (gap->step == first && gap->last_step == last)
        return false;
    gap->step = first;
    gap->last_step = last;
    for (int64_t step = first; step <= last; step++)
        work->steps.items[step].dirty = true;
    return true;
}

static bool store_gap(struct workings *work, const struct gap *gap, struct error *err)
{
    unsigned classes =
        gap->step == 0 && work->gaps.count == GAP_LIMIT ? EVERY_CLASS : gap->cause->classes;

    for (int64_t step = gap->step; step <= gap->last_step; step++) {
        for (enum event_class class = 0; class < CLASS_COUNT; class ++) {
            if ((classes & 1U << class) &&
                !case_add_gap(work->cf, work->trajectory, step, class, gap->cause->reason, err))
                return false;
        }
    }
    return true;
}

bool place_gaps(struct workings *work, struct error *err)
{
    struct gaps *gaps = &work->gaps;
    size_t stored = 0; /* how many of them the case has right */
    bool moved = false;

    for (size_t i = 0; i < gaps->count; i++) {
        struct gap *gap = &gaps->items[i];
        bool was_placed = gap->step != UNPLACED;
        bool changed = place_gap(work, gap, i + 1 == GAP_LIMIT);

        stored += !changed;
        moved |= changed && (was_placed || i == 0);
    }
    if (stored == gaps->count)
        return true;
    if (moved || gaps->count == GAP_LIMIT)
        mark_every_step(work);

    bool ok =
        case_begin(work->cf, err) && (!moved || case_drop_gaps(work->cf, work->trajectory, err));
    for (size_t i = moved ? 0 : stored; ok && i < gaps->count; i++)
        ok = store_gap(work, &gaps->items[i], err);
    return ok;
}
