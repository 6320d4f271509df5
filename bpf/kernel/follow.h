/* Keeps the table of watched processes true as they fork, change cgroup and end. */
#pragma once

#include "bpf/kernel/member.h"
#include "bpf/kernel/ring.h"

enum {
    CGROUP_NAME_MAX = 192,
    OWN_GENERATIONS = 3, /* the screen, the recorder and the helper */
};

struct kernfs_node {
    __u64 id;
} RELOCATED;

struct cgroup_subsys_state {
    struct cgroup *cgroup;
    struct cgroup_subsys_state *parent;
} RELOCATED;

struct cgroup_root {
    int hierarchy_id; /* 0 for cgroup v2 */
} RELOCATED;

struct cgroup {
    struct cgroup_subsys_state self;
    struct kernfs_node *kn;
    struct cgroup_root *root;
} RELOCATED;

struct css_set {
    struct cgroup *dfl_cgrp;
} RELOCATED;

/* libbpf ignores the suffix. */
struct task_struct___follow {
    int pid;
    struct css_set *cgroups;
} RELOCATED;

struct bpf_iter_meta {
    struct seq_file *seq;
} RELOCATED;

struct bpf_iter__task {
    struct bpf_iter_meta *meta;
    struct task_struct *task;
} RELOCATED;

/* Set before a census, as the recorder numbers processes. 0 for none. */
__u32 root_pid;
__u32 own_pid;
__u32 pulse_pid;

static __always_inline const struct cgroup *cgroup_of(const struct task_struct *task)
{
    return BPF_CORE_READ((const struct task_struct___follow *)task, cgroups, dfl_cgrp);
}

static __always_inline bool leads_its_threads(const struct task_struct *task)
{
    return BPF_CORE_READ((const struct task_struct___follow *)task, pid) == task->tgid;
}

static __always_inline bool lies_in_watched_cgroup(const struct cgroup *cgroup)
{
    for (int level = 0; watched_cgroup && cgroup && level < CGROUP_DEPTH_MAX; level++) {
        if (BPF_CORE_READ(cgroup, kn, id) == watched_cgroup)
            return true;
        cgroup = BPF_CORE_READ(cgroup, self.parent, cgroup);
    }
    return false;
}

static __always_inline const struct standing *standing_of(const struct task_struct *task)
{
    __u32 tgid = task->tgid;

    return bpf_map_lookup_elem(&standings, &tgid);
}

/* A process that does not fit in the table counts as a loss. */
static __always_inline void set_standing(const struct task_struct *task, enum origin origin)
{
    struct standing standing = {.start_ns = task->group_leader->start_boottime, .origin = origin};
    __u32 tgid = task->tgid;

    if ((int)bpf_map_update_elem(&standings, &tgid, &standing, BPF_ANY) != 0)
        count_loss();
}

static __always_inline void forget(const struct task_struct *task)
{
    __u32 tgid = task->tgid;

    bpf_map_delete_elem(&standings, &tgid);
}

/* `destination` is a kernel string, or NULL where the kernel gives none. */
static __always_inline void record_leaving(const struct task_struct *task, const char *destination)
{
    struct {
        struct wire_record record;
        char name[CGROUP_NAME_MAX];
    } leaving;
    long size = bpf_probe_read_kernel_str(leaving.name, sizeof leaving.name, destination);

    if (size < 0 || size > CGROUP_NAME_MAX)
        size = 0;
    begin_record(&leaving.record, WIRE_LEAVE, task);
    leaving.record.sizes[FIELD_DATA] = size;
    if (size == CGROUP_NAME_MAX)
        leaving.record.cut = 1 << FIELD_DATA;
    send_record(&leaving.record, sizeof leaving.record + size);
}

/* clone3 can start a child in any cgroup, so a fork may be a way in or a way out. */
static __always_inline void follow_fork(const struct task_struct *parent,
                                        const struct task_struct *child)
{
    if (child->tgid == parent->tgid)
        return;

    const struct standing *elder = standing_of(parent);
    const struct cgroup *cgroup = cgroup_of(child);
    bool inside = lies_in_watched_cgroup(cgroup);

    if (elder && elder->origin == ORIGIN_RECORDER) {
        set_standing(child, ORIGIN_RECORDER);
    } else if (is_pulse(elder)) {
        set_standing(child, ORIGIN_PULSE);
    } else if (inside || current_is_watched()) {
        set_standing(child, ORIGIN_SEEN);
        if (!inside && cgroup != cgroup_of(parent))
            record_leaving(child, NULL);
    } else if (standing_of(child)) {
        forget(child); /* the last holder of its pid is not yet freed */
    }
}

static __always_inline void follow_move(const struct task_struct *task,
                                        const struct cgroup *destination, const char *name)
{
    if (BPF_CORE_READ(destination, root, hierarchy_id) != 0)
        return;

    const struct standing *standing = standing_of(task);

    if (lies_in_watched_cgroup(destination)) {
        if (!standing)
            set_standing(task, ORIGIN_SEEN);
    } else if (standing && standing->origin != ORIGIN_RECORDER) {
        record_leaving(task, name);
    }
}

/* Later than its exit, since a process still closes its files after that. */
static __always_inline void follow_release(const struct task_struct *task)
{
    const struct standing *standing = standing_of(task);

    if (standing && leads_its_threads(task) && standing->start_ns == task->start_boottime)
        forget(task);
}

static __always_inline bool is_the_recorder_s(const struct task_struct *task)
{
    for (int i = 0; own_pid && i < OWN_GENERATIONS; i++, task = task->real_parent) {
        if (identify(task).pid == own_pid)
            return true;
    }
    return false;
}

static __always_inline bool belongs(const struct task_struct *task)
{
    const struct standing *elder = standing_of(task->real_parent);

    return (elder && elder->origin != ORIGIN_RECORDER) ||
           (root_pid && identify(task).pid == root_pid) || lies_in_watched_cgroup(cgroup_of(task));
}

/* Starts to watch a running process if it belongs, and lists it if it is watched. */
static __always_inline void count_in(const struct task_struct *task, struct seq_file *list)
{
    if (!leads_its_threads(task) || task->signal->live.counter == 0)
        return;
    if (!census_taken && identify(task).pid == pulse_pid)
        set_standing(task, ORIGIN_PULSE);
    if (is_pulse(standing_of(task)))
        return;
    if (is_the_recorder_s(task))
        set_standing(task, ORIGIN_RECORDER);
    else if (!standing_of(task) && belongs(task))
        set_standing(task, ORIGIN_FOUND);

    const struct standing *standing = standing_of(task);

    if (!standing || standing->origin == ORIGIN_RECORDER)
        return;

    struct wire_member member = {
        .process = identify(task),
        .parent = identify(task->real_parent),
        .was_found = standing->origin == ORIGIN_FOUND,
    };

    bpf_seq_write(list, &member, sizeof member);
}
