/* Reading a trajectory's events in order, with their attributions. */
#pragma once

#include "core/base/arena.h"
#include "core/base/array.h"
#include "core/case/case.h"
#include "core/model/event.h"
#include "core/model/step.h"

#define ANY_STEP INT64_C(-1)

struct event_range {
    int64_t trajectory;
    int64_t step;  /* a number, ANY_STEP, or 0 for the events that belong to no step */
    int64_t after; /* only events with higher numbers */
    int64_t limit; /* at most this many; 0 for all */
};

/*
 * The event is borrowed for the call. One that is not linked yet comes as LINK_NONE, and only
 * under ANY_STEP. Returning false fails the scan, so it must fill `err`. The visitor may
 * write, but not commit: to take turns with other writers, scan a `limit` at a time.
 */
typedef bool event_visitor(void *context, const struct event *event, struct attribution attribution,
                           struct error *err);

MUST_USE bool case_scan_events(struct casefile *cf, struct event_range range, event_visitor *visit,
                               void *context, struct error *err);

/* Consecutive events, and the memory of their texts. A zeroed one is empty. */
struct event_batch {
    ARRAY_OF(struct event);
    struct arena arena;
};

/*
 * The quick way to read many events, without their attributions. Replaces the batch with those from
 * `first` to `last`, or with fewer if their texts are large. One that is missing is an error.
 */
MUST_USE bool case_read_events(struct casefile *cf, int64_t trajectory, int64_t first, int64_t last,
                               struct event_batch *batch, struct error *err);

/* Whether its texts are so large that it should take no more. */
bool event_batch_is_heavy(const struct event_batch *batch);

void event_batch_clear(struct event_batch *batch);
void event_batch_free(struct event_batch *batch);

/* Hears of each event as this handle stores it, which saves reading it back. */
struct event_listener {
    int64_t trajectory;
    /* The event is borrowed, and no scan finds it yet. It may write, but not commit. */
    bool (*hear)(void *context, const struct event *event, struct error *err);
    void *context;
};

/* A handle has one listener at most: the first to ask, until it stops. */
void case_listen(struct casefile *cf, struct event_listener listener);
void case_stop_listening(struct casefile *cf, const void *context);

/* How many events of one step (or of step 0) have each link, indexed by enum link. */
MUST_USE bool case_count_events(struct casefile *cf, int64_t trajectory, int64_t step,
                                int64_t counts[LINK_NONE + 1], struct error *err);
