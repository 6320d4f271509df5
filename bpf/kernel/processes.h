/* Records of processes: fork, exec and exit. */
#pragma once

#include "bpf/kernel/notes.h"
#include "bpf/kernel/sockets.h"

enum {
    SIGNAL_GROUP_EXIT = 0x4,
    RECENT_EXITS = 4096,
    STANDARD_STREAMS = 3,
};

/* The arguments run on from the draft's own fields. */
struct exec_draft {
    struct draft draft;
    char more_fields[WIRE_ARGUMENTS_MAX];
};

/* Indexed by CPU, and sized by the loader: a per-CPU map cannot hold values this large. */
struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __type(key, __u32);
    __type(value, struct exec_draft);
} exec_drafts SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_LRU_HASH);
    __uint(max_entries, RECENT_EXITS);
    __type(key, struct wire_process);
    __type(value, bool);
} recent_exits SEC(".maps");

static __always_inline void record_fork(const struct task_struct *parent,
                                        const struct task_struct *child)
{
    struct wire_record record;

    if (child->tgid == parent->tgid)
        return;
    begin_record(&record, WIRE_FORK, child);
    record.parent = identify(parent); /* under CLONE_PARENT, real_parent is not its maker */
    send_record(&record, sizeof record);
}

/* The environment starts at arg_end, and is never read. */
static __always_inline void send_with_arguments(struct draft *draft, const struct mm_struct *mm)
{
    __u64 before = draft_used(draft);
    __u64 size = mm->arg_end - mm->arg_start;

    if (size > WIRE_ARGUMENTS_MAX) {
        size = WIRE_ARGUMENTS_MAX;
        mark_cut(draft, FIELD_DATA);
    }
    if (bpf_probe_read_user(draft->fields + before, size, (void *)mm->arg_start)) {
        size = 0;
        mark_cut(draft, FIELD_DATA);
    }
    draft->record.sizes[FIELD_DATA] = size;
    send_record(&draft->record, sizeof draft->record + before + size);
}

/* Terminals and /dev/null are left out: nearly every program has them, and they lead nowhere. */
__noinline int record_stream(struct draft *draft, int descriptor)
{
    const struct file *file = file_of(descriptor);
    unsigned type = file_type(file);

    if (!draft || !file || type == S_IFCHR)
        return 0;
    if (ring_is_flooded()) {
        count_loss();
        return 0;
    }
    begin_draft(draft, WIRE_STREAM, bpf_get_current_task_btf());
    draft->record.value = descriptor;
    if (type == S_IFSOCK)
        add_socket_end(draft, (__u64)socket_of(file), END_PEER);
    else
        add_file(draft, FIELD_RESOLVED, file);
    add_numbers(draft, (struct wire_numbers){{type, BPF_CORE_READ(file, f_inode, i_ino)}});
    send_draft(draft);
    return 0;
}

static __always_inline void record_exec(const struct task_struct *task,
                                        const struct linux_binprm *program)
{
    __u32 cpu = bpf_get_smp_processor_id();
    struct draft *draft = bpf_map_lookup_elem(&exec_drafts, &cpu);

    if (!draft) {
        count_loss();
        return;
    }
    begin_draft(draft, WIRE_EXEC, task);

    /* The kernel names the program here too, so only a verdict is wanted. */
    const struct draft *note = take_note();
    if (note && note->record.hooked != HOOK_SAW)
        draft->record.hooked = note->record.hooked;

    const struct file *file = BPF_CORE_READ(task, mm, exe_file);
    if (BPF_CORE_READ(program, interp) != BPF_CORE_READ(program, filename))
        draft->record.value |= PROGRAM_SCRIPT;
    if (BPF_CORE_READ(file, f_inode, i_nlink) == 0)
        draft->record.value |= PROGRAM_DELETED;
    add_file(draft, FIELD_RESOLVED, file);
    add_kernel_name(draft, FIELD_BASE, AT_FDCWD, program->filename);
    send_with_arguments(draft, task->mm);
    for (int descriptor = 0; descriptor < STANDARD_STREAMS; descriptor++)
        record_stream(draft, descriptor);
}

/* Threads that end together can each find that none is left. Only the first is told so. */
static __always_inline bool first_to_report(struct wire_process process)
{
    const int already_there = -17; /* EEXIST */
    bool seen = true;

    /* Older kernels, 6.1 among them, set only the lower half of the result. */
    return (int)bpf_map_update_elem(&recent_exits, &process, &seen, BPF_NOEXIST) != already_there;
}

static __always_inline void record_exit(const struct task_struct *task)
{
    const struct signal_struct *group = task->signal;
    struct wire_record record;

    if (group->live.counter != 0)
        return;
    begin_record(&record, WIRE_EXIT, task);
    if (!first_to_report(record.process))
        return;
    if (group->flags & SIGNAL_GROUP_EXIT)
        record.value = group->group_exit_code;
    else
        record.value = task->group_leader->exit_code;
    send_record(&record, sizeof record);
}
