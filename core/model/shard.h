/* One of N disjoint parts of any set of trajectories, the same on every machine. */
#pragma once

#include "core/base/error.h"

#define MOST_SHARDS 1000000

/* A zeroed one is the whole. */
struct shard {
    uint64_t number; /* from 1 */
    uint64_t count;
};

/* Reads "K/N". A NULL `text` is the whole. */
MUST_USE bool shard_parse(const char *text, struct shard *shard, struct error *err);

/* `id` is a trajectory's id as a number. */
bool shard_holds(struct shard shard, uint64_t id);

/* A subagent or a replay goes by its parent's id. `parent_id` may be NULL. */
bool shard_holds_trajectory(struct shard shard, const char *id, const char *parent_id);
