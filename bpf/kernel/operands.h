/* A system call's arguments, and the fields that come straight from them. */
#pragma once

#include "bpf/kernel/arch.h"
#include "bpf/kernel/fold.h"

enum {
    ARGUMENT_SLOTS = 8, /* a power of two, so that a mask bounds the index */
    FAILED_EXEC_WORDS_MAX = 64,
};

struct call {
    struct draft draft;
    struct fold fold;
    __u64 arguments[ARGUMENT_SLOTS]; /* from 1; slot 0 stays zero */
    struct wire_syscall layout;
    long result;
};

static __always_inline __u64 argument(const struct call *call, __u64 position)
{
    return call->arguments[position % ARGUMENT_SLOTS];
}

static __always_inline int folder_argument(const struct call *call, __u64 position)
{
    return position ? (int)argument(call, position) : AT_FDCWD;
}

/* 0 if it cannot be read. */
static __always_inline __u64 user_word(__u64 address)
{
    __u64 word = 0;

    bpf_probe_read_user(&word, sizeof word, (void *)address);
    return word;
}

static __always_inline void begin_call(struct call *call, enum wire_kind kind, __u32 value)
{
    begin_draft(&call->draft, kind, bpf_get_current_task_btf());
    call->draft.record.value = value;
    call->draft.record.error = call->result < 0 ? -call->result : 0;
}

static __always_inline void add_numbers(struct draft *draft, struct wire_numbers numbers)
{
    bpf_probe_read_kernel(draft_end(draft), sizeof numbers, &numbers);
    end_field(draft, FIELD_EXTRA, sizeof numbers);
}

static __always_inline void add_user_bytes(struct draft *draft, enum wire_field field,
                                           __u64 address, __u64 size, const __u64 most)
{
    barrier_var(size);
    if (size > most)
        size = most;
    long failure = bpf_probe_read_user(draft_end(draft), size, (void *)address);
    end_field(draft, field, failure ? -1 : (long)size);
}

/* Returns whether there may be another. */
__noinline int add_word(struct draft *draft, __u64 slot)
{
    __u64 word = user_word(slot);

    if (!draft || !word)
        return false;

    long size = copy_user_text(draft, word);
    if (size <= 0 || draft->record.sizes[FIELD_DATA] + size >= WIRE_PATH_MAX) {
        mark_cut(draft, FIELD_DATA);
        return false;
    }
    draft->record.sizes[FIELD_DATA] += size;
    draft->used += size;
    return true;
}

/* The arguments of an exec that failed, which the kernel never gathered in one place. */
__noinline int add_words(struct draft *draft, __u64 list)
{
    if (!draft)
        return 0;
    for (__u64 i = 0; i < FAILED_EXEC_WORDS_MAX; i++) {
        if (!add_word(draft, list + i * sizeof list))
            return 0;
    }
    if (user_word(list + FAILED_EXEC_WORDS_MAX * sizeof list))
        mark_cut(draft, FIELD_DATA);
    return 0;
}

__noinline int add_names(struct call *call)
{
    if (!call)
        return 0;

    const struct wire_syscall *layout = &call->layout;
    if (layout->name || layout->folder)
        add_user_name(&call->draft, FIELD_BASE, folder_argument(call, layout->folder),
                      argument(call, layout->name));
    if (argument(call, layout->to_name))
        add_user_name(&call->draft, FIELD_TO_BASE, folder_argument(call, layout->to_folder),
                      argument(call, layout->to_name));
    return 0;
}

static __always_inline void add_operands(struct call *call)
{
    const struct wire_syscall *layout = &call->layout;
    struct draft *draft = &call->draft;

    add_names(call);
    if (layout->words)
        add_words(draft, argument(call, layout->words));
    else if (argument(call, layout->text))
        end_field(draft, FIELD_DATA, copy_user_text(draft, argument(call, layout->text)));
    if (layout->numbers)
        add_numbers(draft, (struct wire_numbers){{(__s64)argument(call, layout->numbers),
                                                  (__s64)argument(call, layout->numbers + 1),
                                                  (__s64)argument(call, layout->numbers + 2)}});
}
