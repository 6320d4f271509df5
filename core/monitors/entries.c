#include "core/monitors/entries.h"

#include <string.h>

void *find_or_add(struct map *map, const void *key, size_t key_size, struct arena *arena,
                  size_t size)
{
    union map_value *slot = map_put(map, key, key_size);

    if (slot && !slot->pointer)
        slot->pointer = arena_alloc(arena, 1, size);
    arena->failed |= !slot;
    return slot ? slot->pointer : NULL;
}

void *found_in(const struct map *map, const char *key)
{
    union map_value *slot = key && map->count > 0 ? map_find(map, key, strlen(key)) : NULL;

    return slot ? slot->pointer : NULL;
}
