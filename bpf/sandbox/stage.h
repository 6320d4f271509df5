/*
 * The file systems of throwaway sandboxes: what they start from, prepared once, and a copy-on-write
 * view of it for each. All of it is mounted in namespaces of its own, so it vanishes with the
 * processes that hold them, however they end. Everything here needs root.
 */
#pragma once

#include <limits.h>

#include "bpf/sandbox/jail.h"

enum layer_kind {
    LAYER_ROOT,
    LAYER_WORKSPACE,
    /* With no root given, this machine's. No socket can be reached through an overlay. */
    LAYER_USR,
    LAYER_ETC,
    LAYER_COUNT
};

#define GIVEN_LAYERS LAYER_USR

struct stage {
    int mounts;                          /* a descriptor of the namespace */
    char sources[LAYER_COUNT][PATH_MAX]; /* resolved; empty for a layer that was not given */
};

/*
 * Each source is a folder, a tar archive or NULL. An archive is unpacked into memory, and so is a
 * folder whose file system cannot map owners. The caller must have no threads.
 */
MUST_USE bool stage_prepare(struct stage *stage, const char *const sources[GIVEN_LAYERS],
                            struct error *err);

/* Moves this process, for good, to a copy of the stage's namespace. */
MUST_USE bool stage_enter(const struct stage *stage, struct error *err);

/*
 * Mounts fresh views that can take `disk` bytes of changes in all, and fills in the plan's
 * folders. Call stage_close_views also after a failure.
 */
MUST_USE bool stage_open_views(const struct stage *stage, int64_t disk, struct jail_plan *plan,
                               struct error *err);

/* Takes a file or a folder, by its resolved path outside, out of the views that would show it. */
MUST_USE bool stage_hide(const struct stage *stage, const char *path, struct error *err);

void stage_close_views(void);
