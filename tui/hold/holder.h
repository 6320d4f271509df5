/*
 * The recorder's part in holding: freezes the command's cgroup when a step crosses the threshold or
 * a person asks, carries out their decision, and remarks on both. docs/holding.md describes it.
 *
 * The order of calls: holder_open, privilege_drop, threshold_calibrate, holder_start, the command's
 * start, holder_review after each update and holder_serve after each wait, holder_stop,
 * holder_close. Start from zero. Once the command runs, a failure is one of the case or the helper.
 */
#pragma once

#include "bpf/capture.h"
#include "tui/hold/desk.h"
#include "tui/hold/lookout.h"
#include "tui/record/session.h"

struct holder {
    struct threshold threshold;
    struct capture *capture; /* the recording's, or else the keeper */
    struct capture *keeper;  /* ours, for a sandbox that is seen from inside */
    struct freezer *freezer; /* NULL if it cannot hold, for the reason in `obstacle` */
    struct error obstacle;

    struct session *session; /* NULL until it is started, and once it is stopped */
    struct lobby desk;
    struct lookout lookout;
    struct event departure; /* from the cgroup, yet to be acted on; its kind is 0 for none */

    bool is_held;
    bool is_before; /* a call waits that has not run */
    bool has_ended;
    int32_t holds;
    int64_t step;
    int64_t held_since_ns;
    int refusals;
};

/*
 * Needs privilege. `capture` is NULL for a sandbox that is seen from inside. With no cgroup of our
 * own it fails if there is a threshold, and otherwise refuses each order.
 */
MUST_USE bool holder_open(struct holder *holder, const struct threshold *threshold,
                          struct capture *capture, bool runs_command, struct error *err);

MUST_USE bool holder_start(struct holder *holder, struct session *session, struct casefile *cf,
                           struct error *err);

/* Whether a step may be held at any moment, so that scores must be kept fresh. */
bool holder_is_alert(const struct holder *holder);

/* Readable when holder_serve has something to do, or -1. */
int holder_descriptor(const struct holder *holder);

void holder_notice(struct holder *holder, const struct event *event);

/* Holds if the scores call for it, and answers the calls that wait. */
MUST_USE bool holder_review(struct holder *holder, struct error *err);

/* Obeys an order, if one waits. While held, `interrupt`, a signal or 0, ends the command. */
MUST_USE bool holder_serve(struct holder *holder, int interrupt, struct error *err);

/* Thaws what is still held, and takes no more orders. Call it while the session is open. */
void holder_stop(struct holder *holder);

void holder_close(struct holder *holder);
