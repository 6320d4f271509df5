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

struct relay {
    struct sink sink;
    bool direct; /* calls go straight through; change it only after relay_drain */
    struct sink *target;
    struct watch *watch;
    struct worker *worker;
    struct relay_batch filling;
    int64_t sent_ns; /* when a batch was last handed over, on the steady clock */

    /* These are the worker's while it runs. */
    struct relay_batch sent;
    bool failed;
    struct error failure;
};

/* Borrows both. `watch` has the last word before each trajectory is finished. */
void relay_start(struct relay *relay, struct sink *target, struct watch *watch);

/* Waits until all has been passed on, and tells of any failure once. Only then use the target. */
MUST_USE bool relay_drain(struct relay *relay, struct error *err);

/* Whether the target has been sent no batch for some time, as when input is slow to come. */
bool relay_is_stalled(const struct relay *relay);

void relay_stop(struct relay *relay);
