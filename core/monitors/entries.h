/* Maps whose values are structures that live in an arena. */
#pragma once

#include "core/base/arena.h"
#include "core/base/map.h"

/* The value under a key, zeroed if it is new. NULL, with the arena failed, if memory runs out. */
void *find_or_add(struct map *map, const void *key, size_t key_size, struct arena *arena,
                  size_t size);

/* The value under a text, or NULL. The text may be NULL. */
void *found_in(const struct map *map, const char *key);
