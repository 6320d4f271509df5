/*
 * Decides which step owns each process. Private to core/link.
 *
 * Processes are decided in order of birth, each from the steps and the processes before it. When
 * something changes, the decisions from that point on are taken back and made again. That is why
 * the order of arrival cannot matter, and why a live run only ever redoes its last few seconds.
 */
#pragma once

#include "core/link/calls.h"

struct process_list {
    ARRAY_OF(struct process *);
};

/* Start from zero, with the first three members set. */
struct owners {
    const struct process_tree *tree;
    const struct calls *calls;
    const struct places *places;
    struct {
        ARRAY_OF(struct image_note);
    } images;                          /* beside the tree's */
    struct process_list processes;     /* in order of birth */
    struct process_list claims, hosts; /* in the order of the decisions that put them here */
    struct {
        ARRAY_OF(uint32_t);
    } claim_counts;    /* by step number */
    int64_t latest_ns; /* the latest start of a process */
    bool has_steps;
    bool is_replay; /* one call runs at a time, and its declared times are exact */
};

/* What is known of an image. */
struct standing {
    struct attribution owner; /* all zero if no step owns it */
    enum role role;
    bool is_harness; /* it is the harness, known or not, or a launcher above it */
    bool is_prompt;  /* it takes commands from its standard input */
    bool is_relayed; /* its process is the one that the MCP relay started */
};

void owners_free(struct owners *owners);

/*
 * Takes in new images, and steps that changed from `changed_ns` on. Lowers `stale` to the first
 * event of any image whose standing changed.
 */
MUST_USE bool owners_settle(struct owners *owners, int64_t changed_ns, int64_t *stale,
                            struct error *err);

/* See linker_release. */
void owners_release(struct owners *owners, struct process_tree *tree);

/* A NULL image, or one that is not yet settled, is a stray. */
struct standing owners_standing(const struct owners *owners, const struct image *image);

/* The last step whose command was started before this time, or 0. */
int64_t owners_progress(const struct owners *owners, int64_t time_ns);
