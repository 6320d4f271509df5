/*
 * Live capture, as the unprivileged side sees it: start it, drop privilege, let a child join,
 * read events, finish. docs/watching.md describes what is seen.
 */
#pragma once

#include "bpf/decode.h"
#include "bpf/deny/means.h"
#include "bpf/scope.h"
#include "core/policy/policy.h"

struct capture;

struct capture_ending {
    int survivors;        /* processes that were still running; they go on, unrecorded */
    struct error warning; /* empty unless the cgroup could not be removed */
};

/*
 * Forks the privileged helper and waits until its probes are attached: to `target`, whose running
 * processes give the first events, or for NULL to nothing until a process joins.
 * Call it before starting threads or opening the case. A failure names what is missing and how to
 * get it. `handle` gets the events, in time order, during capture_read and capture_finish.
 */
MUST_USE struct capture *capture_start(const struct scope *target, event_handler *handle,
                                       void *context, struct error *err);

struct capture_extras {
    int tls; /* a stream socket for the plain text of their TLS, for bpf/tls/reader.h; or -1 */
    const struct policy *policy; /* for those that join; borrowed; or NULL */
};

/* The same. A policy that is enforced moves this process to a mount namespace of its own. */
MUST_USE struct capture *capture_start_with(const struct scope *target,
                                            struct capture_extras extras, event_handler *handle,
                                            void *context, struct error *err);

const struct means *capture_means(const struct capture *capture);

/*
 * A helper with no probes, which only keeps those that join in a cgroup, for a sandbox that is
 * seen from inside. It gives no events: do not read from it or finish it.
 */
MUST_USE struct capture *capture_start_keeper(struct error *err);

/* The folder of the cgroup that the helper made. Fails with the reason why there is none. */
MUST_USE const char *capture_cgroup(const struct capture *capture, struct error *err);

/* Has events passed on within a few milliseconds, at some cost in CPU. */
MUST_USE bool capture_hurry(const struct capture *capture, struct error *err);

/* Brings the watched processes that have left the cgroup back into it. */
MUST_USE bool capture_gather(const struct capture *capture, struct error *err);

/* For a forked child, just before its exec: it and its descendants are recorded from here on. */
MUST_USE bool capture_join(const struct capture *capture, struct error *err);

/* The same, for a descendant that has inherited only the first's descriptor. */
int capture_join_descriptor(const struct capture *capture);
MUST_USE bool capture_join_through(int descriptor, struct error *err);

/* Readable when capture_read has something to do. */
int capture_descriptor(const struct capture *capture);

/*
 * Hands over a batch of events without waiting. The helper holds the rest, however many. Call it
 * every second at least, and a helper that has stalled becomes an EVENT_GAP.
 */
MUST_USE bool capture_read(struct capture *capture, struct error *err);

/* Hands over the events of all that has happened until now. No fold goes on past this call. */
MUST_USE bool capture_catch_up(struct capture *capture, struct error *err);

/* The time on the events' clock, which does not follow steps of the wall clock. */
int64_t capture_now_ns(const struct capture *capture);

/* Stops recording, hands over the remaining events and removes the cgroup. */
MUST_USE bool capture_finish(struct capture *capture, struct capture_ending *ending,
                             struct error *err);

/* Ends the helper if it still runs, which harms no recorded process. Accepts NULL. */
void capture_free(struct capture *capture);
