#include "core/link/tree.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/arena.h"
#include "core/base/array.h"
#include "core/base/map.h"

/*
 * The images of one process form a chain from its latest back to its first. An agent can make
 * that as long as it likes, so `leap` skips back in skew-binary strides for a logarithmic search.
 */
struct node {
    struct image image;
    const struct node *leap;
    size_t depth;       /* if not 0, the image's origin is the one before it in the chain */
    int64_t last_event; /* that this image made */
    char argv[];        /* of an exec, and a NUL */
};

struct process_tree {
    struct arena memory;
    struct map latest;   /* process_id -> its latest node */
    struct map programs; /* a path -> its one copy */
    struct {
        ARRAY_OF(struct node *);
    } nodes;
    struct node *active; /* the latest of the last event's process, which mostly makes the next */
    int64_t last_released_event;
    int64_t last_released_start_ns; /* of a process_id */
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
    for (size_t i = 0; i < tree->nodes.count; i++)
        free(tree->nodes.items[i]);
    ARRAY_FREE(&tree->nodes);
    free(tree);
}

static struct node *latest_node(const struct process_tree *tree, struct process_id process)
{
    if (tree->active && process_equal(tree->active->image.process, process))
        return tree->active;

    const union map_value *found = map_find(&tree->latest, &process, sizeof process);
    return found ? found->pointer : NULL;
}

static struct node *previous_node(const struct process_tree *tree, const struct node *node)
{
    const struct image *origin = node->image.origin;
    return origin && node->depth > 0 ? tree->nodes.items[origin->index] : NULL;
}

static void chain(struct node *node, const struct node *previous)
{
    if (!previous) {
        node->leap = node;
        return;
    }
    const struct node *leap = previous->leap;
    bool even = previous->depth - leap->depth == leap->depth - leap->leap->depth;
    node->leap = even ? leap->leap : previous;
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

static void set_program(struct process_tree *tree, struct node *node, const struct event *event)
{
    struct image *image = &node->image;
    struct bytes argv = event->argv;

    if (starts_program(event)) {
        image->from_exec = true;
        image->program = program_named(tree, event->path);
        if (argv.data)
            image->argv = (struct bytes){memcpy(node->argv, argv.data, argv.size), argv.size};
    } else if (image->origin) {
        image->program = image->origin->program;
        image->argv = image->origin->argv;
    } else {
        image->program = program_named(tree, event->program);
    }
}

/* NULL when memory runs out. */
static struct node *add_node(struct process_tree *tree, const struct event *event,
                             const struct node *previous)
{
    const struct node *origin = previous ? previous : latest_node(tree, event->parent);
    size_t index = tree->nodes.count;
    bool has_room = index < UINT32_MAX && ARRAY_RESERVE(&tree->nodes, index + 1);
    size_t argv_size = starts_program(event) ? event->argv.size + 1 : 0;
    struct node *node = has_room ? calloc(1, sizeof *node + argv_size) : NULL;
    if (!node)
        return NULL;

    tree->nodes.items[tree->nodes.count++] = node;
    node->image = (struct image){
        .index = (uint32_t)index,
        .process = event->process,
        .origin = origin ? &origin->image : NULL,
        .first_event = event->number,
        .start_ns = event->time_ns,
    };
    set_program(tree, node, event);
    chain(node, previous);

    union map_value *latest = map_put(&tree->latest, &event->process, sizeof event->process);
    if (!latest || tree->memory.failed)
        return NULL;
    latest->pointer = node;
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
    node->last_event = event->number;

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
    return tree->nodes.count;
}

const struct image *tree_image(const struct process_tree *tree, size_t index)
{
    return &tree->nodes.items[index]->image;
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
        node = node->leap->image.first_event > event->number ? node->leap : previous;
    }
    return &node->image;
}

const struct image *tree_latest_image(const struct process_tree *tree, const struct image *image)
{
    return &latest_node(tree, image->process)->image;
}

void tree_keep(struct process_tree *tree, const struct image *image)
{
    while (image && !image->is_kept) {
        struct node *node = latest_node(tree, image->process);

        for (; node; node = previous_node(tree, node)) {
            node->image.is_kept = true;
            image = node->image.origin;
        }
    }
}

void tree_keep_active(struct process_tree *tree, int64_t since_event)
{
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const struct node *node = tree->nodes.items[i];

        if (node->image.exit_ns == 0 || node->last_event >= since_event)
            tree_keep(tree, &node->image);
    }
}

static void release_node(struct process_tree *tree, struct node *node)
{
    struct process_id process = node->image.process;

    if (tree->last_released_event == 0 || process.start_ns > tree->last_released_start_ns)
        tree->last_released_start_ns = process.start_ns;
    tree->last_released_event = MAX(tree->last_released_event, node->last_event);
    map_remove(&tree->latest, &process, sizeof process);
    free(node);
}

void tree_release(struct process_tree *tree)
{
    size_t kept = 0;

    for (size_t i = 0; i < tree->nodes.count; i++) {
        struct node *node = tree->nodes.items[i];

        if (node->image.is_kept) {
            node->image.is_kept = false;
            node->image.index = (uint32_t)kept;
            tree->nodes.items[kept++] = node;
        } else {
            release_node(tree, node);
        }
    }
    tree->nodes.count = kept;
    tree->active = NULL;
}

int64_t tree_last_released_event(const struct process_tree *tree)
{
    return tree->last_released_event;
}

static bool may_be_released(const struct process_tree *tree, struct process_id process)
{
    return process.pid != 0 && process.start_ns <= tree->last_released_start_ns &&
           !latest_node(tree, process);
}

bool tree_may_miss(const struct process_tree *tree, const struct event *event)
{
    return tree->last_released_event > 0 && !latest_node(tree, event->process) &&
           (may_be_released(tree, event->process) || may_be_released(tree, event->parent));
}
