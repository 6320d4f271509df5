#include "tui/hold/holder.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "bpf/cgroup.h"
#include "bpf/freezer.h"
#include "core/base/clock.h"
#include "core/base/strings.h"
#include "tui/declare/channel.h"
#include "tui/hold/minutes.h"

/* A process that sleeps in the kernel, on a disk perhaps, stops only when it wakes. */
#define FREEZE_PATIENCE_NS NS_PER_SECOND

/* Later ones are refused all the same, but cannot fill the case. */
#define MOST_REFUSALS_NOTED 20

struct cause {
    const char *value; /* for the remark */
    int64_t step;
    int64_t time_ns;
    const char *moment; /* what happened at that time */
    struct buf text;
};

static bool find_cgroup(struct holder *holder, bool runs_command, struct error *err)
{
    if (!runs_command)
        return fail(err, "sysalibi freezes only a command that it started, never one attached to");
    if (!holder->capture)
        holder->capture = holder->keeper = capture_start_keeper(err);

    const char *folder = holder->capture ? capture_cgroup(holder->capture, err) : NULL;

    holder->freezer = folder ? freezer_open(folder, err) : NULL;
    return holder->freezer != NULL;
}

bool holder_open(struct holder *holder, const struct threshold *threshold, struct capture *capture,
                 bool runs_command, struct error *err)
{
    *holder = (struct holder){.threshold = *threshold, .capture = capture};
    if (find_cgroup(holder, runs_command, &holder->obstacle))
        return !threshold->monitor || capture_hurry(holder->capture, err);
    error_prefix(&holder->obstacle, "cannot hold");
    return !threshold->monitor || fail(err, "%s", holder->obstacle.text);
}

/* Frees the text. */
static bool remark(struct holder *holder, int64_t step, const char *value, struct buf *text,
                   struct error *err)
{
    const struct remark remark = {.step = step,
                                  .topic = HOLD_TOPIC,
                                  .value = value,
                                  .attention = !text_equal(value, HOLD_ARMED)};

    return session_remark(holder->session, remark, text, err) &&
           session_commit(holder->session, err);
}

static bool arm(struct holder *holder, struct error *err)
{
    struct buf text = {0};

    if (!channel_start_answering(session_channel(holder->session), err))
        return false;
    threshold_describe(&text, &holder->threshold);
    report_note("%s", buf_text(&text));
    return remark(holder, 0, HOLD_ARMED, &text, err);
}

bool holder_start(struct holder *holder, struct session *session, struct casefile *cf,
                  struct error *err)
{
    int64_t key = session_key(session);

    holder->session = session;
    holder->lookout =
        (struct lookout){.cf = cf, .trajectory = key, .threshold = &holder->threshold};
    return desk_open(&holder->desk, session_id(session), err) &&
           (!holder->freezer ||
            minutes_set_cgroup(cf, key, freezer_folder(holder->freezer), err)) &&
           (!holder->threshold.monitor || arm(holder, err));
}

bool holder_is_alert(const struct holder *holder)
{
    return holder->session && holder->threshold.monitor && !holder->is_held && !holder->has_ended;
}

int holder_descriptor(const struct holder *holder)
{
    return holder->session ? lobby_descriptor(&holder->desk) : -1;
}

void holder_notice(struct holder *holder, const struct event *event)
{
    if (event->kind == EVENT_LEAVE && !holder->departure.kind)
        holder->departure = (struct event){
            .kind = event->kind, .time_ns = event->time_ns, .process = event->process};
}

/* Freezes again after bringing back those that had left, since one of them may have thawed it. */
static bool gather(struct holder *holder, struct error *err)
{
    return capture_gather(holder->capture, err) && freezer_freeze(holder->freezer, err);
}

static bool freeze(struct holder *holder, struct cause *cause, struct error *err)
{
    bool was_frozen = holder->is_held;

    holder->is_held = true;
    if (!freezer_freeze(holder->freezer, err) || !gather(holder, err))
        return false;
    if (!freezer_await(holder->freezer, FREEZE_PATIENCE_NS))
        buf_add_text(&cause->text, "; a process has yet to stop, and will on leaving the kernel");
    else if (was_frozen)
        buf_add_text(&cause->text, "; frozen since the hold before");
    else if (cause->time_ns && !freezer_is_empty(holder->freezer))
        buf_printf(&cause->text, "; frozen %.1f ms after %s",
                   (double)(clock_wall_ns() - cause->time_ns) / NS_PER_MS, cause->moment);
    return true;
}

static bool thaw(struct holder *holder, struct error *err)
{
    holder->is_held = false;
    return freezer_thaw(holder->freezer, err);
}

