/*
 * What was measured. A matrix is a JSON array with a row for each configuration, just as the case
 * keeps it and --json prints it: docs/visibility.md has the members. One that comes from a case
 * may hold anything, so it is read through these functions.
 */
#pragma once

#include <jansson.h>

#include "core/base/buf.h"
#include "core/case/case.h"

enum vantage {
    FROM_HOST,
    FROM_INSIDE,
    VANTAGE_COUNT
};

enum result {
    RESULT_SEEN,
    RESULT_NAME_ONLY,
    RESULT_HIDDEN,
    /* The rest are no measurements, and come with a reason. */
    RESULT_UNAVAILABLE,
    RESULT_CONTROL_FAILED,
    RESULT_NOT_DONE,
    RESULT_COUNT
};

struct result_words {
    const char *name;
    const char *brief; /* at most four cells */
    const char *meaning;
};

extern const struct result_words result_words[RESULT_COUNT];
extern const char *const vantage_names[VANTAGE_COUNT];
extern const char *const vantage_titles[VANTAGE_COUNT];

/* Strings are borrowed from the row, and NULL when absent. */
struct cell {
    enum result result;
    const char *marker;
    const char *reason;
    const char *evidence; /* the event that it rests on, in words */
    const char *control;  /* likewise, the one that shows that the probe was working */
};

bool result_is_measured(enum result result);

struct cell row_cell(const json_t *row, enum vantage vantage, size_t operation);

/* Whether no operation was measured from there, and all for one reason. */
bool row_is_void(const json_t *row, enum vantage vantage);

/* "" if the row has no such string. */
const char *row_text(const json_t *row, const char *member);

/* Appends the date and the versions, not escaped. */
void row_describe(struct buf *out, const json_t *row);

/* The rows that the case keeps, which may be none. The caller releases them. */
MUST_USE json_t *matrix_load(struct casefile *cf, struct error *err);

/* Keeps these rows in the case, in place of earlier ones of the same configurations. */
MUST_USE bool matrix_keep(struct casefile *cf, const json_t *matrix, struct error *err);

/* The configuration's row, borrowed; or NULL. */
json_t *matrix_row(const json_t *matrix, const char *name);
