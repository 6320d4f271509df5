/*
 * A record with fields, while it is being put together. It is too large for the stack, so each
 * program has one for each CPU; the kernel never runs a program twice at once on a CPU.
 */
#pragma once

#include "bpf/kernel/ring.h"

enum {
    /* More than any record's paths can fill. The verifier cannot see that, hence the checks. */
    DRAFT_ROOM = 5 * WIRE_PATH_MAX,
};

/* A place in the file tree. These are kernel addresses. */
struct place {
    __u64 mount;
    __u64 dentry;
};

struct draft {
    struct place at, root;    /* of the walk in progress */
    struct place above;       /* the folder of the resolved file, if its walk is whole */
    struct place known_mount; /* the last one climbed through, and its root */
    __u64 above_start;        /* where that folder's part of the walk starts */
    __u64 walk_start;
    __u64 used;
    struct wire_record record;
    char fields[DRAFT_ROOM + WIRE_PATH_MAX];
};

static __always_inline void begin_draft(struct draft *draft, enum wire_kind kind,
                                        const struct task_struct *task)
{
    draft->used = 0;
    draft->above.dentry = 0;
    draft->known_mount.mount = 0;
    begin_record(&draft->record, kind, task);
}

/* How much is used, in a form whose bound the compiler keeps and the verifier can follow. */
static __always_inline __u64 draft_used(const struct draft *draft)
{
    __u64 used = *(const volatile __u64 *)&draft->used;

    return used < DRAFT_ROOM ? used : DRAFT_ROOM;
}

/* There is room for WIRE_PATH_MAX bytes here. */
static __always_inline char *draft_end(struct draft *draft)
{
    return draft->fields + draft_used(draft);
}

static __always_inline void mark_cut(struct draft *draft, enum wire_field field)
{
    draft->record.cut |= 1 << field;
}

/* Copies a text to the end, and gives its size. Older kernels do not count a lone NUL. */
static __always_inline long copy_user_text(struct draft *draft, __u64 text)
{
    long size = bpf_probe_read_user_str(draft_end(draft), WIRE_PATH_MAX, (void *)text);

    return size == 0 ? 1 : size;
}

/* Claims what was just written at the end. A negative size is a failed read. */
static __always_inline void end_field(struct draft *draft, enum wire_field field, long size)
{
    if (size < 0) {
        mark_cut(draft, field);
        return;
    }
    draft->record.sizes[field] = size;
    draft->used += size;
}

static __always_inline bool send_draft(struct draft *draft)
{
    return send_record(&draft->record, sizeof draft->record + draft_used(draft));
}
