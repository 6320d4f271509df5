/* Records of system calls, made as they return. bpf/syscalls.c says how to read each one. */
#pragma once

#include "bpf/kernel/notes.h"
#include "bpf/kernel/targets.h"
#include "bpf/kernel/traffic.h"
#include "bpf/kernel/unseen.h"

enum {
    EAGAIN = 11,
    CLONE_NAMESPACES = 0x7e020000, /* every CLONE_NEW flag that clone takes */
    CLONE_NEWTIME = 0x80,
    OPEN_TREE_CLONE = 0x1, /* without it, open_tree is a look-up */
};

/* Set before loading. */
const volatile struct wire_syscall syscalls[WIRE_SYSCALL_END];

struct {
    __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
    __uint(max_entries, 1);
    __type(key, __u32);
    __type(value, struct call);
} calls SEC(".maps");

typedef const volatile struct wire_syscall *layout_t;

/* What can be told without a helper, since every system call on the machine comes this way. */
static __always_inline bool may_be_event(layout_t layout, long result)
{
    switch (layout->kind) {
    case WIRE_NOTHING:
        return false;
    case WIRE_RECEIVE:
        return unanswered_queries > 0 && result > 0;
    case WIRE_SEND:
    case WIRE_ACCEPT:
        return result != -EAGAIN;
    case WIRE_EXEC:
        return result < 0;
    case WIRE_CLONE:
        return result != 0; /* the child returns too */
    default:
        return true;
    }
}

static __always_inline __u32 flags_of(const struct call *call, layout_t layout)
{
    __u32 flags = argument(call, layout->flags);

    if (layout->flags_pointer)
        bpf_probe_read_user(&flags, sizeof flags, (void *)argument(call, layout->flags_pointer));
    return flags | layout->implied_flags;
}

static __always_inline bool is_event(const struct call *call, layout_t layout, __u32 flags)
{
    switch (layout->kind) {
    case WIRE_OPEN:
        return !(flags & O_PATH); /* a look-up, like stat: it gives no access to the contents */
    case WIRE_CLONE:
    case WIRE_UNSHARE:
        return flags & (CLONE_NAMESPACES | CLONE_NEWTIME);
    case WIRE_SIGNAL:
        return flags != 0 && !targets_itself(call); /* signal 0 only asks whether it is there */
    case WIRE_PTRACE:
        return begins_tracing(call) && !targets_itself(call);
    case WIRE_MOUNT:
        return !layout->request || argument(call, layout->request) & OPEN_TREE_CLONE;
    case WIRE_BPF:
        return (int)argument(call, layout->request) == BPF_PROG_LOAD;
    default:
        return true;
    }
}

static __always_inline void add_opened_file(struct draft *draft, int descriptor)
{
    const struct file *file = file_of(descriptor);

    add_file(draft, FIELD_RESOLVED, file);
    draft->record.is_folder = file_type(file) == S_IFDIR;
}

/* Returns whether it is worth sending. */
__noinline int draft_call(struct call *call, __u32 flags, const struct draft *note)
{
    if (!call)
        return false;
    begin_call(call, call->layout.kind, flags);
    if (call->layout.socket)
        return add_socket_operands(call);
    if (call->layout.process || call->layout.pidfd) {
        add_numbers(&call->draft, (struct wire_numbers){{target_of(call)}});
        return true;
    }
    if (note)
        add_note(&call->draft, note);
    else if (call->layout.kind == WIRE_OPEN && call->result >= 0)
        add_opened_file(&call->draft, (int)call->result);
    add_operands(call);
    return true;
}

static __always_inline void record_call(const struct pt_regs *regs, layout_t layout, long result)
{
    __u32 only = 0;
    struct call *call = bpf_map_lookup_elem(&calls, &only);

    if (!call)
        return;
    read_arguments(regs, call->arguments + 1);
    call->layout = *(const struct wire_syscall *)layout;
    call->result = result;

    if (layout->kind == WIRE_SEND || layout->kind == WIRE_RECEIVE) {
        const struct sock *socket = socket_of(file_of((int)argument(call, layout->socket)));

        if (socket)
            record_traffic(call, (__u64)socket);
        return;
    }
    if (layout->kind == WIRE_UNSEEN) {
        if (result >= 0)
            record_unseen(layout->implied_flags);
        return;
    }

    const struct draft *note = take_note();
    __u32 flags = flags_of(call, layout);
    if (!is_event(call, layout, flags))
        return;
    call->fold.can_begin = false;
    if (layout->kind == WIRE_OPEN && (!note || note->record.hooked == HOOK_SAW) &&
        fold_open(&call->fold, folder_argument(call, layout->folder), argument(call, layout->name),
                  flags, result))
        return;
    if (ring_is_flooded()) {
        count_loss();
        return;
    }
    if (draft_call(call, flags, note))
        send_folding(&call->draft, &call->fold);
}
