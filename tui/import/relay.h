/*
 * A sink that passes what it is given to another on a second thread, a batch at a time, so that a
 * file is read while its earlier steps are stored. A failure there is told by a later call.
 */
#pragma once

#include "core/base/arena.h"
#include "core/base/array.h"
#include "core/base/worker.h"
#include "core/model/sink.h"
#include "importers/read/watch.h"

struct relay_batch {
    ARRAY_OF(struct relayed_call);
    struct arena texts;
};

/* Tells the target that it may be given nothing for some time. */
typedef bool relay_pause(struct sink *target, struct error *err);

struct relay {
    struct sink sink;
    bool direct; /* calls go straight through, as at first; change it only after relay_drain */
    struct sink *target;
    relay_pause *pause;
    struct watch *watch;
    struct worker *worker;
    struct relay_batch filling;
    int64_t sent_ns; /* when a batch or a pause was last sent, on the steady clock */

    /* These are the worker's while it runs. */
    struct relay_batch sent;
    bool failed;
    struct error failure;
};

/* Borrows both. `watch` has the last word before each trajectory is finished. */
void relay_start(struct relay *relay, struct sink *target, relay_pause *pause, struct watch *watch);

/* Waits until all has been passed on, and tells of any failure once. Only then use the target. */
MUST_USE bool relay_drain(struct relay *relay, struct error *err);

/* Call this while reading. If input is slow to come, it sends what there is, and a pause. */
MUST_USE bool relay_keep_pace(struct relay *relay, struct error *err);

void relay_stop(struct relay *relay);
