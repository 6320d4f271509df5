#include "core/evidence/outline.h"

struct fold_key {
    int64_t number;
    int64_t kind;
};

bool node_is_aside(const struct evidence_node *node)
{
    const struct evidence_node *parent = node->parent;

    return node->kind == NODE_PROGRAM && node->events > 1 && !node->holds_flagged &&
           parent->kind == NODE_PROGRAM && parent->holds_flagged;
}

bool node_folds(const struct evidence_node *node)
{
    if (node_is_aside(node))
        return true;
    if (node->kind == NODE_MORE || node->kind == NODE_RUN || node->kind == NODE_HARNESS)
        return true;
    for (enum routine routine = ROUTINE_NONE + 1; routine < ROUTINE_COUNT; routine++) {
        if (node->routine_counts[routine] > 0)
            return true;
    }
    return false;
}

bool node_escapes_fold(const struct evidence_node *node)
{
    bool under_program = node->parent->kind == NODE_PROGRAM && !node_is_aside(node->parent);

    return node->holds_flagged || (under_program && !node->routine);
}

bool outline_is_open(const struct outline *outline, const struct evidence_node *node)
{
    struct fold_key key = {node->number, node->kind};

    return outline->all_open != (map_find(&outline->toggled, &key, sizeof key) != NULL);
}

bool outline_toggle(struct outline *outline, const struct evidence_node *node, struct error *err)
{
    struct fold_key key = {node->number, node->kind};

    if (!map_find(&outline->toggled, &key, sizeof key))
        return map_put(&outline->toggled, &key, sizeof key) || fail_memory(err);
    map_remove(&outline->toggled, &key, sizeof key);
    return true;
}

void outline_set_all(struct outline *outline, bool open)
{
    map_free(&outline->toggled, NULL);
    outline->all_open = open;
}

/* The first of `node` and its later siblings that is in sight. */
static const struct evidence_node *first_shown(const struct evidence_node *node, bool parent_open)
{
    while (node && !parent_open && !node_escapes_fold(node))
        node = node->next;
    return node;
}

/* Recursion is bounded by EVIDENCE_MOST_DEPTH. */
static bool add_children(struct outline *outline, struct outline_row parent)
{
    bool open = !node_folds(parent.node) || outline_is_open(outline, parent.node);
    const struct evidence_node *next;

    /* A closed fold may hold thousands, of which only the flagged could show. */
    if (!open && parent.node->kind != NODE_PROGRAM && !parent.node->holds_flagged)
        return true;
    for (const struct evidence_node *node = first_shown(parent.node->first_child, open); node;
         node = next) {
        struct outline_row *added = ARRAY_PUSH(&outline->rows);
        struct outline_row row = {node, parent.depth + 1, parent.continuing};

        next = first_shown(node->next, open);
        if (next)
            row.continuing |= UINT64_C(1) << row.depth;
        if (!added)
            return false;
        *added = row;
        if (!add_children(outline, row))
            return false;
    }
    return true;
}

bool outline_update(struct outline *outline, const struct evidence *evidence, struct error *err)
{
    outline->rows.count = 0;
    return add_children(outline, (struct outline_row){&evidence->root, -1, 0}) || fail_memory(err);
}

void outline_free(struct outline *outline)
{
    ARRAY_FREE(&outline->rows);
    outline_set_all(outline, false);
}
