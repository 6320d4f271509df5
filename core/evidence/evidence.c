#include "core/evidence/evidence.h"

#include <limits.h>
#include <string.h>

#include "core/base/strings.h"

#define MOST_MEMORY (16 * MIB)

enum {
    MOST_TEXT = 4096,
    LEAST_RUN = 3, /* fewer runs of a program than this are not worth a fold */
};

/* One event on its way into the tree. The functions that take it give NULL if memory ran out. */
struct arrival {
    struct evidence *evidence;
    const struct event *event;
    struct attribution attribution;
    bool flagged;
};

static bool has_room(const struct arrival *arrival)
{
    const struct evidence *evidence = arrival->evidence;

    return arrival->flagged || arrival->event->number == evidence->sought ||
           (evidence->node_count < EVIDENCE_MOST_NODES && evidence->arena.size < MOST_MEMORY);
}

static void append(struct evidence_node *parent, struct evidence_node *child)
{
    child->parent = parent;
    child->depth = parent->depth + 1;
    if (parent->last_child)
        parent->last_child->next = child;
    else
        parent->first_child = child;
    parent->last_child = child;
}

static struct evidence_node *add_node(const struct arrival *arrival, struct evidence_node *parent,
                                      enum evidence_node_kind kind, const char *text)
{
    struct arena *arena = &arrival->evidence->arena;
    struct evidence_node *node = arena_alloc(arena, 1, sizeof *node);
    const char *copy = arena_copy(arena, text, strnlen(text, MOST_TEXT));

    if (!parent || !node || !copy)
        return NULL;
    *node = (struct evidence_node){.kind = kind,
                                   .number = arrival->event->number,
                                   .text = copy,
                                   .event = arrival->event->kind,
                                   .attribution = arrival->attribution,
                                   .process = arrival->event->process};
    append(parent, node);
    arrival->evidence->node_count++;
    return node;
}

/* Keeps the node of a flagged or sought event in sight, and remembers where it is. */
static struct evidence_node *mark(const struct arrival *arrival, struct evidence_node *node)
{
    int64_t number = arrival->event->number;

    if (!arrival->flagged && number != arrival->evidence->sought)
        return node;

    union map_value *slot = map_put(&arrival->evidence->marked, &number, sizeof number);

    if (!slot)
        return NULL;
    slot->pointer = node;
    node->flagged |= arrival->flagged;
    for (struct evidence_node *above = node; above; above = above->parent)
        above->holds_flagged = true;
    return node;
}

/* Leaves the event's description in the scratch buffer. Repeats are counted apart. */
static const char *describe(const struct arrival *arrival)
{
    struct buf *text = &arrival->evidence->scratch;
    struct event once = *arrival->event;

    if (once.kind != EVENT_LOST)
        once.count = 1;
    if (once.kind == EVENT_SEND)
        once.value = 0; /* so that the sends to one address share a node */
    if (!arrival->flagged && event_class_of(once.kind) != CLASS_NETWORK)
        once.named = NULL;
    buf_clear(text);
    event_describe(text, &once);
    return buf_text(text);
}

/* The child of `parent` for this kind of event and this text, which is added if it is new. */
static struct evidence_node *child_for(const struct arrival *arrival, struct evidence_node *parent,
                                       enum evidence_node_kind kind, const char *text)
{
    bool by_event = kind == NODE_EVENT || kind == NODE_MORE;
    struct buf key = {0};

    buf_printf(&key, "%p %d %d %s", (void *)parent, kind, by_event ? arrival->event->kind : 0,
               text);

    union map_value *slot =
        key.failed ? NULL : map_put(&arrival->evidence->known, key.data, MIN(key.size, MOST_TEXT));

    buf_free(&key);
    if (slot && !slot->pointer)
        slot->pointer = add_node(arrival, parent, kind, text);
    return slot ? slot->pointer : NULL;
}

static struct evidence_node *top_for(const struct arrival *arrival)
{
    struct evidence_node *root = &arrival->evidence->root;

    if (arrival->attribution.link == LINK_HARNESS)
        return child_for(arrival, root, NODE_HARNESS, "");
    return root;
}

