/* Records which say that a process acted in a way that is not decoded. */
#pragma once

#include "bpf/kernel/arch.h"
#include "bpf/kernel/ring.h"

enum {
    UNSEEN_INTERVAL_NS = 100 * 1000 * 1000,
    UNSEEN_PROCESSES = 1024,
};

struct unseen_key {
    __u64 start_ns;
    __u32 process;
    __u32 cause;
};

struct {
    __uint(type, BPF_MAP_TYPE_LRU_HASH);
    __uint(max_entries, UNSEEN_PROCESSES);
    __type(key, struct unseen_key);
    __type(value, __u64);
} unseen_times SEC(".maps");

/* A call that its tracer leaves unanswered can end with ENOSYS after the task's mark has gone. */
static __always_inline bool was_emulated(const struct task_struct *task, long result)
{
    const long no_such_call = -38; /* ENOSYS */

    if (result != no_such_call)
        return in_emulated_call(task);

    struct unseen_key key = {task->group_leader->start_boottime, task->tgid, WIRE_UNSEEN_EMULATED};

    return in_emulated_call(task) || bpf_map_lookup_elem(&unseen_times, &key);
}

/* Sends one record an interval for each process and cause, which is an enum wire_unseen. */
__noinline int record_unseen(__u32 cause)
{
    const struct task_struct *task = bpf_get_current_task_btf();
    struct unseen_key key = {task->group_leader->start_boottime, task->tgid, cause};
    const __u64 *last_ns = bpf_map_lookup_elem(&unseen_times, &key);
    __u64 now_ns = bpf_ktime_get_boot_ns();
    struct wire_record record;

    if (last_ns && now_ns - *last_ns < UNSEEN_INTERVAL_NS)
        return 0;
    bpf_map_update_elem(&unseen_times, &key, &now_ns, BPF_ANY);
    begin_record(&record, WIRE_UNSEEN, task);
    record.value = cause;
    send_record(&record, sizeof record);
    return 0;
}