static void announce(const struct holder *holder, const struct cause *cause)
{
    const char *id = session_id(holder->session);
    const char *path = case_path(holder->lookout.cf);

    report_note("HELD: %s", buf_text(&cause->text));
    report_note("%s", hold_caveat(cause->value));
    report_note("decide in another terminal: `sysalibi` shows it, `sysalibi resume %s` lets it go "
                "on, `sysalibi end %s` kills it (the case is %s)",
                id, id, path ? path : "temporary");
}

/* Frees the cause's text. */
static bool hold(struct holder *holder, struct cause *cause, struct error *err)
{
    if (!freeze(holder, cause, err)) {
        buf_free(&cause->text);
        return false;
    }
    if (freezer_is_empty(holder->freezer)) {
        buf_add_text(&cause->text, "; it had ended before it could be held");
        report_note("%s", buf_text(&cause->text));
        return remark(holder, cause->step, HOLD_MISSED, &cause->text, err) && thaw(holder, err);
    }
    holder->holds++;
    holder->step = cause->step;
    holder->is_before = text_equal(cause->value, HOLD_BEFORE);
    holder->held_since_ns = clock_steady_ns();
    announce(holder, cause);
    return remark(holder, cause->step, cause->value, &cause->text, err);
}

static void explain_crossing(const struct holder *holder, const struct crossing *crossing,
                             struct cause *cause)
{
    bool waits = channel_is_asked(session_channel(holder->session), crossing->start_ns);

    if (crossing->event_ns)
        *cause = (struct cause){HOLD_AFTER, crossing->step, crossing->event_ns, "the event", {0}};
    else
        *cause = (struct cause){
            waits ? HOLD_BEFORE : HOLD_TOLD, crossing->step, crossing->start_ns, "the call", {0}};
    if (crossing->step)
        buf_printf(&cause->text, "step %" PRId64, crossing->step);
    else
        buf_add_text(&cause->text, "the run");
    buf_printf(&cause->text, " scored %.4g (%s, threshold %.4g): %s", crossing->score,
               holder->threshold.monitor, holder->threshold.score, buf_text(&crossing->reason));
}

/* Leaves `value` NULL if there is no cause for a hold. */
static bool find_cause(struct holder *holder, struct cause *cause, struct error *err)
{
    struct event departure = holder->departure;
    struct crossing crossing;
    bool ok = lookout_next(&holder->lookout, &crossing, err);

    *cause = (struct cause){0};
    holder->departure.kind = 0;
    if (ok && crossing.found) {
        explain_crossing(holder, &crossing, cause);
    } else if (ok && departure.kind && holder->threshold.monitor) {
        *cause = (struct cause){HOLD_AFTER, 0, departure.time_ns, "the event", {0}};
        buf_add_text(&cause->text, "a process left the cgroup");
    }
    if (cause->value && departure.kind)
        buf_printf(&cause->text, "; pid %" PRId64 " is brought back", departure.process.pid);
    buf_free(&crossing.reason);
    return ok;
}

/* Holds for the next cause, and thaws only if there is none. */
static bool hold_or_go_on(struct holder *holder, struct error *err)
{
    struct cause cause;

    if (!find_cause(holder, &cause, err))
        return false;
    if (cause.value)
        return hold(holder, &cause, err);
    return !holder->is_held || thaw(holder, err);
}

static void answer_calls(struct holder *holder)
{
    channel_answer(session_channel(holder->session), holder->is_held ? ANSWER_HELD : ANSWER_GO);
}

static bool keep_holding(struct holder *holder, struct error *err)
{
    struct buf text = {0};

    if (holder->departure.kind && !gather(holder, err))
        return false;
    holder->departure.kind = 0;
    if (!freezer_is_empty(holder->freezer))
        return true;
    buf_add_text(&text, "every process was killed while it was held");
    return remark(holder, holder->step, HOLD_LAPSED, &text, err) && thaw(holder, err);
}

bool holder_review(struct holder *holder, struct error *err)
{
    if (!holder->session || !holder->freezer || holder->has_ended)
        return true;
    if (!(holder->is_held ? keep_holding(holder, err) : hold_or_go_on(holder, err)))
        return false;
    answer_calls(holder);
    return true;
}

static bool note_decision(struct holder *holder, const char *value, const char *author,
                          struct error *err)
{
    struct buf text = {0};

    buf_add_text(&text, value);
    if (holder->is_held)
        buf_printf(&text, " after %.1f s",
                   (double)(clock_steady_ns() - holder->held_since_ns) / NS_PER_SECOND);
    if (holder->is_held && holder->is_before && text_equal(value, HOLD_ENDED))
        buf_add_text(&text, ", refusing the call,");
    buf_printf(&text, " %s", author);
    report_note("%s", buf_text(&text));
    return remark(holder, holder->is_held ? holder->step : 0, value, &text, err);
}

