/*
 * Follows secrets from the processes that open them, through pipes and files, to outlets. An open
 * proves access and not that bytes moved, so all that it finds is only possible.
 */
#pragma once

#include "core/base/arena.h"
#include "core/base/map.h"
#include "core/link/tree.h"

/* An image that has ended carries secrets until so many more have: events may be out of order. */
#define KEPT_ENDED 1024

struct signal;

struct taint {
    const struct signal *secret; /* its opening; NULL for no taint */
    const char *via;             /* the last file that it went through, or NULL */
    int files;                   /* how many it went through */
    bool deliberate;             /* its first reader was given its name */
};

/* A secret may have gone into a file or, if `path` is NULL, through an outlet. */
struct leak {
    struct taint taint;
    const char *path;
    const struct signal *outlet;
};

/* Set the first two members of a zeroed one. A lack of memory is left in the arena. */
struct taints {
    void (*report)(void *context, const struct leak *leak);
    void *context;
    struct arena arena;
    struct map carriers;       /* by their image's first event */
    struct map pipes;          /* by name */
    struct map files;          /* by path */
    struct map outlets;        /* by address */
    size_t size;               /* of the carriers, their outputs and the pipes */
    int64_t ended[KEPT_ENDED]; /* the keys of the images that ended last, in a ring */
    size_t ended_count;
};

/* For an event that made a signal with the role of a secret or an outlet, before the next. */
void taints_add_signal(struct taints *taints, const struct signal *signal);

/* Call for each event, in order. `image` is the one that made it. */
void taints_add_event(struct taints *taints, const struct event *event, const struct image *image);
void taints_free(struct taints *taints);