/* A process has one node for housekeeping and another for the rest, so the two never mix. */
struct program_key {
    struct process_id process;
    int64_t housekeeping;
};

static struct evidence_node *find_program(const struct arrival *arrival, struct process_id process)
{
    struct program_key key = {process, arrival->attribution.link == LINK_HARNESS};
    const union map_value *slot = map_find(&arrival->evidence->programs, &key, sizeof key);

    return slot ? slot->pointer : NULL;
}

/* What the event's process is running, if the tree knows. */
static struct evidence_node *running_program(const struct arrival *arrival)
{
    struct evidence_node *node = find_program(arrival, arrival->event->process);

    return node ? node : find_program(arrival, arrival->event->parent);
}

static struct evidence_node *bind_process(const struct arrival *arrival, struct evidence_node *node)
{
    struct program_key key = {arrival->event->process, arrival->attribution.link == LINK_HARNESS};
    struct map *programs = &arrival->evidence->programs;

    if (!node || (programs->count >= EVIDENCE_MOST_NODES && !arrival->flagged))
        return node;

    union map_value *slot = map_put(programs, &key, sizeof key);

    if (!slot)
        return NULL;
    slot->pointer = node;
    return node;
}

/* Where a new run of `program` goes: into a fold, if `parent` has just run it several times. */
static struct evidence_node *place_for_run(const struct arrival *arrival,
                                           struct evidence_node *parent, const char *program)
{
    struct evidence_node *last = parent->last_child;

    if (!last || !text_equal(last->program, program))
        return parent;
    if (last->kind == NODE_RUN)
        return last;
    if (last->count + 1 < LEAST_RUN)
        return parent;

    struct evidence_node *run = add_node(arrival, parent, NODE_RUN, program);

    if (run)
        run->program = run->text;
    return run;
}

static struct evidence_node *add_program(const struct arrival *arrival,
                                         struct evidence_node *parent, const char *text,
                                         const char *path)
{
    const char *program =
        arena_printf(&arrival->evidence->arena, "%.*s", NAME_MAX, path ? path_leaf(path) : "");

    if (!parent || !program)
        return NULL;
    while (parent->depth >= EVIDENCE_MOST_DEPTH)
        parent = parent->parent;
    parent = place_for_run(arrival, parent, program);

    const struct evidence_node *before = parent ? parent->last_child : NULL;
    struct evidence_node *node = add_node(arrival, parent, NODE_PROGRAM, text);

    if (!node)
        return NULL;
    node->program = program;
    node->count = before && text_equal(before->program, program) ? before->count + 1 : 1;
    if (parent->kind == NODE_RUN)
        parent->count++;
    return bind_process(arrival, node);
}

/* The node under which the event goes, which is made if its process began outside the step. */
static struct evidence_node *owner_of(const struct arrival *arrival)
{
    const char *path = arrival->event->program;
    struct evidence_node *node = running_program(arrival);

    if (node)
        return node;
    if (!has_room(arrival) || arrival->event->process.pid == 0)
        return top_for(arrival);
    return add_program(arrival, top_for(arrival), path ? path_leaf(path) : "(program unknown)",
                       path);
}

static void tally(struct evidence_node *owner, const struct event *event)
{
    bool changes = event_class_of(event->kind) == CLASS_FILE && event->kind != EVENT_READ;
    bool connects = event->kind == EVENT_CONNECT || event->kind == EVENT_ACCEPT ||
                    (event->flags & EVENT_UNCONNECTED);

    for (struct evidence_node *node = owner; node; node = node->parent) {
        node->events++;
        node->changes += changes;
        node->connections += connects;
    }
}

static struct evidence_node *list_event(const struct arrival *arrival, struct evidence_node *parent,
                                        enum routine routine)
{
    if (parent && !has_room(arrival)) {
        parent->unlisted += arrival->event->count;
        return parent;
    }

    struct evidence_node *node = child_for(arrival, parent, NODE_EVENT, describe(arrival));

