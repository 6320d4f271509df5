/*
 * Visits the JSON documents of a file: a single one, the items of an array, JSON lines, or
 * pretty-printed documents in a row. A damaged document loses the item of its lists that holds the
 * damage (see mend.h), or else is skipped before any of it is visited. A document of any size reads
 * the same way, whatever the order of its members:
 *
 *     static const char *const lists[] = {"steps", NULL};
 *     static const struct document_shape shape = {.lists = lists};
 *
 *     static bool read_run(void *context, const struct document *run, struct error *err)
 *     {
 *         return describe(context, node_get(run->root, "id"), err) &&
 *                document_each(run, node_get(run->root, "steps"), read_step, context, err);
 *     }
 *
 *     ... documents_read(reading, &shape, read_run, context, err) ...
 *
 * Recognise such a format by `record_shows`: it also sees a document that the head cuts short.
 */
#pragma once

#include "importers/format.h"
#include "importers/json/records.h"

/* A larger document has its lists put aside in a temporary file. */
#define DOCUMENT_HELD_SIZE (4 * MIB)

/* Names are of members at any depth, and end with NULL. Any member may be NULL. */
struct document_shape {
    /*
     * Arrays that can be long. In a large or damaged document they look EMPTY, so read them only
     * through document_each, which may be called any number of times.
     */
    const char *const *lists;

    /* Members that are never read. A large document has null in their place. */
    const char *const *unused;

    /*
     * Judges the first item, which may be cut short, of an array that is in no document. If true,
     * the array is one document, and a list, such as of messages. If not, its items are documents.
     */
    bool (*starts_list)(const struct node *item);
};

/* Borrowed for the visit. */
struct document {
    /* At the top, an object or an array that starts_list chose. An item may be anything. */
    const struct node *root;
    int64_t line; /* where it starts, for damage_note */
    const struct abridged *abridged;
};

/* Returning false stops the reading with that error. */
typedef bool document_visitor(void *context, const struct document *document, struct error *err);

MUST_USE bool documents_read(const struct reading *reading, const struct document_shape *shape,
                             document_visitor *visit, void *context, struct error *err);

/* Visits the items of `list`, a node of `document`. Anything but an array has none. */
MUST_USE bool document_each(const struct document *document, const struct node *list,
                            document_visitor *visit, void *context, struct error *err);
