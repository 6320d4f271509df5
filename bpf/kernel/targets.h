/* The process that a signal or a debugger is aimed at. */
#pragma once

#include "bpf/kernel/operands.h"

enum {
    PTRACE_TRACEME = 0,
    PTRACE_ATTACH = 16,
    PTRACE_SEIZE = 0x4206,
};

/* Runtimes signal their own threads all the time. */
static __always_inline bool targets_itself(const struct call *call)
{
    const struct task_struct *task = bpf_get_current_task_btf();
    int target = (int)argument(call, call->layout.process);

    return target == own_number(task) || target == own_number(task->group_leader);
}

/* A debugger's other requests follow from one of these. A call that takes none reads as 0. */
static __always_inline bool begins_tracing(const struct call *call)
{
    __u64 request = argument(call, call->layout.request);

    return request == PTRACE_TRACEME || request == PTRACE_ATTACH || request == PTRACE_SEIZE;
}

/* The pid as the caller gave it or, for a pidfd, as the recorder knows it; 0 if that fails. */
static __always_inline int target_of(const struct call *call)
{
    if (!call->layout.pidfd)
        return (int)argument(call, call->layout.process);

    /* Linux 6.9 moved a pidfd's `struct pid` from the file to the inode. */
    const struct file *file = file_of((int)argument(call, call->layout.pidfd));
    const void *pid = BPF_CORE_READ(file, f_inode, i_private);

    return visible_pid((__u64)(pid ? pid : BPF_CORE_READ(file, private_data)));
}
