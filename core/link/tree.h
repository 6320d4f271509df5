/* The process tree of one trajectory, built from its events in order. */
#pragma once

#include "core/base/error.h"
#include "core/model/event.h"

/* One stretch of a process's life: from its fork, or an exec, to its next exec or its exit. */
struct image {
    struct process_id process;
    const struct image *origin; /* the image that forked or exec'd into this one; may be NULL */
    const char *program;        /* NULL if unknown */
    struct bytes argv;
    int64_t first_event;
    int64_t start_ns;
    int64_t exit_ns;      /* when its process ended; 0 while it runs */
    uint32_t index;       /* its place in the tree, for tables that run beside it */
    uint16_t exit_status; /* a wait status */
    bool from_exec;       /* if not, `program` and `argv` are inherited */
    bool is_kept;         /* by the release under way */
};

struct process_tree;

MUST_USE struct process_tree *tree_new(struct error *err);
void tree_free(struct process_tree *tree);

MUST_USE bool tree_add_event(struct process_tree *tree, const struct event *event,
                             struct error *err);

/* Images are in order of appearance. They keep their addresses, but a release renumbers them. */
size_t tree_count(const struct process_tree *tree);
const struct image *tree_image(const struct process_tree *tree, size_t index);

/* The image that made an event already added; for a fork or an exec, the new one. May be NULL. */
const struct image *tree_image_of(const struct process_tree *tree, const struct event *event);
const struct image *tree_latest_image(const struct process_tree *tree, const struct image *image);

/*
 * A release frees the images that were not kept since the last one. To keep an image, which may be
 * NULL, is to keep its whole process and its ancestors.
 */
void tree_keep(struct process_tree *tree, const struct image *image);
void tree_release(struct process_tree *tree);

/* Keeps the processes that still run, or that made this event or a later one. */
void tree_keep_active(struct process_tree *tree, int64_t since_event);

/* The tree has the images of all events after this one. 0 if none was released. */
int64_t tree_last_released_event(const struct process_tree *tree);

/* Whether an event that is yet to be added may be a released process's, or its new child's. */
bool tree_may_miss(const struct process_tree *tree, const struct event *event);
