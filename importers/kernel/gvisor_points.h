/* gVisor's trace points, decoded from its remote sink and kept until the log comes to them. */
#pragma once

#include <sys/queue.h>

#include "core/base/arena.h"
#include "core/base/error.h"
#include "importers/kernel/tracker.h"

/* The numbers are gVisor's. */
enum point_type {
    POINT_START = 1,
    POINT_CLONE = 2,
    POINT_EXEC = 3,
    POINT_EXIT = 4,
    POINT_TASK_EXIT = 5, /* is kept as a POINT_EXIT */
    POINT_OPEN = 7,
};

/* Strings are NULL when absent. */
struct point {
    enum point_type type;
    struct actor actor;
    int64_t value;            /* a clone's new pid, an exit's wait status or an open's flags */
    const char *path;         /* that was opened or run; for a start, the container's id */
    struct descriptor folder; /* of an open */
    struct bytes words;       /* of a start or an exec */

    size_t size;
    TAILQ_ENTRY(point) by_arrival;
    char texts[];
};

/* Start with points_start, and do not move it. */
struct points {
    TAILQ_HEAD(, point) waiting;
    size_t count;
    size_t size;
    uint32_t dropped; /* the sink's own count, as last told */
    int64_t lost;     /* dropped, damaged or crowded out; the reader takes it and zeroes it */
};

void points_start(struct points *points);
void points_free(struct points *points);

/* Takes one packet, whatever it holds. Fails only for memory. */
MUST_USE bool points_add(struct points *points, struct bytes packet, struct error *err);

/* Frees it. Accepts NULL. */
void points_remove(struct points *points, struct point *point);
