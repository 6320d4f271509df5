/* Where a trajectory's facts differ from what was sealed. */
#pragma once

#include "core/base/buf.h"

/* Manifests store these numbers. Of several mismatches, the lowest kind is named. */
enum record_kind {
    RECORD_TRAJECTORY,
    RECORD_COLUMN,   /* of the trajectory's own row; see manifest_column_name */
    RECORD_STEP,     /* its call */
    RECORD_RESULT,   /* numbered as its step */
    RECORD_EVENT,    /* one event */
    RECORD_EVENTS,   /* the chain over the first `number` events */
    RECORD_COVERAGE, /* numbered as step * COVERAGE_STRIDE + class */
    RECORD_REMARK,
    RECORD_CHUNK, /* numbered by its first byte */
    RECORD_TOTAL, /* numbered as enum total */
    RECORD_SEALING,
    RECORD_KIND_COUNT
};

#define COVERAGE_STRIDE 256

enum total {
    TOTAL_TOOL_CALLS,
    TOTAL_LOST,
};

enum change {
    CHANGE_NONE,
    CHANGE_ADDED,
    CHANGE_ALTERED,
    CHANGE_REMOVED,
    CHANGE_UNREADABLE,
    CHANGE_HIDDEN, /* an event that is stored, but that the links pass over */
};

/* A zeroed one is none. */
struct mismatch {
    enum change change;
    enum record_kind kind;
    int64_t number;
};

/* Start from a zeroed one. */
struct mismatches {
    struct mismatch first;
    struct mismatch first_loss; /* the first that is not an addition */
};

void mismatches_note(struct mismatches *found, struct mismatch mismatch);

const char *record_kind_name(enum record_kind kind);
const char *change_name(enum change change);

/* Appends a clause such as "the result of step 4 was changed", all in the program's own words. */
void mismatch_describe(struct buf *out, struct mismatch mismatch);
