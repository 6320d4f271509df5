/* Which step one process belongs to, given the decisions before it. Private to core/link. */
#pragma once

#include "core/link/command.h"
#include "core/link/owners.h"

struct image_note {
    struct process *process;
    const struct image *next; /* the image that this one exec'd into, or NULL */
    uint64_t keys[FORM_COUNT];
    uint64_t exec_key; /* 0 unless an exec began it */
    enum role role;
    bool is_prompt;
};

/* A birth is the number of a process's first event. */
struct process {
    const struct image *first;
    struct process *parent; /* or NULL */
    int64_t latest_ns; /* the latest start up to this one, since logs are not always in order */
    int64_t first_messenger; /* the birth of the first child to declare something, or 0 */
    int64_t host_since;      /* the birth of the process whose decision made it a host */
    uint32_t step;
    uint8_t link;
    bool claims;  /* it was started for its step */
    bool is_host; /* an ancestor of a known harness or of a step's process */
    bool was_host;
};

static inline struct image_note *note_of(const struct owners *owners, const struct image *image)
{
    return &owners->images.items[image->index];
}

static inline int64_t birth_of(const struct process *process)
{
    return process->first->first_event;
}

/* Sets `claims` if the process is one that was started for the step. */
struct attribution choose_owner(const struct owners *owners, const struct process *process,
                                bool *claims);

/* As decided. All zero if no step owns the image. */
struct attribution image_owner(const struct owners *owners, const struct image *image);

/* Whether one of the first programs that the process runs has this role. */
bool process_becomes(const struct owners *owners, const struct process *process, enum role role);
