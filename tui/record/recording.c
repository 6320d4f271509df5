#include "tui/record/recording.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf/privilege.h"
#include "bpf/sandbox/entry.h"
#include "core/base/pinned_clock.h"
#include "core/base/strings.h"
#include "core/case/writer.h"
#include "tui/cli/command.h"
#include "tui/hold/holder.h"
#include "tui/record/child.h"
#include "tui/record/confinement.h"
#include "tui/record/foreign.h"
#include "tui/record/kernels.h"
#include "tui/record/policy.h"
#include "tui/record/session.h"
#include "tui/record/subject.h"
#include "tui/record/summary.h"
#include "tui/record/tls.h"
#include "tui/record/workload.h"

#define UPDATE_INTERVAL_NS (100 * NS_PER_MS)
#define ALERT_INTERVAL_NS (8 * NS_PER_MS) /* while a step may have to be held */

struct recording {
    const struct recording_plan *plan;
    struct session *session; /* NULL once recording has failed */
    struct capture *capture; /* likewise, and if the sandbox is seen from inside */
    struct tls *tls;         /* likewise, and without --tls */
    struct sandbox sandbox;
    struct workload workload;
    struct holder holder;
    struct kernels kernels;
    struct child child; /* for a target, it only holds the signals */
    int64_t start_ns;
    int64_t updated_ns;
    int64_t next_update_ns;
    bool has_news; /* events have come since then */
    bool inside_failed;
    bool saw_activity;
    bool found_transcript;
    struct capture_ending ending;
    struct error failure;
};

static void hasten_update(struct recording *recording)
{
    if (holder_is_alert(&recording->holder))
        recording->next_update_ns = recording->updated_ns + ALERT_INTERVAL_NS;
}

static bool update(struct recording *recording, struct error *err)
{
    bool ok = kernels_glance(&recording->kernels, &recording->sandbox, recording->session, err) &&
              session_update(recording->session, err) && holder_review(&recording->holder, err);

    recording->updated_ns = clock_steady_ns();
    recording->next_update_ns = recording->updated_ns + UPDATE_INTERVAL_NS;
    /* Once more, since a hook's message comes a little after the events of its sender. */
    if (recording->has_news)
        hasten_update(recording);
    recording->has_news = false;
    return ok;
}

static bool update_if_due(struct recording *recording, struct error *err)
{
    return clock_steady_ns() < recording->next_update_ns || update(recording, err);
}

static bool store_event(void *context, const struct event *event, struct error *err)
{
    struct recording *recording = context;

    if (!recording->session)
        return true;
    if (!workload_notice(&recording->workload, event, recording->session, err) ||
        !policy_notice(recording->plan->command.policy, event, recording->session, err))
        return false;
    holder_notice(&recording->holder, event);
    recording->has_news = true;
    hasten_update(recording);
    recording->saw_activity |= !(event->flags & EVENT_PREEXISTING);
    return session_add_event(recording->session, event, err) && update_if_due(recording, err);
}

static bool open_session(struct recording *recording, struct casefile *cf, struct error *err)
{
    const struct recording_plan *plan = recording->plan;
    struct trajectory about;
    struct arena arena = {0};

    if (subject_describe(&about, plan, &recording->sandbox, &arena, err)) {
        about.start_ns = about.start_ns ? about.start_ns : recording->start_ns;
        recording->session = session_open(cf, &about, err);
    }
    arena_free(&arena);
    if (!recording->session)
        return false;
    session_follow(recording->session, plan->transcripts, plan->transcript_count);
    return true;
}

/*
 * Fills closed standard streams until the exec. Otherwise a socket would get our messages, and
 * SQLite would fill them with descriptors that the command inherits.
 */
static bool reserve_standard_streams(struct error *err)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR | O_CLOEXEC) < 0)
            return fail_errno(err, "cannot open /dev/null");
    }
    return true;
}

static bool attach(struct recording *recording, struct error *err)
{
    return session_note_gap(recording->session, GAP_IN_EVERY_STEP, TARGET_GAP, err) &&
           update(recording, err) && child_await_interrupt(&recording->child, err);
}

static bool open_sources(struct recording *recording, struct error *err)
{
    const struct recording_plan *plan = recording->plan;
    int tls_socket = -1;

    if (!policy_suits_sandbox(&plan->command, err) ||
        !sandbox_open(&recording->sandbox, &plan->command, store_event, recording, err))
        return false;
    if (plan->reads_tls && !(recording->tls = tls_new(&tls_socket, err)))
        return false;

    bool needs_probes = !sandbox_is_seen_from_inside(&recording->sandbox);

    if (needs_probes)
        recording->capture = capture_start_with(
            plan->target ? &plan->target->scope : NULL,
            (struct capture_extras){tls_socket, plan->command.policy}, store_event, recording, err);
    if (tls_socket >= 0)
        close(tls_socket);
    return recording->capture || !needs_probes;
}

