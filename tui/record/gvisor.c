/* gVisor's row among the sandboxes: runsc, with a port of its own to report to. */
#include "bpf/sandbox/gvisor.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "bpf/sandbox/kinds.h"
#include "core/base/clock.h"
#include "core/base/spawn.h"
#include "core/base/strings.h"
#include "importers/kernel/gvisor_pump.h"

struct inside {
    struct sink sink;
    struct sandbox *sandbox;
    struct gvisor_port port;
    struct gvisor_pump *pump; /* once the sandbox has connected */
    int64_t start_ns;
    int programs; /* that have been started; the command is the second */
};

static bool pass_on(struct sink *sink, const struct event *event, struct error *err)
{
    struct inside *inside = (struct inside *)sink;

    if (inside->programs < 2 && event->kind == EVENT_EXEC && !event->error)
        inside->programs++;
    return (inside->programs < 2 && event->kind != EVENT_LOST) ||
           inside->sandbox->handle(inside->sandbox->context, event, err);
}

static bool prepare(struct sandbox *sandbox, struct error *err)
{
    const char *flags[GVISOR_FLAG_COUNT + 1] = {0};
    const char *socket = sandbox_file(sandbox, "port");
    struct inside *inside = socket ? calloc(1, sizeof *inside) : NULL;

    if (!inside)
        return fail_memory(err);
    *inside =
        (struct inside){.sink.event = pass_on, .sandbox = sandbox, .start_ns = clock_wall_ns()};
    sandbox->state = inside;
    if (!gvisor_port_plan(&inside->port, socket, err) || !gvisor_port_open(&inside->port, err))
        return false;
    for (size_t i = 0; i < GVISOR_FLAG_COUNT; i++)
        flags[i] = arena_printf(&sandbox->arena, "--%s=%s", inside->port.flags[i].name,
                                inside->port.flags[i].value);
    return gvisor_prepare(sandbox, flags, err);
}

static int descriptor(const struct sandbox *sandbox)
{
    const struct inside *inside = sandbox->state;

    if (!inside->pump)
        return inside->port.listener;
    return inside->pump->flow == GVISOR_ENDED ? -1 : inside->pump->streams.log;
}

static bool admit(struct inside *inside, struct error *err)
{
    struct gvisor_streams streams;

    if (poll(&(struct pollfd){.fd = inside->port.listener, .events = POLLIN}, 1, 0) <= 0)
        return true;
    if (!gvisor_port_accept(&inside->port, &streams, err))
        return false;
    inside->pump = gvisor_pump_new(streams, &inside->sink, inside->start_ns, err);
    return inside->pump != NULL;
}

static bool read_inside(struct sandbox *sandbox, struct error *err)
{
    struct inside *inside = sandbox->state;

    if (!inside->pump)
        return admit(inside, err);
    if (gvisor_pump_read(inside->pump, err))
        return true;
    /* Or the sandbox would wait for ever for its log to be read. */
    gvisor_streams_close(&inside->pump->streams);
    return false;
}

static bool finish(struct sandbox *sandbox, struct error *err)
{
    struct inside *inside = sandbox->state;

    if (inside->pump && !gvisor_pump_finish(inside->pump, err))
        return false;
    for (enum event_class class = 0; class < CLASS_COUNT; class ++)
        sandbox->coverage[class] = inside->pump && inside->programs > 0
                                       ? gvisor_live_coverage(inside->pump->live, class)
                                       : (struct coverage){SIGHT_BLIND, "gVisor reported nothing"};
    return true;
}

/* runsc reports a command that a signal ended as a shell does. */
static bool outcome(struct sandbox *sandbox, int *status, struct error *err)
{
    const struct inside *inside = sandbox->state;
    int told = inside && inside->pump ? gvisor_live_status(inside->pump->live) : -1;

    if (told >= 0 && WIFSIGNALED(told) &&
        *status == W_EXITCODE(STATUS_SIGNAL_BASE + WTERMSIG(told), 0))
        *status = told;
    return gvisor_outcome(sandbox, err);
}

static void release(struct sandbox *sandbox)
{
    struct inside *inside = sandbox->state;

    if (!inside)
        return;
    gvisor_pump_free(inside->pump);
    gvisor_port_close(&inside->port);
    free(inside);
}

static const struct inside_source source = {
    .descriptor = descriptor, .read = read_inside, .finish = finish};

const struct sandbox_kind gvisor_sandbox = {
    .name = "gvisor",
    .summary = "gVisor's own kernel, seen from inside",
    .options = NAMES("overlay"),
    .inside = &source,
    .leaves_session = true,
    .blocks_hooks = true,
    .check = gvisor_check,
    .prepare = prepare,
    .before_exec = gvisor_before_exec,
    .signal = gvisor_signal,
    .outcome = outcome,
    .release = release,
};
