/* Which processes are watched, and what the recorder calls them. */
#pragma once

#include "bpf/kernel/types.h"
#include "bpf/kernel/wire.h"

enum {
    CGROUP_DEPTH_MAX = 64,
    PID_NAMESPACE_DEPTH_MAX = 33,
    WATCHED_PROCESSES_MAX = 32768,
};

enum origin {
    ORIGIN_SEEN,     /* it was forked, or moved in, during the recording */
    ORIGIN_FOUND,    /* it was running already */
    ORIGIN_RECORDER, /* one of ours, which is never watched */
    ORIGIN_PULSE,    /* one of ours, which is recorded only as a heartbeat */
};

struct standing {
    __u64 start_ns;
    __u64 origin;
};

/* By the kernel's own tgid. bpf/kernel/follow.h keeps it. */
struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(max_entries, WATCHED_PROCESSES_MAX);
    __type(key, __u32);
    __type(value, struct standing);
} standings SEC(".maps");

/* Set before loading. */
const volatile __u64 watched_cgroup;
const volatile __u32 recorder_pid_namespace;

/* Until then, the cgroup may hold a process of ours that is not yet known as such. */
bool census_taken;

/* Tries each ancestor, since a recorder in a cgroup namespace cannot know its own depth. */
static __always_inline bool current_is_in_cgroup(void)
{
    for (int level = 1; level < CGROUP_DEPTH_MAX; level++) {
        __u64 ancestor = bpf_get_current_ancestor_cgroup_id(level);

        if (ancestor == watched_cgroup)
            return true;
        if (ancestor == 0)
            break;
    }
    return false;
}

static __always_inline const struct standing *current_standing(void)
{
    __u32 tgid = bpf_get_current_pid_tgid() >> 32;

    return bpf_map_lookup_elem(&standings, &tgid);
}

static __always_inline bool is_pulse(const struct standing *standing)
{
    return standing && standing->origin == ORIGIN_PULSE;
}

/* The cgroup still answers for a process that the table missed. */
static __always_inline bool current_is_recorded(void)
{
    const struct standing *standing = current_standing();

    if (standing)
        return standing->origin != ORIGIN_RECORDER;
    return watched_cgroup && census_taken && current_is_in_cgroup();
}

static __always_inline bool current_is_watched(void)
{
    return current_is_recorded() && !is_pulse(current_standing());
}

/* The number that the recorder's pid namespace gives to a `struct pid`, or 0. Verified once. */
__noinline int visible_pid(__u64 address)
{
    const struct pid *pid = (const struct pid *)address;
    __u64 first = address + bpf_core_field_offset(pid->numbers);
    __u64 deepest = BPF_CORE_READ(pid, level);

    for (__u64 level = 0; level < PID_NAMESPACE_DEPTH_MAX && level <= deepest; level++) {
        const struct upid *number = (void *)(first + level * bpf_core_type_size(struct upid));

        if (BPF_CORE_READ(number, ns, ns.inum) == recorder_pid_namespace)
            return BPF_CORE_READ(number, nr);
    }
    return 0;
}

static __always_inline struct wire_process identify(const struct task_struct *task)
{
    const struct task_struct *leader = task->group_leader;
    const struct upid *outermost = &leader->thread_pid->numbers[0];
    /* The usual case, which plain loads can answer. */
    bool is_ours = outermost->ns->ns.inum == recorder_pid_namespace;

    return (struct wire_process){
        .pid = is_ours ? outermost->nr : visible_pid((__u64)BPF_CORE_READ(leader, thread_pid)),
        .start_ns = leader->start_boottime,
    };
}

/* The number that a task has in its own pid namespace. */
static __always_inline int own_number(const struct task_struct *task)
{
    const struct pid *pid = BPF_CORE_READ(task, thread_pid);
    __u64 level = BPF_CORE_READ(pid, level);
    const struct upid *number = (const void *)pid + bpf_core_field_offset(pid->numbers) +
                                level * bpf_core_type_size(struct upid);

    return BPF_CORE_READ(number, nr);
}
