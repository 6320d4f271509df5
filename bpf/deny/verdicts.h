/*
 * What is denied at a place in the file tree. Marks are on inodes, so a file is the same file under
 * every name, and in every mount that shows it.
 */
#pragma once

#include "bpf/deny/marks.h"
#include "bpf/kernel/paths.h"

enum {
    FOLDERS_DEEP_MAX = 512,
};

struct inode_key {
    __u64 number;
    __u32 device;
    __u32 generation; /* numbers are reused */
};

struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(map_flags, BPF_F_NO_PREALLOC);
    __uint(max_entries, MARKS_MAX);
    __type(key, struct inode_key);
    __type(value, struct mark);
} marks SEC(".maps");

/* Set before loading: the accesses that some rule denies. */
const volatile __u32 policed;

struct ascent {
    struct place at;
    __u32 decided, denied;
};

static __always_inline const struct inode *inode_of(__u64 dentry)
{
    return BPF_CORE_READ((const struct dentry *)dentry, d_inode);
}

static __always_inline struct inode_key key_of(const struct inode *inode)
{
    return (struct inode_key){BPF_CORE_READ(inode, i_ino), BPF_CORE_READ(inode, i_sb, s_dev),
                              BPF_CORE_READ(inode, i_generation)};
}

/* NULL if it has none, or does not exist yet. */
static __always_inline const struct mark *mark_of(__u64 dentry)
{
    struct inode_key key = key_of(inode_of(dentry));

    return bpf_map_lookup_elem(&marks, &key);
}

/*
 * Returns whether to go on. It climbs to the root of the file system before it leaves the mount,
 * so that mounting a part of a denied folder elsewhere does not free that part.
 */
__noinline int ascend(struct ascent *ascent)
{
    if (!ascent)
        return false;

    const struct mark *mark = mark_of(ascent->at.dentry);
    const struct mount *mount = (const struct mount *)ascent->at.mount;
    const struct dentry *dentry = (const struct dentry *)ascent->at.dentry;
    __u64 parent = (__u64)BPF_CORE_READ(dentry, d_parent);

    if (mark) {
        ascent->denied |= mark->denies & ~ascent->decided;
        ascent->decided |= mark->denies | mark->allows;
    }
    if (parent != ascent->at.dentry) {
        ascent->at.dentry = parent;
        return true;
    }
    ascent->at.dentry = (__u64)BPF_CORE_READ(mount, mnt_mountpoint);
    ascent->at.mount = (__u64)BPF_CORE_READ(mount, mnt_parent);
    return ascent->at.mount != (__u64)mount;
}

/* A place too deep to judge is denied. */
__noinline int denied_at(__u64 mount, __u64 dentry)
{
    struct ascent ascent = {.at = {mount, dentry}};

    for (int step = 0; step < FOLDERS_DEEP_MAX; step++) {
        if (!policed || !ascend(&ascent))
            return (int)ascent.denied;
    }
    return (int)(ascent.denied | (policed & ~ascent.decided));
}

static __always_inline bool is_fixed(__u64 dentry)
{
    const struct mark *mark = mark_of(dentry);

    return mark && mark->is_fixed;
}
