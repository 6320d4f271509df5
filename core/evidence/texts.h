/* Reading all the text that a case holds of a step or a trajectory, a bounded piece at a time. */
#pragma once

#include "core/case/events.h"
#include "core/case/read.h"

/* Pieces of one text overlap by this many bytes, so no shorter phrase falls between two. */
#define TEXT_OVERLAP (2 * KIB)

/* Borrowed for the visit. */
struct text_piece {
    int64_t step;       /* 0 for the task, and for events that belong to no step */
    const char *source; /* a constant: "task", "call", a part's name or an event's kind */
    int64_t event;      /* 0 in a transcript */
    struct bytes text;
};

/* Returns true to skip the rest of the piece's text. */
typedef bool text_visitor(void *context, const struct text_piece *piece);

/* The transcript comes first, and then the events. Raw records, forks and exits are left out. */
struct text_walk {
    struct casefile *cf;
    struct event_range events;
    enum {
        WALK_DONE,
        WALK_TASK,
        WALK_CALL,
        WALK_PARTS,
        WALK_EVENTS,
    } stage;
    struct step step; /* only its number and sizes */
    enum step_part part;
    size_t offset;
    struct buf text;
};

/* `walk` is zeroed or was used before. `step` may be ANY_STEP; step 0 has events only. */
void walk_start(struct text_walk *walk, struct casefile *cf, int64_t trajectory, int64_t step);

/* Reads about a millisecond's worth at most. Call it until the stage is WALK_DONE. */
MUST_USE bool walk_on(struct text_walk *walk, text_visitor *visitor, void *context,
                      struct error *err);

void walk_free(struct text_walk *walk);
