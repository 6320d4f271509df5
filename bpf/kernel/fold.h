/*
 * Folding repeated opens. The first is sent at once, with the number of a tally. Until the helper
 * takes that record from the ring, and the tally with it, a repeat only adds to the tally. So
 * records stay in order, and no fold waits for a flush that a quiet process would never bring.
 */
#pragma once

#include "bpf/kernel/paths.h"

enum {
    FOLD_PERIOD_BITS = 26, /* a fold stays within one period of 67 ms */
    FOLD_NAME_WORDS = 24,  /* opens by longer names are not folded */
};

/* All that an open's record depends on, as far as that can be had without walking a path. */
struct open_facts {
    __u64 era, period;
    __u64 process, flags, error;
    __u64 mount, dentry, inode; /* of the file; if it failed, of the folder it was sought in */
    __u64 start;                /* the dentry from which a relative name starts */
    __u64 name_size;
};

enum {
    FACT_WORDS = sizeof(struct open_facts) / sizeof(__u64),
    KEY_WORDS = FACT_WORDS + FOLD_NAME_WORDS,
};

union fold_key {
    struct {
        struct open_facts facts;
        char name[FOLD_NAME_WORDS * sizeof(__u64)];
    };
    __u64 words[KEY_WORDS];
};

/* Each CPU has slots of its own, so only the helper ever contends for a tally. */
struct {
    __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
    __uint(max_entries, WIRE_FOLDS_PER_CPU);
    __type(key, __u32);
    __type(value, union fold_key);
} fold_keys SEC(".maps");

/* By CPU and slot, and sized by the loader. wire.h describes a tally. */
struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(map_flags, BPF_F_MMAPABLE);
    __type(key, __u32);
    __type(value, __u64);
} fold_tallies SEC(".maps");

/* Set before loading. False where the kernel cannot compile compare-and-swap. */
const volatile bool folding;

/* The open that is being recorded. */
struct fold {
    union fold_key key;
    __u64 now_ns;
    __u32 slot;
    bool can_begin;
};

static __always_inline __u32 tally_number(const struct fold *fold)
{
    return WIRE_RESULT_SLOTS + bpf_get_smp_processor_id() * WIRE_FOLDS_PER_CPU + fold->slot;
}

static __always_inline __u64 *tally_of(const struct fold *fold)
{
    __u32 number = tally_number(fold);

    return bpf_map_lookup_elem(&fold_tallies, &number);
}

static __always_inline void locate_open(struct open_facts *facts, int folder, long result)
{
    const struct task_struct *task = bpf_get_current_task_btf();
    const struct file *file = result >= 0 ? file_of((int)result) : NULL;
    struct place start = {(__u64)task->fs->pwd.mnt, (__u64)task->fs->pwd.dentry};

    if (folder != AT_FDCWD)
        start = place_of(&file_of(folder)->f_path);

    struct place at = file ? place_of(&file->f_path) : start;
    facts->start = start.dentry;
    facts->mount = at.mount;
    facts->dentry = at.dentry;
    facts->inode = file ? (__u64)BPF_CORE_READ(file, f_inode) : 0;
}

/* These two are global so that they are verified once. Words past the name's end are zero. */
__noinline int slot_for(const union fold_key *key)
{
    const __u64 golden_ratio = 0x9e3779b97f4a7c15;
    __u64 hash = 0;

    for (int i = 0; key && i < KEY_WORDS && (i < FACT_WORDS || key->words[i]); i++)
        hash = (hash + (hash >> 29) + key->words[i]) * golden_ratio;
    return (int)((hash >> 32) % WIRE_FOLDS_PER_CPU);
}

/* Compared whole, since a process could choose names whose hashes collide. */
__noinline int same_key(const union fold_key *a, const union fold_key *b)
{
    __u64 difference = 0;

    if (!a || !b)
        return false;
    for (int i = 0; i < KEY_WORDS; i++)
        difference |= a->words[i] ^ b->words[i];
    return difference == 0;
}

/* False if the open cannot be folded. */
static __always_inline bool describe_open(struct fold *fold, int folder, __u64 name, __u32 flags,
                                          long result)
{
    struct open_facts *facts = &fold->key.facts;

    __builtin_memset(fold->key.name, 0, sizeof fold->key.name);
    facts->name_size = bpf_probe_read_user_str(fold->key.name, sizeof fold->key.name, (void *)name);
    if (facts->name_size >= sizeof fold->key.name)
        return false;

    /* Whither /proc/self/fd/N/NAME leads is known only from a file that did open. */
    if (result < 0 && find_descriptor_in(folder, name, false))
        return false;
    fold->now_ns = bpf_ktime_get_boot_ns();
    facts->era = fold_era;
    facts->period = fold->now_ns >> FOLD_PERIOD_BITS;
    facts->process = bpf_get_current_pid_tgid() >> 32;
    facts->flags = flags;
    facts->error = result < 0 ? -result : 0;
    locate_open(facts, folder, result);
    return true;
}

/* Counts an open into a fold, if there is one for it. If not, it needs a record. */
static __always_inline bool fold_open(struct fold *fold, int folder, __u64 name, __u32 flags,
                                      long result)
{
    if (!folding || !describe_open(fold, folder, name, flags, result))
        return false;
    fold->slot = slot_for(&fold->key);

    __u64 *tally = tally_of(fold);
    if (!tally)
        return false;

    __u64 before = *(volatile __u64 *)tally;
    fold->can_begin = before == 0;
    if (before == 0 || !same_key(&fold->key, bpf_map_lookup_elem(&fold_keys, &fold->slot)))
        return false;

    __u64 after = ((before >> WIRE_TALLY_SHIFT) + 1) << WIRE_TALLY_SHIFT | (__u32)fold->now_ns;
    fold->can_begin = __sync_val_compare_and_swap(tally, before, after) != before;
    return !fold->can_begin;
}

/* Sends a draft, which begins a fold if fold_open found a slot free for it. */
static __always_inline void send_folding(struct draft *draft, struct fold *fold)
{
    union fold_key *key = fold->can_begin ? bpf_map_lookup_elem(&fold_keys, &fold->slot) : NULL;
    __u64 *tally = key ? tally_of(fold) : NULL;

    if (key && tally) {
        *key = fold->key;
        *tally = 1ULL << WIRE_TALLY_SHIFT;
        draft->record.tally = tally_number(fold) + 1;
    }
    if (!send_draft(draft) && tally)
        *tally = 0;
}