static bool begin_trajectory(struct recording *recording, struct casefile *cf, struct error *err)
{
    return threshold_calibrate(&recording->holder.threshold, cf, err) &&
           open_session(recording, cf, err) &&
           holder_start(&recording->holder, recording->session, cf, err) &&
           kernels_look(&recording->kernels, &recording->sandbox, recording->session, err) &&
           (!recording->tls || session_hear_traffic(recording->session, recording->tls, err));
}

static bool start_command(struct recording *recording, struct casefile *cf, struct error *err)
{
    const struct sandbox_plan *command = &recording->plan->command;

    if (command->kind->blocks_hooks)
        session_close_socket(recording->session);
    return session_export_socket(recording->session, err) &&
           policy_remark(command->policy, recording->capture, recording->session, err) &&
           confinement_prepare(&recording->sandbox, recording->session, cf, err) &&
           child_start(&recording->child, &recording->sandbox, recording->holder.capture, err);
}

static bool start(struct recording *recording, struct recording_result *result, struct error *err)
{
    const struct recording_plan *plan = recording->plan;

    if (!reserve_standard_streams(err))
        return false;
    clock_pin();
    recording->start_ns = clock_wall_ns();
    if (!open_sources(recording, err) ||
        !holder_open(&recording->holder, &plan->hold_at, recording->capture,
                     !plan->target && !plan->from, err) ||
        !privilege_drop(err))
        return false;
    result->cf = plan->open_case(plan->context, err);
    if (!result->cf ||
        (plan->from && !foreign_await(&recording->sandbox, plan->from, &recording->child, err)) ||
        !begin_trajectory(recording, result->cf, err))
        return false;
    result->key = session_key(recording->session);
    if (plan->target)
        return attach(recording, err);
    if (!plan->from)
        return start_command(recording, result->cf, err);
    session_look_into(recording->session, &recording->sandbox);
    return true;
}

static void stop_recording(struct recording *recording)
{
    holder_stop(&recording->holder);
    capture_free(recording->capture);
    session_close(recording->session);
    tls_free(recording->tls);
    recording->tls = NULL;
    recording->capture = NULL;
    recording->session = NULL;
}

static void release(struct recording *recording)
{
    stop_recording(recording);
    sandbox_close(&recording->sandbox);
    holder_close(&recording->holder);
}

static void wait_for_work(const struct recording *recording)
{
    struct pollfd waits[] = {
        {.fd = recording->child.signals, .events = POLLIN},
        {.fd = recording->capture ? capture_descriptor(recording->capture) : -1, .events = POLLIN},
        {.fd = recording->inside_failed ? -1 : sandbox_descriptor(&recording->sandbox),
         .events = POLLIN},
        {.fd = tls_descriptor(recording->tls), .events = POLLIN},
        {.fd = entry_descriptor(recording->sandbox.entry), .events = POLLIN},
        {.fd = holder_descriptor(&recording->holder), .events = POLLIN},
    };
    int64_t left_ns = MAX(recording->next_update_ns - clock_steady_ns(), 0);

    poll(waits, COUNT_OF(waits), recording->session ? (int)(left_ns / NS_PER_MS) + 1 : -1);
}

/* It is read even when nothing is stored any more, or the sandbox would stall. */
static bool read_inside(struct recording *recording, struct error *err)
{
    if (!recording->inside_failed)
        recording->inside_failed = !sandbox_read(&recording->sandbox, err);
    if (recording->inside_failed && recording->session) {
        holder_stop(&recording->holder);
        session_cut(recording->session);
    }
    return !recording->inside_failed;
}

static bool keep_up(struct recording *recording, struct error *err)
{
    if (recording->holder.is_held)
        streamed_excuse_silence(&recording->sandbox);
    if (recording->capture ? !capture_read(recording->capture, err) : !read_inside(recording, err))
        return false;
    if (!tls_poll(recording->tls, err))
        return false;
    if (!holder_serve(&recording->holder, recording->child.interrupt, err))
        return false;
    /* Stopping inside a transaction would lock other writers out of the case. */
    if (recording->child.stopped_by || (recording->child.ended && recording->plan->hold_at.monitor))
        return update(recording, err);
    return update_if_due(recording, err);
}

