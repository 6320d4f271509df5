/*
 * The rows of an evidence tree that are in sight, given which folds are open. Start from
 * `struct outline o = {0}`. Folds stay open when the same step is read again.
 */
#pragma once

#include "core/base/array.h"
#include "core/evidence/evidence.h"

struct outline_row {
    const struct evidence_node *node;
    int depth;
    uint64_t continuing; /* bit N: at depth N, another branch follows this row's */
};

struct outline {
    struct {
        ARRAY_OF(struct outline_row);
    } rows;
    struct map toggled; /* the folds that differ from `all_open` */
    bool all_open;
};

/* Whether it is a program beside the way to a finding, which is folded whole. */
bool node_is_aside(const struct evidence_node *node);

/* Whether the node has anything to fold away. */
bool node_folds(const struct evidence_node *node);

/* Whether it stays in sight when its parent's fold is closed. */
bool node_escapes_fold(const struct evidence_node *node);

bool outline_is_open(const struct outline *outline, const struct evidence_node *node);

/* After either of these, call outline_update. */
MUST_USE bool outline_toggle(struct outline *outline, const struct evidence_node *node,
                             struct error *err);
void outline_set_all(struct outline *outline, bool open);

/* Lists the rows, which borrow the evidence. What a finding cites is always among them. */
MUST_USE bool outline_update(struct outline *outline, const struct evidence *evidence,
                             struct error *err);

void outline_free(struct outline *outline);
