/* Subagents that were imported as trajectories of their own, and the steps that started them. */
#pragma once

#include "core/case/read.h"

struct child {
    int64_t key;
    int64_t step; /* of the parent */
    int64_t steps;
};

struct child_list {
    ARRAY_OF(struct child);
};

/*
 * Appends a trajectory's children, oldest first. Logs do not say which call started one. It is the
 * latest call to a subagent that came before the child and holds the start of its task, or else the
 * step that was current when it began.
 */
MUST_USE bool case_read_children(struct casefile *cf, const struct stored_trajectory *parent,
                                 struct child_list *children, struct error *err);

/* 0 if it has no parent, or the case lacks it. */
MUST_USE bool case_find_parent(struct casefile *cf, const struct stored_trajectory *child,
                               int64_t *key, struct error *err);

/* A trajectory's finished replays. They name it as their parent, but are not its children. */
struct replays {
    int64_t count;
    int64_t latest; /* its key, or 0 */
};

MUST_USE bool case_find_replays(struct casefile *cf, const char *source_id, struct replays *replays,
                                struct error *err);
