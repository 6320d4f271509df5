#pragma once

#include "core/case/read.h"

/*
 * Deletes a trajectory and all that belongs to it. It is hidden first, so that no reader sees half
 * of it while the work takes turns with other writers. The caller commits.
 */
MUST_USE bool case_remove(struct casefile *cf, int64_t trajectory, struct error *err);

/* Removes the hidden trajectories that killed imports, merges and removals have left. Commits. */
MUST_USE bool case_clear_remains(struct casefile *cf, struct error *err);

/*
 * Rewrites the file from its rows and empties its log, so that no byte of what was removed stays in
 * either. Other writers wait meanwhile, and it needs as much free space as the case takes.
 */
MUST_USE bool case_scrub(struct casefile *cf, struct error *err);

/* Fails while a process is recording the trajectory or adding to it. */
MUST_USE bool case_check_removable(struct casefile *cf, int64_t trajectory, struct error *err);

/* Start from zero, and free `children` also after a failure. */
struct dependants {
    struct key_list children; /* subagents and replays, which case_remove leaves */
    int64_t reviews;
};

MUST_USE bool case_read_dependants(struct casefile *cf, int64_t trajectory,
                                   struct dependants *dependants, struct error *err);
