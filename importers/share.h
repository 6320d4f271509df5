/*
 * A sink that passes on only one shard's trajectories. Every shard reads every file, so that logs
 * of one run, wherever they lie, meet in one shard.
 */
#pragma once

#include "core/base/arena.h"
#include "importers/format.h"

struct share {
    struct sink sink;
    const struct reading *whole;
    bool is_open; /* a trajectory is in hand */
    bool is_ours;
    uint64_t id;
    const char *kin;
    struct trajectory other; /* one that is not ours: its format and name */
    struct arena arena;
};

/* Returns `whole`, which is borrowed and has a catalog, with the share before its sink. */
struct reading share_start(struct share *share, const struct reading *whole);
void share_free(struct share *share);

/*
 * For a format whose origins depend on what the case holds: the next trajectory goes by this origin
 * instead, which all its rivals share. It is borrowed until then. `share` may be NULL.
 */
void share_set_kin(struct share *share, const char *origin);
