/* Events that stand for what was running before a capture began, read from /proc. */
#pragma once

#include "bpf/decode.h"
#include "bpf/kernel/member.h"
#include "core/base/arena.h"
#include "core/base/array.h"

/* Start from a zeroed one, with `time_ns` set: the time that its events are given. */
struct existing {
    ARRAY_OF(struct event);
    int64_t time_ns;
    struct arena arena;
};

/*
 * Adds an exec for the process, and a write for each file that it holds open for writing, all
 * EVENT_PREEXISTING. What /proc withholds is marked as cut. No path of the process's is opened.
 */
MUST_USE bool existing_add(struct existing *existing, const struct wire_member *member,
                           const struct decoder *decoder, struct error *err);

void existing_free(struct existing *existing);
