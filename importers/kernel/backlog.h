/*
 * Holds a live log's events for a moment. In that time repeats fold, and an open's path is resolved
 * if a later call shows what its descriptor stands for.
 */
#pragma once

#include "core/base/arena.h"
#include "core/base/array.h"
#include "core/model/sink.h"

/* Start with backlog_start. Its `sink` takes events in time order, and nothing else. */
struct backlog {
    struct sink sink;
    struct sink *next;
    struct {
        ARRAY_OF(struct held_event);
    } held;
    size_t first; /* of those that have not been sent on */
    struct arena texts;
    int64_t opened; /* set it to the descriptor, if the next event may be a successful open */
};

void backlog_start(struct backlog *backlog, struct sink *next);
void backlog_free(struct backlog *backlog);

/* Ends the wait of the open that made this descriptor. `path` is NULL if it is not known. */
void backlog_resolve(struct backlog *backlog, int64_t pid, int64_t descriptor, const char *path);

/* Sends on what has been held long enough, when the log has been read as far as `now_ns`. */
MUST_USE bool backlog_release(struct backlog *backlog, int64_t now_ns, struct error *err);
