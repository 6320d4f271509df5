/*
 * A series of JSON objects: one a line, pretty-printed in a row, or in an array. A damaged one is
 * noted and skipped, and reading goes on with the next line.
 */
#pragma once

#include "importers/json/cursor.h"

/* Set the cursor's input and damage, and zero the rest. Release it with cursor_free. */
struct records {
    struct cursor cursor;
    bool growing;      /* an unfinished last record is waited for, and is no damage */
    bool finds_arrays; /* records_find stops at them too */
    size_t indent;     /* of the members of a pretty-printed record; 0 if it has one line */
    enum {
        SKIPPING_NOTHING,
        SKIPPING_LINE,
        SKIPPING_DOCUMENT
    } skipping;
    size_t unfinished; /* the size of the record that is waited for */
    int64_t line;      /* where the last record given starts */
};

/* `*record` is valid until the next call, and NULL when there is no more for now. */
MUST_USE bool records_next(struct records *records, const struct node **record, struct error *err);

/* The steps of records_next, for documents.c. This stops at a record's start, or at the end. */
MUST_USE bool records_find(struct records *records, bool *found, struct error *err);

/* Looks at how the record that was found is laid out, for records_give_up. */
void records_note_layout(struct records *records);

/* Notes the fault `scan->size` bytes into the window, and skips the rest of the record. */
void records_give_up(struct records *records, const struct scan *scan);

typedef bool record_test(const struct node *record, const void *context);

/*
 * Whether `matches` holds for any object at the top of a file's start, or in an array there. One
 * that is cut short or damaged is given as far as it goes.
 */
bool records_any(struct bytes head, record_test *matches, const void *context);
