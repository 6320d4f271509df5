/* Turns the calls that any kernel log tells of into events, and says what the log could see. */
#pragma once

#include "core/model/sink.h"
#include "importers/kernel/processes.h"
#include "importers/kernel/syscalls.h"

/* Who acted, and when. Whatever the log does not say is zero. */
struct actor {
    int64_t time_ns;
    int64_t thread; /* the pid, in a log that names no threads */
    int64_t pid;
    int64_t parent;
    const char *cwd;
    const char *program;
};

/* Start with tracker_start, and do not move it. */
struct tracker {
    struct sink *sink;
    struct processes processes;
    struct arena scratch; /* for the record in hand; tracker_next empties it */
    char *workspace;      /* the first working directory that became known */
    int64_t first_ns, latest_ns;
    int64_t undated_losses; /* told before any event, and waiting for the time of the first */
    enum log_clock clock;
    bool has_class[CLASS_COUNT];
    bool has_cut[CLASS_COUNT];

    /* Set by the format. The first is NULL if the log holds every call of every process. */
    const char *why_partial;
    const char *why_blind; /* for a class that a partial log never mentions */
    const char *why_cut;
    bool tells_streams; /* whether a program's standard streams are events */
};

void tracker_start(struct tracker *tracker, struct sink *sink);
void tracker_free(struct tracker *tracker);

/* Call after each record. Fails if the scratch arena did. */
MUST_USE bool tracker_next(struct tracker *tracker, struct error *err);

MUST_USE bool tracker_call(struct tracker *tracker, const struct actor *actor,
                           const struct logged_call *call, struct error *err);

/* Does nothing for a child that is known already as this actor's. */
MUST_USE bool tracker_fork(struct tracker *tracker, const struct actor *actor, int64_t child,
                           bool is_thread, struct error *err);

/* Sends the exit, with a wait status, and keeps the process for its other threads' last calls. */
MUST_USE bool tracker_begin_exit(struct tracker *tracker, const struct actor *actor, int64_t status,
                                 struct error *err);

/* Sends the exit, unless that has been done, and forgets the process. */
MUST_USE bool tracker_exit(struct tracker *tracker, const struct actor *actor, int64_t status,
                           struct error *err);

/* Sends an event that is no system call's, after filling in its time and process. */
MUST_USE bool tracker_send(struct tracker *tracker, const struct actor *actor, struct event event,
                           struct error *err);

/* With a time of 0, the loss is dated by the event before it, or failing that by the next. */
MUST_USE bool tracker_lose(struct tracker *tracker, int64_t time_ns, int64_t count,
                           struct error *err);

/* Sends the coverage and finishes the trajectory. */
MUST_USE bool tracker_finish(struct tracker *tracker, bool is_damaged, struct error *err);
