/*
 * The events of one step as a tree of programs and what they did, in bounded memory. Start from
 * `struct evidence e = {0}`, which must not move afterwards, and add events in order.
 *
 * A fork makes no node: until it execs, a child's acts stand under the program that it still runs.
 */
#pragma once

#include "core/base/arena.h"
#include "core/base/error.h"
#include "core/base/map.h"
#include "core/evidence/routine.h"
#include "core/model/step.h"

enum {
    EVIDENCE_MOST_NODES = 20000,  /* beyond this, events are only counted, unless flagged */
    EVIDENCE_MOST_DEPTH = 32,     /* deeper programs stand beside their parent */
    EVIDENCE_LISTED_PER_KIND = 6, /* a program's further events of one kind go into a fold */
};

enum evidence_node_kind {
    NODE_ROOT,
    NODE_PROGRAM,
    NODE_EVENT,
    NODE_MORE,    /* holds a program's further events of one kind */
    NODE_RUN,     /* holds consecutive runs of one program */
    NODE_HARNESS, /* holds the harness's housekeeping */
    NODE_CITED,   /* holds flagged events that belong to another step, or to none */
};

struct evidence_node {
    enum evidence_node_kind kind;
    int64_t number;      /* of the event that made it: with `kind`, the same on every reading */
    const char *text;    /* a command line, a program or what an event acted on; not escaped */
    const char *program; /* the last part of its path, for NODE_PROGRAM and NODE_RUN */
    enum event_kind event;
    enum routine routine;
    struct attribution attribution;
    struct process_id process;
    int exit_status; /* a wait status; 0 also while it is unknown */
    bool from_lsm;   /* as EVENT_FROM_LSM */
    bool failed;
    bool flagged;       /* a finding cites it */
    bool holds_flagged; /* it or something under it is flagged, or sought */
    int64_t count;      /* an event's repeats, a fold's events, or a run's programs */
    int64_t bytes;      /* sent, by an event's repeats */
    int64_t unlisted;   /* events counted here for which there was no room */
    int64_t routine_counts[ROUTINE_COUNT]; /* of its own events */
    int listed[EVENT_KIND_END];
    int64_t events;  /* its acts and those of the programs below it, routine aside */
    int64_t changes; /* of those, files written, renamed or deleted */
    int64_t connections;
    int depth;
    struct evidence_node *parent;
    struct evidence_node *first_child;
    struct evidence_node *last_child;
    struct evidence_node *next;
};

struct evidence {
    struct evidence_node root;
    int64_t sought; /* the caller may name an event that is to be listed, and never folded */

    size_t node_count;
    struct arena arena;
    struct map programs; /* by process */
    struct map known;    /* events and folds, by parent and text */
    struct map marked;   /* flagged and sought events, by number */
    struct buf scratch;
};

MUST_USE bool evidence_add(struct evidence *evidence, const struct event *event,
                           struct attribution attribution, bool flagged, struct error *err);

/* Adds a flagged event that is not one of the step's own. */
MUST_USE bool evidence_cite(struct evidence *evidence, const struct event *event,
                            struct attribution attribution, struct error *err);

/* The node of a flagged or sought event; NULL if it has not been added. */
const struct evidence_node *evidence_find(const struct evidence *evidence, int64_t number);

/* Leaves it empty, and ready for use. */
void evidence_free(struct evidence *evidence);