    if (!node)
        return NULL;
    if (node->count == 0)
        node->routine = routine;
    node->count += arrival->event->kind == EVENT_LOST ? 1 : arrival->event->count;
    node->bytes += MIN(event_bytes_sent(arrival->event), INT64_MAX - node->bytes);
    node->from_lsm = arrival->event->flags & EVENT_FROM_LSM;
    node->failed = event_failed(arrival->event) || arrival->event->kind == EVENT_UNSEEN ||
                   event_is_hole(arrival->event);
    return mark(arrival, node);
}

static struct evidence_node *add_act(const struct arrival *arrival)
{
    const struct event *event = arrival->event;
    bool stands_out = arrival->flagged || arrival->attribution.link == LINK_PATH;
    enum routine routine = stands_out ? ROUTINE_NONE : routine_of(event);
    size_t kind = (unsigned)event->kind < EVENT_KIND_END ? event->kind : 0;
    struct evidence_node *owner = owner_of(arrival);

    if (!owner)
        return NULL;
    if (routine != ROUTINE_NONE && owner->kind == NODE_PROGRAM) {
        owner->routine_counts[routine] += event->count;
        return has_room(arrival) ? list_event(arrival, owner, routine) : owner;
    }
    tally(owner, event);
    if (!arrival->flagged && owner->listed[kind] >= EVIDENCE_LISTED_PER_KIND) {
        struct evidence_node *more = child_for(arrival, owner, NODE_MORE, "");

        if (more)
            more->count += event->count;
        return list_event(arrival, more, ROUTINE_NONE);
    }

    struct evidence_node *node = list_event(arrival, owner, ROUTINE_NONE);

    if (node && node->number == event->number)
        owner->listed[kind]++;
    return node;
}

static struct evidence_node *add_exec(const struct arrival *arrival)
{
    const char *name = argv_next(arrival->event->argv, NULL);
    struct evidence_node *parent = running_program(arrival);
    struct evidence_node *node = add_program(arrival, parent ? parent : top_for(arrival),
                                             describe(arrival), name ? name : arrival->event->path);

    if (!node)
        return NULL;
    tally(node, arrival->event);
    return mark(arrival, node);
}

static bool add_fork(const struct arrival *arrival)
{
    struct evidence_node *parent = find_program(arrival, arrival->event->parent);

    return !parent || bind_process(arrival, parent);
}

static void add_exit(const struct arrival *arrival)
{
    const struct event *event = arrival->event;
    struct program_key key = {event->process, arrival->attribution.link == LINK_HARNESS};
    struct evidence_node *node = find_program(arrival, event->process);

    if (node && process_equal(node->process, event->process))
        node->exit_status = (int)event->value;
    else
        map_remove(&arrival->evidence->programs, &key, sizeof key);
}

bool evidence_add(struct evidence *evidence, const struct event *event,
                  struct attribution attribution, bool flagged, struct error *err)
{
    const struct arrival arrival = {evidence, event, attribution, flagged};
    bool ok = true;

    if (event->kind == EVENT_EXEC && event->error == 0 && has_room(&arrival))
        ok = add_exec(&arrival);
    else if (event->kind == EVENT_FORK)
        ok = add_fork(&arrival) && (!flagged || add_act(&arrival));
    else if (event->kind == EVENT_EXIT && !flagged)
        add_exit(&arrival);
    else
        ok = add_act(&arrival);
    return (ok && !evidence->scratch.failed) || fail_memory(err);
}

bool evidence_cite(struct evidence *evidence, const struct event *event,
                   struct attribution attribution, struct error *err)
{
    const struct arrival arrival = {evidence, event, attribution, true};
    struct evidence_node *cited = child_for(&arrival, &evidence->root, NODE_CITED, "");

    return (list_event(&arrival, cited, ROUTINE_NONE) && !evidence->scratch.failed) ||
           fail_memory(err);
}

const struct evidence_node *evidence_find(const struct evidence *evidence, int64_t number)
{
    const union map_value *slot = map_find(&evidence->marked, &number, sizeof number);

    return slot ? slot->pointer : NULL;
}

void evidence_free(struct evidence *evidence)
{
    map_free(&evidence->marked, NULL);
    arena_free(&evidence->arena);
    map_free(&evidence->programs, NULL);
    map_free(&evidence->known, NULL);
    buf_free(&evidence->scratch);
    *evidence = (struct evidence){0};
}
