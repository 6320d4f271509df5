/* The part of a writer that stores events, with their processes and interned names. */
#pragma once

#include "core/base/map.h"
#include "core/base/memo.h"
#include "core/case/case.h"
#include "core/case/rows.h"
#include "core/case/seal.h"

struct event_writer {
    struct casefile *cf;
    int64_t trajectory;
    int64_t count;
    int64_t lost;
    struct chain chain;
    struct memo names;   /* from a recent text to its key */
    struct memo folders; /* likewise */
    int64_t name_count;
    struct map processes; /* from the id of a running process to its struct known_process */
    int64_t process_count;
    struct rows name_rows, event_rows;
};

MUST_USE bool event_writer_open(struct event_writer *events, struct casefile *cf,
                                int64_t trajectory, struct error *err);
MUST_USE bool event_writer_add(struct event_writer *events, const struct event *event,
                               struct error *err);

/* For an event that was read from a case: its parent and its program are taken as they are. */
MUST_USE bool event_writer_restore(struct event_writer *events, const struct event *event,
                                   struct error *err);
MUST_USE bool event_writer_flush(struct event_writer *events, struct error *err);
void event_writer_free(struct event_writer *events);
