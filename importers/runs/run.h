/*
 * Logs in which a run is one JSON object around a list of steps, or that list alone: an array, or
 * a step a line.
 */
#pragma once

#include <stdio.h>

#include "importers/json/documents.h"

/* Items as JSON lines: the first in `file`, if there is one, and the rest in `text`. */
struct shelf {
    struct buf text;
    FILE *file;
    uint64_t file_size;
    size_t count;
};

struct run {
    const struct reading *reading;
    int64_t line;
    const struct document *document; /* NULL if the items are on the shelf */
    const struct node *members;      /* NULL for a bare list */
    const struct node *list;
    const struct shelf *shelf;
    bool is_first; /* of its file */
};

typedef bool run_visitor(const struct run *run, void *context, struct error *err);

/* `item` is an object, borrowed for the call. */
typedef bool item_visitor(const struct node *item, void *context, struct error *err);

#define NO_PLACE (-1)

struct run_layout {
    struct document_shape shape; /* its lists include `lists` and `wrapper` */
    const char *const *lists;    /* names that the list of steps goes by */
    const char *wrapper;         /* a member that holds a list of runs; may be NULL */

    /* Whether an object that stands alone is an item of a bare list. May be NULL. */
    bool (*is_item)(const struct node *object);

    /* Such an item's place in its run. One that goes back to the first starts another run. */
    int64_t (*place_of)(const struct node *item);

    /* Either shows the format. The second may be NULL. */
    bool (*members_show)(const struct node *members);
    bool (*item_shows)(const struct node *item);
};

/* Whether an object, which may be cut short, is of the layout's format. */
bool layout_fits(const struct run_layout *layout, const struct node *object);

/* Notes damage and goes on. Fails if the file yields no run at all. */
MUST_USE bool runs_read(const struct reading *reading, const struct run_layout *layout,
                        run_visitor *visit, void *context, struct error *err);

/* As runs_read, making a trajectory of each run. */
MUST_USE bool runs_send(const struct reading *reading, const struct run_layout *layout,
                        run_sender *send, struct error *err);

/* May be called any number of times. A list within the list is flattened. */
MUST_USE bool run_each_item(const struct run *run, item_visitor *visit, void *context,
                            struct error *err);

/* The same run, with another of its lists in place of its steps. */
struct run run_with_list(const struct run *run, const char *name);

MUST_USE bool shelf_add(struct shelf *shelf, struct bytes item, struct error *err);
void shelf_free(struct shelf *shelf);