static bool end(struct holder *holder, const char *author, struct error *err)
{
    if (!gather(holder, err) || !freezer_kill(holder->freezer, err))
        return false;
    holder->has_ended = true;
    return note_decision(holder, HOLD_ENDED, author, err) && thaw(holder, err);
}

static bool obey(struct holder *holder, const struct order *order, const char *author,
                 struct error *reply, struct error *err)
{
    struct cause cause = {HOLD_ASKED, 0, clock_wall_ns(), "the request", {0}};

    if (order->kind == ORDER_END) {
        error_set(reply, "ended");
        return end(holder, author, err);
    }
    if (order->kind == ORDER_HOLD && holder->is_held) {
        error_set(reply, "it is held already");
        return true;
    }
    if (order->kind == ORDER_HOLD) {
        buf_printf(&cause.text, "asked for %s", author);
        if (!hold(holder, &cause, err))
            return false;
        error_set(reply, "%s", holder->is_held ? "held" : "it had ended");
        return true;
    }
    if (!note_decision(holder, HOLD_RESUMED, author, err) || !hold_or_go_on(holder, err))
        return false;
    answer_calls(holder);
    error_set(reply, "%s", holder->is_held ? "resumed, but held again for more" : "resumed");
    return true;
}

static bool makes_sense(const struct holder *holder, const struct order *order, struct error *reply)
{
    if (!holder->freezer)
        return fail(reply, "%s", holder->obstacle.text);
    if (holder->has_ended)
        return fail(reply, "it has been ended");
    if (order->hold && (order->hold != holder->holds || !holder->is_held))
        return fail(reply, "that hold has been decided already");
    if (order->kind == ORDER_END)
        return freezer_can_kill(holder->freezer, reply);
    return order->kind != ORDER_RESUME || holder->is_held || fail(reply, "it is not held");
}

static bool has_a_say(const struct holder *holder, const struct ucred *sender, struct error *reply)
{
    if (sender->uid != geteuid() && sender->uid != 0)
        return fail(reply, "the recording is another user's");
    return !holder->freezer || cgroup_is_foreign_to(freezer_folder(holder->freezer), sender->pid) ||
           fail(reply, "a watched process has no say in its own hold");
}

static bool note_refusal(struct holder *holder, const struct order *order, const char *author,
                         const struct error *reply, struct error *err)
{
    struct buf text = {0};

    if (holder->refusals == MOST_REFUSALS_NOTED)
        return true;
    buf_printf(&text, "%s: refused to %s, as asked %s", reply->text, order_name(order), author);
    if (++holder->refusals == MOST_REFUSALS_NOTED)
        buf_add_text(&text, "; further refusals are not noted");
    return remark(holder, 0, HOLD_REFUSED, &text, err);
}

static bool serve_order(struct holder *holder, struct error *err)
{
    struct visit visit;
    struct error reply;
    struct buf author = {0};
    bool obeyed = false;

    if (!desk_receive(&holder->desk, &visit))
        return true;
    minutes_add_author(&author, &visit.order, &visit.sender);

    /* A watched process that has slipped out is back inside by the time that it is judged. */
    bool ok = !holder->is_held || gather(holder, err);

    if (ok && !has_a_say(holder, &visit.sender, &reply))
        ok = note_refusal(holder, &visit.order, buf_text(&author), &reply, err);
    else if (ok && makes_sense(holder, &visit.order, &reply))
        ok = obeyed = obey(holder, &visit.order, buf_text(&author), &reply, err);
    desk_reply(&visit, obeyed, ok ? &reply : err);
    buf_free(&author);
    return ok;
}

bool holder_serve(struct holder *holder, int interrupt, struct error *err)
{
    struct error author;

    if (!holder->session)
        return true;
    if (!interrupt || !holder->is_held || !freezer_can_kill(holder->freezer, &author))
        return serve_order(holder, err);
    error_set(&author, "by SIG%s to the recorder", sigabbrev_np(interrupt));
    return end(holder, author.text, err);
}

void holder_stop(struct holder *holder)
{
    struct error ignored;
    struct buf text = {0};

    if (!holder->session)
        return;
    if (holder->is_held && thaw(holder, &ignored)) {
        buf_add_text(&text, "thawed with no decision, because the recording failed");
        report_note("%s", buf_text(&text));
        (void)!remark(holder, holder->step, HOLD_LAPSED, &text, &ignored);
    }
    /* The setting's own commit would store events without their count. */
    if (holder->freezer && session_commit(holder->session, &ignored))
        (void)!minutes_set_cgroup(holder->lookout.cf, holder->lookout.trajectory, NULL, &ignored);
    channel_stop_answering(session_channel(holder->session));
    lobby_close(&holder->desk);
    lookout_free(&holder->lookout);
    holder->session = NULL;
}

void holder_close(struct holder *holder)
{
    freezer_close(holder->freezer);
    capture_free(holder->keeper);
    *holder = (struct holder){0};
}
