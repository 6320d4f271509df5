/* Looks for one run's markers in the events of one source, between the two brackets. */
#pragma once

#include <jansson.h>

#include "core/base/arena.h"
#include "core/base/map.h"
#include "tui/visibility/operations.h"

/*
 * Start from zero; it lasts as long as its process. The events are as `events --json` has them,
 * with `text`, and NULL if none came.
 */
struct lookout {
    const struct markers *markers; /* borrowed; until it is set, events are passed over */
    json_t *opening, *closing;
    json_t *seen[OPERATION_COUNT];  /* a success of the operation's kind */
    json_t *named[OPERATION_COUNT]; /* any other event with its marker */
    int64_t lost;
    struct map programs; /* by pid */
    struct arena arena;
};

/* An event_handler, whose context is a lookout. */
MUST_USE bool lookout_take(void *context, const struct event *event, struct error *err);

/* Why the absence of an event would prove nothing, or NULL if it would. */
const char *lookout_doubt(const struct lookout *lookout);
