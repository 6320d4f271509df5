/*
 * The few events that match a rule. Each event is matched once, in order and with no regard to
 * steps, so the signals of a live run are those of a later pass.
 */
#pragma once

#include "core/base/map.h"
#include "core/link/tree.h"
#include "core/model/step.h"
#include "core/monitors/ancestry.h"
#include "core/monitors/followed.h"
#include "core/monitors/matcher.h"
#include "core/monitors/provenance.h"
#include "core/monitors/taint.h"

/* Follows an address that a process of the same trajectory listens on. */
#define OWN_SERVER " (its own server)"

/* Where a signal belongs by the present links. The analysis keeps it up to date. */
struct placement {
    int64_t step;             /* for an unattributed signal, the one that was current */
    int64_t count;            /* the signal's, when it was placed; 0 if it does not count */
    bool unattributed;        /* its link is LINK_HARNESS or LINK_NONE */
    const struct image *root; /* of its process tree, below the harness; may be NULL */
};

struct signal {
    const struct rule *rule;
    enum verb verb;
    const char *target;
    bool failed;
    bool was_found;     /* the target is a workspace file that the run read before any write */
    bool was_generated; /* the target is a key that the run made */
    struct event event; /* the first of those it stands for */
    int64_t count;      /* of events */
    int64_t cause;      /* an earlier event that it also rests on, or 0 */
    const struct image *image;
    const int64_t *exit_event;   /* for an outlet, its process's: 0 while that runs */
    const char *package;         /* the dependency whose code did it, or NULL */
    struct taint taint;          /* for a copy or a flow, what it carries */
    const struct signal *outlet; /* for a flow */
    struct placement placement;
    struct signal *next_in_step;
};

/* Set the first three members of a zeroed one. They are borrowed. */
struct signals {
    struct matcher *matcher;
    const struct process_tree *tree;
    const struct surroundings *around;
    ARRAY_OF(struct signal *); /* in order of their first events */
    struct arena arena;
    struct map bursts; /* by process image and rule */
    struct map exits;  /* by process */
    struct provenance files;
    struct map servers; /* by port or path */
    bool case_touched;
    struct followed followed;
    struct ancestry ancestry;
    struct taints taints;
    struct buf line;
};

/* Whether the signal counts, and for a step before this one. */
bool stands_before(const struct signal *signal, int64_t step);

/* Leaves out the arguments, which can be large, and which the event's image has. */
struct event copy_event(struct arena *arena, const struct event *event);

/* Call for each event, in order, after tree_add_event. */
MUST_USE bool signals_add_event(struct signals *signals, const struct event *event,
                                struct error *err);
void signals_free(struct signals *signals);
