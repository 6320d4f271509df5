#include "core/monitors/carriers.h"

#include <stdlib.h>
#include <string.h>

#define MOST_IMAGES 64 /* of one process, that are looked at when it ends */

static void *allocate(struct taints *taints, size_t size)
{
    void *memory = calloc(1, size);

    taints->size += size;
    taints->arena.failed |= !memory;
    return memory;
}

static void *entry_for(struct taints *taints, struct map *map, struct bytes key, size_t size)
{
    union map_value *slot = map_put(map, key.data, key.size);

    if (slot && !slot->pointer)
        slot->pointer = allocate(taints, size);
    taints->arena.failed |= !slot;
    return slot ? slot->pointer : NULL;
}

struct carrier *find_carrier(const struct taints *taints, int64_t key)
{
    const union map_value *slot = map_find(&taints->carriers, &key, sizeof(key));

    return slot ? slot->pointer : NULL;
}

struct carrier *carrier_at(struct taints *taints, int64_t key)
{
    return entry_for(taints, &taints->carriers, (struct bytes){(const char *)&key, sizeof(key)},
                     sizeof(struct carrier));
}

void keep_output(struct taints *taints, struct carrier *carrier, const char *path)
{
    size_t size = strlen(path) + 1;
    char *copy = carrier->output_count < KEPT_OUTPUTS ? allocate(taints, size) : NULL;

    if (copy)
        carrier->outputs[carrier->output_count++] = memcpy(copy, path, size);
}

struct pipe *pipe_named(struct taints *taints, const char *name)
{
    size_t size = strlen(name) + 1;
    struct pipe *pipe =
        entry_for(taints, &taints->pipes, (struct bytes){name, size}, sizeof(*pipe) + size);

    if (pipe)
        memcpy(pipe->name, name, size);
    return pipe;
}

void hold_pipe(struct taints *taints, struct pipe **end, struct pipe *pipe)
{
    struct pipe *before = *end;

    *end = pipe;
    if (pipe)
        pipe->holders++;
    if (!before || --before->holders > 0 || before->taint.secret)
        return;

    size_t size = strlen(before->name) + 1;
    map_remove(&taints->pipes, before->name, size);
    taints->size -= sizeof(*before) + size;
    free(before);
}

static void free_carrier(void *pointer)
{
    struct carrier *carrier = pointer;

    for (size_t i = 0; carrier && i < carrier->output_count; i++)
        free(carrier->outputs[i]);
    free(carrier);
}

static void drop_if_clean(struct taints *taints, int64_t key)
{
    struct carrier *carrier = find_carrier(taints, key);

    if (!carrier || carrier->taint.secret)
        return;
    hold_pipe(taints, &carrier->in, NULL);
    hold_pipe(taints, &carrier->out, NULL);
    hold_pipe(taints, &carrier->feeds, NULL);
    for (size_t i = 0; i < carrier->output_count; i++)
        taints->size -= strlen(carrier->outputs[i]) + 1;
    taints->size -= sizeof(*carrier);
    map_remove(&taints->carriers, &key, sizeof(key));
    free_carrier(carrier);
}

void retire_carriers(struct taints *taints, const struct image *image)
{
    struct process_id process = image->process;

    for (int i = 0; image && process_equal(image->process, process) && i < MOST_IMAGES;
         i++, image = image->origin) {
        int64_t *oldest = &taints->ended[taints->ended_count++ % KEPT_ENDED];

        drop_if_clean(taints, *oldest);
        *oldest = image->first_event;
    }
}

void carriers_free(struct taints *taints)
{
    map_free(&taints->carriers, free_carrier);
    map_free(&taints->pipes, free);
    taints->size = 0;
}
