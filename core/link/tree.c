#include "core/link/tree.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/arena.h"
#include "core/base/array.h"
#include "core/base/map.h"

enum {
    NODES_PER_BLOCK = 1024
};

/*
 * The images of one process form a chain from its latest back to its first. An agent can make
 * that as long as it likes, so `leap` skips back in skew-binary strides for a logarithmic search.
 */
struct node {
    struct image image;
    uint32_t leap;  /* an index */
    uint32_t depth; /* if not 0, the image's origin is the one before it in the chain */
};

struct process_tree {
    struct arena memory;
    struct map latest;   /* process_id -> its latest node */
    struct map programs; /* a path -> its one copy */
    struct {
        ARRAY_OF(struct node *);
    } blocks;
    uint32_t count;
    struct node *active; /* the latest of the last event's process, which mostly makes the next */
};

struct process_tree *tree_new(struct error *err)
{
    struct process_tree *tree = calloc(1, sizeof *tree);
    if (!tree)
        error_set(err, "out of memory");
    return tree;
}

void tree_free(struct process_tree *tree)
{
    if (!tree)
        return;
    arena_free(&tree->memory);
    map_free(&tree->latest, NULL);
    map_free(&tree->programs, NULL);
    ARRAY_FREE(&tree->blocks);
    free(tree);
}

static struct node *latest_node(const struct process_tree *tree, struct process_id process)
{
    if (tree->active && process_equal(tree->active->image.process, process))
        return tree->active;

    const union map_value *found = map_find(&tree->latest, &process, sizeof process);
    return found ? found->pointer : NULL;
}

static struct node *node_at(const struct process_tree *tree, size_t index)
{
    return &tree->blocks.items[index / NODES_PER_BLOCK][index % NODES_PER_BLOCK];
}

static struct node *previous_node(const struct process_tree *tree, const struct node *node)
{
    const struct image *origin = node->image.origin;
    return origin && node->depth > 0 ? node_at(tree, origin->index) : NULL;
}

static void chain(const struct process_tree *tree, struct node *node, const struct node *previous)
{
    if (!previous) {
        node->leap = node->image.index;
        return;
    }
    const struct node *leap = node_at(tree, previous->leap);
    bool even = previous->depth - leap->depth == leap->depth - node_at(tree, leap->leap)->depth;
    node->leap = even ? leap->leap : previous->image.index;
    node->depth = previous->depth + 1;
}

static bool starts_program(const struct event *event)
{
    return event->kind == EVENT_EXEC && event->error == 0;
}

/* `path` may be NULL. A lack of memory is left in the arena. */
static const char *program_named(struct process_tree *tree, const char *path)
{
    if (!path)
        return NULL;
    union map_value *known = map_put(&tree->programs, path, strlen(path));
    if (known && !known->pointer)
        known->pointer = arena_text(&tree->memory, path);
    tree->memory.failed |= !known;
    return known ? known->pointer : NULL;
}

static void set_program(struct process_tree *tree, struct image *image, const struct event *event)
{
    if (starts_program(event)) {
        image->from_exec = true;
        image->program = program_named(tree, event->path);
        image->argv.data = arena_copy(&tree->memory, event->argv.data, event->argv.size);
        image->argv.size = image->argv.data ? event->argv.size : 0;
    } else if (image->origin) {
        image->program = image->origin->program;
        image->argv = image->origin->argv;
    } else {
        image->program = program_named(tree, event->program);
    }
}

/* The place of the next node, or NULL when memory runs out. */
static struct node *next_node(struct process_tree *tree)
{
    if (tree->count == tree->blocks.count * NODES_PER_BLOCK) {
        struct node *block = arena_alloc(&tree->memory, NODES_PER_BLOCK, sizeof *block);
        if (!block || !ARRAY_RESERVE(&tree->blocks, tree->blocks.count + 1))
            return NULL;
        tree->blocks.items[tree->blocks.count++] = block;
    }
    return tree->count < UINT32_MAX ? node_at(tree, tree->count) : NULL;
}

/* NULL when memory runs out. */
static struct node *add_node(struct process_tree *tree, const struct event *event,
                             const struct node *previous)
{
    const struct node *origin = previous ? previous : latest_node(tree, event->parent);
    struct node *node = next_node(tree);
    if (!node)
        return NULL;

    node->image = (struct image){
        .index = tree->count,
        .process = event->process,
        .origin = origin ? &origin->image : NULL,
        .first_event = event->number,
        .start_ns = event->time_ns,
    };
    set_program(tree, &node->image, event);
    chain(tree, node, previous);

    union map_value *latest = map_put(&tree->latest, &event->process, sizeof event->process);
    if (!latest || tree->memory.failed)
        return NULL;
    latest->pointer = node;
    tree->count++;
    return node;
}

bool tree_add_event(struct process_tree *tree, const struct event *event, struct error *err)
{
    if (event->process.pid == 0)
        return true;

    /* Any event can introduce a process: its fork may be lost, or older than the log. */
    struct node *node = latest_node(tree, event->process);
    if (!node || starts_program(event))
        node = add_node(tree, event, node);
    if (!node)
        return fail_memory(err);
    tree->active = node;

    if (event->kind == EVENT_EXIT) {
        for (; node && node->image.exit_ns == 0; node = previous_node(tree, node)) {
            node->image.exit_ns = event->time_ns;
            node->image.exit_status = (uint16_t)event->value;
        }
    }
    return true;
}

size_t tree_count(const struct process_tree *tree)
{
    return tree->count;
}

const struct image *tree_image(const struct process_tree *tree, size_t index)
{
    return &node_at(tree, index)->image;
}

const struct image *tree_image_of(const struct process_tree *tree, const struct event *event)
{
    const struct node *node = latest_node(tree, event->process);
    if (!node)
        return NULL;
    while (node->image.first_event > event->number) {
        const struct node *previous = previous_node(tree, node);
        if (!previous)
            break;
        const struct node *leap = node_at(tree, node->leap);
        node = leap->image.first_event > event->number ? leap : previous;
    }
    return &node->image;
}
