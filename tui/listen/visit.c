#include "tui/listen/visit.h"

#include <poll.h>

#include "bpf/sandbox/sandbox.h"
#include "core/base/clock.h"
#include "core/case/writer.h"
#include "importers/kernel/gvisor_pump.h"
#include "tui/cli/command.h"
#include "tui/record/session.h"

#define UPDATE_INTERVAL_MS 100

/* With no mounts, no path that the sandbox names is taken for a file of the host's. */
static const struct sandbox unknown_layout;

struct visit {
    struct sink sink;
    struct casefile *cf;
    struct trajectory about;
    struct gvisor_pump *pump;
    struct session *session; /* from the first event, by when the container has a name */
};

static bool limit_coverage(struct visit *visit, struct error *err)
{
    struct coverage coverage[CLASS_COUNT];

    for (enum event_class class = 0; class < CLASS_COUNT; class ++)
        coverage[class] = gvisor_live_coverage(visit->pump->live, class);
    return session_limit_coverage(visit->session, GAP_IN_EVERY_STEP, coverage, err);
}

static bool open_session(struct visit *visit, struct error *err)
{
    const char *container = gvisor_live_container(visit->pump->live);

    visit->about.name = container ? container : "gvisor";
    visit->about.source = "a gVisor sandbox";
    visit->about.workspace = gvisor_live_workspace(visit->pump->live);
    visit->session = session_open(visit->cf, &visit->about, err);
    if (!visit->session)
        return false;
    session_close_socket(visit->session);
    session_look_into(visit->session, &unknown_layout);
    report_note("recording %s as %s", visit->about.name, session_id(visit->session));
    return true;
}

static bool add_event(struct sink *sink, const struct event *event, struct error *err)
{
    struct visit *visit = (struct visit *)sink;

    return (visit->session || open_session(visit, err)) &&
           session_add_event(visit->session, event, err);
}

static bool follow(struct visit *visit, struct child *signals, struct error *err)
{
    struct gvisor_pump *pump = visit->pump;
    int64_t next_update_ns = 0;

    while (pump->flow != GVISOR_ENDED && !child_interrupted(signals)) {
        poll(&(struct pollfd){.fd = pump->streams.log, .events = POLLIN}, 1, UPDATE_INTERVAL_MS);
        if (!gvisor_pump_read(pump, err))
            return false;
        if (!visit->session || clock_steady_ns() < next_update_ns)
            continue;
        if (!session_update(visit->session, err))
            return false;
        next_update_ns = clock_steady_ns() + UPDATE_INTERVAL_MS * NS_PER_MS;
    }
    return gvisor_pump_finish(pump, err);
}

static bool finish(struct visit *visit, struct error *err)
{
    int status = gvisor_live_status(visit->pump->live);

    if (!visit->session)
        return fail(err, "a gVisor sandbox connected, and was not seen to start a program");
    if (!limit_coverage(visit, err))
        return false;
    if (visit->pump->flow != GVISOR_ENDED &&
        !session_note_gap(visit->session, GAP_OUTSIDE_THE_STEPS,
                          "the sandbox outlived the listener: left running, no longer recorded",
                          err))
        return false;
    if (!session_finish(visit->session, status < 0 ? NO_EXIT_STATUS : status, err))
        return false;
    report_note("recorded %s as %s", visit->about.name, session_id(visit->session));
    return true;
}

bool visit_record(struct casefile *cf, const struct trajectory *about,
                  struct gvisor_streams streams, struct child *signals, struct error *err)
{
    struct visit visit = {.sink.event = add_event, .cf = cf, .about = *about};

    visit.pump = gvisor_pump_new(streams, &visit.sink, about->start_ns, err);

    bool ok = visit.pump && follow(&visit, signals, err) && finish(&visit, err);
    session_close(visit.session);
    gvisor_pump_free(visit.pump);
    return ok;
}
