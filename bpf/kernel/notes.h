/*
 * Where the kernel has BPF LSM, bpf/deny/lsm.bpf.c leaves a note on a thread about the file that
 * its system call acts on. The record of that call then takes its path from the note, which no
 * other thread can change, as one can the call's arguments and descriptors.
 */
#pragma once

#include "bpf/kernel/draft.h"

struct note {
    bool is_fresh; /* the call has not returned yet */
    struct draft draft;
};

struct {
    __uint(type, BPF_MAP_TYPE_TASK_STORAGE);
    __uint(map_flags, BPF_F_NO_PREALLOC);
    __type(key, int);
    __type(value, struct note);
} notes SEC(".maps");

/* Set once the hooks are attached. */
bool notes_are_left;

/* The note on the call that is returning, or NULL. It can be taken only once. */
static __always_inline const struct draft *take_note(void)
{
    struct note *note =
        notes_are_left ? bpf_task_storage_get(&notes, bpf_get_current_task_btf(), NULL, 0) : NULL;

    if (!note || !note->is_fresh)
        return NULL;
    note->is_fresh = false;
    return &note->draft;
}

/* Adds the note's path as FIELD_RESOLVED, with its verdict. */
static __always_inline void add_note(struct draft *draft, const struct draft *note)
{
    const __u8 field = 1 << FIELD_RESOLVED;
    __u64 size = note->record.sizes[FIELD_RESOLVED];

    barrier_var(size);
    if (size > WIRE_PATH_MAX)
        size = WIRE_PATH_MAX;
    bpf_probe_read_kernel(draft_end(draft), size, note->fields);
    end_field(draft, FIELD_RESOLVED, (long)size);
    draft->record.cut |= note->record.cut & field;
    draft->record.unrooted |= note->record.unrooted & field;
    draft->record.is_folder = note->record.is_folder;
    draft->record.hooked = note->record.hooked;
}
