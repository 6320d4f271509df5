/* The programs that run in the kernel. Each leaves at once for a process that is not watched. */
#include "bpf/kernel/calls.h"
#include "bpf/kernel/follow.h"
#include "bpf/kernel/processes.h"
#include "bpf/kernel/uring.h"

/* The kernel lets only programs under a GPL-compatible licence read its memory. */
char licence[] SEC("license") = "Dual MIT/GPL";

SEC("tp_btf/sched_process_fork")
int on_fork(const __u64 *arguments)
{
    if (current_is_recorded())
        record_fork((struct task_struct *)arguments[0], (struct task_struct *)arguments[1]);
    return 0;
}

/* After on_fork, so that a child's leaving follows its fork. */
SEC("tp_btf/sched_process_fork")
int on_fork_follow(const __u64 *arguments)
{
    follow_fork((struct task_struct *)arguments[0], (struct task_struct *)arguments[1]);
    return 0;
}

SEC("tp_btf/cgroup_attach_task")
int on_cgroup_move(const __u64 *arguments)
{
    follow_move((struct task_struct *)arguments[2], (struct cgroup *)arguments[0],
                (const char *)arguments[1]);
    return 0;
}

SEC("tp_btf/sched_process_free")
int on_task_release(const __u64 *arguments)
{
    follow_release((struct task_struct *)arguments[0]);
    return 0;
}

SEC("iter/task")
int census(const struct bpf_iter__task *visit)
{
    const struct task_struct *task = visit->task;

    if (task)
        count_in(task, visit->meta->seq);
    return 0;
}

SEC("tp_btf/sched_process_exec")
int on_exec(const __u64 *arguments)
{
    if (current_is_recorded())
        record_exec((struct task_struct *)arguments[0], (struct linux_binprm *)arguments[2]);
    return 0;
}

SEC("tp_btf/sched_process_exit")
int on_thread_exit(const __u64 *arguments)
{
    if (current_is_recorded())
        record_exit((struct task_struct *)arguments[0]);
    return 0;
}

/* Runs for every system call on the machine, so the cheapest test comes first. */
SEC("tp_btf/sys_exit")
int on_syscall_return(const __u64 *arguments)
{
    const struct pt_regs *regs = (struct pt_regs *)arguments[0];
    __u64 number = syscall_number(regs);

    barrier_var(number);
    if (in_32_bit_call(bpf_get_current_task_btf(), number)) {
        if (current_is_recorded())
            record_unseen(WIRE_UNSEEN_32_BIT);
    } else if (number < WIRE_SYSCALL_END && may_be_event(&syscalls[number], (long)arguments[1]) &&
               current_is_recorded()) {
        if (was_emulated(bpf_get_current_task_btf(), (long)arguments[1]))
            record_unseen(WIRE_UNSEEN_EMULATED);
        else
            record_call(regs, &syscalls[number], (long)arguments[1]);
    }
    return 0;
}

/* These two are loaded only where their tracepoints are as expected: see bpf/uring.c. */
SEC("tp_btf/io_uring_submit_req")
int on_uring_request(const __u64 *arguments)
{
    stop_awaiting(arguments[0]);
    if (current_is_recorded())
        record_request((struct io_kiocb *)arguments[0]);
    return 0;
}

/* Any task may complete a request, but only those of watched ones are awaited. */
SEC("tp_btf/io_uring_complete")
int on_uring_completion(const __u64 *arguments)
{
    post_result(arguments[1], (struct io_uring_cqe *)arguments[2]);
    return 0;
}
