/* Where each architecture keeps a system call's number and arguments when the call returns. */
#pragma once

#include "bpf/kernel/types.h"

enum {
    ARGUMENT_COUNT = 6
};

#if defined(__TARGET_ARCH_x86)

struct pt_regs {
    unsigned long orig_ax, di, si, dx, r10, r8, r9;
} RELOCATED;

static __always_inline __u64 syscall_number(const struct pt_regs *regs)
{
    return (__u32)regs->orig_ax;
}

static __always_inline void read_arguments(const struct pt_regs *regs, __u64 *values)
{
    values[0] = regs->di;
    values[1] = regs->si;
    values[2] = regs->dx;
    values[3] = regs->r10;
    values[4] = regs->r8;
    values[5] = regs->r9;
}

static __always_inline bool in_32_bit_call(const struct task_struct *task, __u64 number)
{
    const __u32 ts_compat = 0x2;
    const __u32 first_x32_call = 0x40000000;

    return task->thread_info.status & ts_compat || number / first_x32_call == 1;
}

#elif defined(__TARGET_ARCH_arm64)

struct pt_regs {
    __u64 regs[31];
    __u64 orig_x0;
    __s32 syscallno;
} RELOCATED;

static __always_inline __u64 syscall_number(const struct pt_regs *regs)
{
    return (__u32)regs->syscallno;
}

static __always_inline void read_arguments(const struct pt_regs *regs, __u64 *values)
{
    values[0] = regs->orig_x0; /* the register itself now holds the result */
    values[1] = regs->regs[1];
    values[2] = regs->regs[2];
    values[3] = regs->regs[3];
    values[4] = regs->regs[4];
    values[5] = regs->regs[5];
}

static __always_inline bool in_32_bit_call(const struct task_struct *task, __u64 number)
{
    const unsigned long tif_32bit = 1UL << 22;

    (void)number;
    return task->thread_info.flags & tif_32bit;
}

#else
#error "capture knows only x86-64 and arm64"
#endif

/* Under PTRACE_SYSEMU the kernel skips the call, and yet reports the tracer's answer as its own. */
static __always_inline bool in_emulated_call(const struct task_struct *task)
{
    const unsigned long work_syscall_emu = 1UL << 3;
    const unsigned long arm64_tif_syscall_emu = 1UL << 12;

    if (bpf_core_field_exists(task->thread_info.syscall_work))
        return task->thread_info.syscall_work & work_syscall_emu;
    return task->thread_info.flags & arm64_tif_syscall_emu;
}
