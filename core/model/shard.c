#include "core/model/shard.h"

#include <ctype.h>
#include <stdlib.h>

/* Returns what follows the digits, or NULL if there are none. */
static const char *read_count(const char *text, uint64_t *count)
{
    char *end;

    if (!isdigit((unsigned char)*text))
        return NULL;
    *count = strtoull(text, &end, 10);
    return end;
}

bool shard_parse(const char *text, struct shard *shard, struct error *err)
{
    *shard = (struct shard){0};
    if (!text)
        return true;

    const char *slash = read_count(text, &shard->number);
    const char *end = slash && *slash == '/' ? read_count(slash + 1, &shard->count) : NULL;

    if (end && !*end && shard->number >= 1 && shard->number <= shard->count &&
        shard->count <= MOST_SHARDS)
        return true;
    return fail(err, "--shard takes K/N, with K from 1 to N and N at most %d, not '%s'",
                MOST_SHARDS, text);
}

bool shard_holds(struct shard shard, uint64_t id)
{
    return shard.count == 0 || id % shard.count == shard.number - 1;
}

bool shard_holds_trajectory(struct shard shard, const char *id, const char *parent_id)
{
    return shard_holds(shard, strtoull(parent_id ? parent_id : id, NULL, 16));
}
