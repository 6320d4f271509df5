/* The buffer that carries records to user space, and the count of those that did not fit. */
#pragma once

#include "bpf/kernel/scope.h"

enum {
    /* The reader looks on a timer, and is woken early only when this much is waiting. */
    WAKE_LEVEL = WIRE_RING_SIZE / 8,
    /* The rest is kept for process events, without which no other event can be attributed. */
    FLOOD_LEVEL = WIRE_RING_SIZE / 4 * 3,
};

struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
    __uint(max_entries, WIRE_RING_SIZE);
} ring SEC(".maps");

/* A section is a map of its own. Programs that share the ring must share this one too. */
#define WITH_THE_RING SEC(".data.counts")

__u64 lost_records WITH_THE_RING;

/* Grows with every record but an open's, and no fold crosses from one era to the next. */
__u64 fold_era WITH_THE_RING;

/*
 * Counted once they are in the ring, so a number never runs ahead of the records before it, however
 * programs interleave. Every CPU writes it, as they do the ring's lock: it has its own cache line.
 */
struct {
    __u64 count;
} __attribute__((aligned(64))) sent_records WITH_THE_RING;

/* A heartbeat is no event. One that is dropped shows as a gap. */
static __always_inline void count_loss(void)
{
    if (!is_pulse(current_standing()))
        __sync_fetch_and_add(&lost_records, 1);
}

static __always_inline bool ring_is_flooded(void)
{
    return bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA) > FLOOD_LEVEL &&
           !is_pulse(current_standing());
}

static __always_inline void begin_record(struct wire_record *record, enum wire_kind kind,
                                         const struct task_struct *task)
{
    __builtin_memset(record, 0, sizeof *record);
    record->kind = kind;
    record->process = identify(task);
    record->parent = identify(task->real_parent);
}

/* False if it was lost. */
static __always_inline bool send_record(struct wire_record *record, __u64 size)
{
    __u64 waiting = bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA);
    bool wake = waiting <= WAKE_LEVEL && waiting + size + 2UL * BPF_RINGBUF_HDR_SZ > WAKE_LEVEL;

    record->size = size;
    record->lost = lost_records;
    record->number = sent_records.count + 1;
    record->time_ns = bpf_ktime_get_boot_ns();
    if (record->kind != WIRE_OPEN)
        __sync_fetch_and_add(&fold_era, 1);
    if (bpf_ringbuf_output(&ring, record, size, wake ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP)) {
        count_loss();
        return false;
    }
    __sync_fetch_and_add(&sent_records.count, 1);
    return true;
}