/* A failure ends the recording and never the command, whose terminal it does not write to. */
static void follow_command(struct recording *recording)
{
    while (!recording->child.ended || recording->holder.is_held) {
        wait_for_work(recording);
        child_tend(&recording->child);
        if (!recording->session)
            read_inside(recording, &(struct error){0});
        else if (!keep_up(recording, &recording->failure))
            stop_recording(recording);
        if (recording->child.stopped_by)
            child_stop_too(&recording->child);
    }
}

static void follow_target(struct recording *recording)
{
    const struct target *target = recording->plan->target;

    report_note("attached to %s; Ctrl-C ends the recording and nothing else", target->name);
    while (recording->capture && !child_interrupted(&recording->child) &&
           !target_has_ended(target)) {
        wait_for_work(recording);
        if (!keep_up(recording, &recording->failure))
            stop_recording(recording);
    }
}

static void follow_stream(struct recording *recording)
{
    const struct receiver *receiver = &streamed_of(&recording->sandbox)->inlet.receiver;

    while (recording->session && !child_interrupted(&recording->child) &&
           sandbox_descriptor(&recording->sandbox) >= 0) {
        wait_for_work(recording);
        if (!keep_up(recording, &recording->failure))
            stop_recording(recording);
    }
    recording->ending.survivors = receiver->ending.survivors;
    if (recording->session)
        session_end_at(recording->session, MAX(receiver->latest_ns, receiver->clock_ns));
}

static bool note_survivors(struct recording *recording, struct error *err)
{
    int count = recording->ending.survivors;
    char gap[128];

    if (count == 0)
        return true;
    snprintf(gap, sizeof gap, "%d process%s outlived the %s: left running, no longer recorded",
             count, PLURAL(count, "", "es"), recording->plan->target ? "recording" : "command");
    report_note("%s", gap);
    return session_note_gap(recording->session, GAP_OUTSIDE_THE_STEPS, gap, err);
}

/* A sandbox that fails has no status of the command's to give. */
static bool take_outcome(struct recording *recording, struct error *err)
{
    if (sandbox_outcome(&recording->sandbox, &recording->child.status, err))
        return true;
    recording->child.status = W_EXITCODE(EXIT_FAILED, 0);
    return false;
}

static bool take_last_events(struct recording *recording, struct error *err)
{
    if (!recording->session)
        return false;
    return recording->capture ? capture_finish(recording->capture, &recording->ending, err)
                              : confinement_finish(&recording->sandbox, recording->session, err);
}

static bool finish(struct recording *recording, struct error *err)
{
    bool has_events = take_last_events(recording, err);

    if (!take_outcome(recording, err) || !has_events) {
        if (recording->session)
            session_cut(recording->session);
        return false;
    }

    int status = recording->plan->target ? NO_EXIT_STATUS : recording->child.status;

    if (!kernels_look(&recording->kernels, &recording->sandbox, recording->session, err) ||
        !note_survivors(recording, err) || !session_finish(recording->session, status, err))
        return false;
    recording->found_transcript = session_has_transcript(recording->session);
    return true;
}

static struct shortfall find_shortfall(const struct recording *recording)
{
    if (recording->child.exec_error)
        return (struct shortfall){0};
    return (struct shortfall){
        .is_blind = recording->workload.is_blind,
        .saw_nothing = !recording->saw_activity,
        .lacks_transcript = !recording->found_transcript && !recording->plan->reads_tls,
    };
}

static void report(const struct recording *recording, const struct recording_result *result)
{
    const struct capture_ending *ending = &recording->ending;

    if (recording->child.exec_error)
        report_note("cannot run %s: %s", recording->plan->command.argv[0],
                    strerror(recording->child.exec_error));
    if (ending->warning.text[0])
        report_note("%s", ending->warning.text);
    if (result->complete)
        summarise_recording(result->cf, result->key, find_shortfall(recording));
    else
        report_note("the recording is cut short: %s", recording->failure.text);
}

bool recording_run(const struct recording_plan *plan, struct recording_result *result,
                   struct error *err)
{
    struct recording recording = {.plan = plan};

    *result = (struct recording_result){0};
    if (!start(&recording, result, err)) {
        release(&recording);
        case_close(result->cf);
        result->cf = NULL;
        return false;
    }
    if (plan->started)
        plan->started(plan->context, result->key);
    if (plan->target)
        follow_target(&recording);
    else if (plan->from)
        follow_stream(&recording);
    else
        follow_command(&recording);
    holder_stop(&recording.holder);
    result->complete = finish(&recording, &recording.failure);
    result->status = recording.child.status;
    if (plan->target || plan->from)
        result->status = W_EXITCODE(result->complete ? EXIT_DONE : EXIT_FAILED, 0);
    release(&recording);
    report(&recording, result);
    child_release(&recording.child);
    return true;
}
