/* Paths as the process sees them. Tracepoints may not call bpf_d_path, so they climb by hand. */
#pragma once

#include "bpf/kernel/draft.h"

enum {
    AT_FDCWD = -100,
    O_PATH = 010000000,
    S_IFMT = 0170000,
    S_IFSOCK = 0140000,
    S_IFDIR = 0040000,
    S_IFCHR = 0020000,
    PROC_SUPER_MAGIC = 0x9fa0,
    NUMBER_DIGITS_MAX = 7,    /* of a descriptor or a pid */
    DESCRIPTOR_NAME_MAX = 32, /* beyond where NAME starts in /proc/thread-self/fd/N/NAME */
    /* The most names that fit in a path, and some mounts to cross. */
    CLIMB_STEPS_MAX = WIRE_PATH_MAX / 2 + 64,
};

enum climb {
    CLIMB_ON,
    CLIMB_DONE,
    CLIMB_UNROOTED,
    CLIMB_CUT,
};

/* One read serves for both members, which every kernel keeps in this order. */
static __always_inline struct place place_of(const struct path *path)
{
    struct place place = {0};

    bpf_probe_read_kernel(&place, sizeof place, path);
    place.mount -= bpf_core_field_offset(((struct mount *)0)->mnt);
    return place;
}

static __always_inline enum climb leave_mount(struct draft *draft, const struct mount *mount)
{
    const struct mount *parent = BPF_CORE_READ(mount, mnt_parent);

    if (parent == mount)
        return CLIMB_DONE;
    draft->at.dentry = (__u64)BPF_CORE_READ(mount, mnt_mountpoint);
    draft->at.mount = (__u64)parent;
    return CLIMB_ON;
}

/* One step towards the root. Global, so that it is verified once and not for each step. */
__noinline int climb_once(struct draft *draft)
{
    if (!draft)
        return CLIMB_CUT;
    if (draft->at.dentry == draft->root.dentry && draft->at.mount == draft->root.mount)
        return CLIMB_DONE;

    const struct dentry *dentry = (const struct dentry *)draft->at.dentry;
    const struct mount *mount = (const struct mount *)draft->at.mount;
    if (draft->known_mount.mount != draft->at.mount)
        draft->known_mount =
            (struct place){draft->at.mount, (__u64)BPF_CORE_READ(mount, mnt.mnt_root)};
    if (draft->at.dentry == draft->known_mount.dentry)
        return leave_mount(draft, mount);

    const unsigned char *name = BPF_CORE_READ(dentry, d_name.name);
    long size = bpf_probe_read_kernel_str(draft_end(draft), WIRE_NAME_MAX, name);
    if (size <= 0 || draft->used + size - draft->walk_start > WIRE_PATH_MAX)
        return CLIMB_CUT;
    draft->used += size;

    const struct dentry *parent = BPF_CORE_READ(dentry, d_parent);
    draft->at.dentry = (__u64)parent;
    return parent == dentry ? CLIMB_UNROOTED : CLIMB_ON;
}

__noinline int climb_to_root(struct draft *draft)
{
    for (int step = 0; step < CLIMB_STEPS_MAX; step++) {
        int outcome = climb_once(draft);

        if (outcome != CLIMB_ON)
            return outcome;
    }
    return CLIMB_CUT;
}

/* Notes the first step, since a relative name mostly starts from the folder that it leads to. */
__noinline int climb_from_file(struct draft *draft)
{
    int outcome = climb_once(draft);

    if (!draft || outcome != CLIMB_ON)
        return outcome;
    draft->above = draft->at;
    draft->above_start = draft->used;
    outcome = climb_to_root(draft);
    if (outcome != CLIMB_DONE)
        draft->above.dentry = 0;
    return outcome;
}

/* Copies what climb_from_file found, where that is the same walk. */
__noinline int climb_from_folder(struct draft *draft)
{
    if (!draft)
        return CLIMB_CUT;

    __u64 start = draft->above_start;
    __u64 size = draft->record.sizes[FIELD_RESOLVED] - start;
    barrier_var(start);
    barrier_var(size);
    if (!draft->above.dentry || draft->at.dentry != draft->above.dentry ||
        draft->at.mount != draft->above.mount || start > WIRE_NAME_MAX || size > WIRE_PATH_MAX ||
        bpf_probe_read_kernel(draft_end(draft), size, draft->fields + start) != 0)
        return climb_to_root(draft);
    draft->used += size;
    return CLIMB_DONE;
}

static __always_inline void add_place(struct draft *draft, enum wire_field field, struct place at)
{
    const struct task_struct *task = bpf_get_current_task_btf();

    draft->root = place_of(&task->fs->root);
    draft->at = at;
    draft->walk_start = draft->used;

    int outcome = field == FIELD_RESOLVED ? climb_from_file(draft) : climb_from_folder(draft);
    if (outcome == CLIMB_CUT)
        mark_cut(draft, field);
    if (outcome == CLIMB_UNROOTED)
        draft->record.unrooted |= 1 << field;
    draft->record.sizes[field] = draft->used - draft->walk_start;
}

static __always_inline void add_walk(struct draft *draft, enum wire_field field,
                                     const struct path *path)
{
    add_place(draft, field, place_of(path));
}

/* NULL if the descriptor is not open. */
static __always_inline const struct file *file_of(int descriptor)
{
    const struct task_struct *task = bpf_get_current_task_btf();
    const struct fdtable *table = task->files->fdt;
    __u64 file = 0;

    if ((unsigned)descriptor < table->max_fds)
        bpf_probe_read_kernel(&file, sizeof file, table->fd + descriptor);
    return (const struct file *)file;
}

/* One of the S_IF constants, or 0 for NULL. */
static __always_inline unsigned file_type(const struct file *file)
{
    return BPF_CORE_READ(file, f_inode, i_mode) & S_IFMT;
}

static __always_inline void add_file(struct draft *draft, enum wire_field field,
                                     const struct file *file)
{
    if (file)
        add_walk(draft, field, &file->f_path);
    else
        mark_cut(draft, field);
}

/* Adds the folder that a descriptor, or AT_FDCWD, stands for. */
static __always_inline void add_folder(struct draft *draft, enum wire_field field, int folder)
{
    if (folder == AT_FDCWD) {
        const struct task_struct *task = bpf_get_current_task_btf();

        add_walk(draft, field, &task->fs->pwd);
    } else {
        add_file(draft, field, file_of(folder));
    }
}

/* Whether a descriptor, or AT_FDCWD, stands for the caller's own /proc/PID/fd. */
__noinline int lists_own_descriptors(int folder)
{
    const struct task_struct *task = bpf_get_current_task_btf();
    const struct file *file = file_of(folder);
    const struct dentry *dentry = folder == AT_FDCWD ? BPF_CORE_READ(task, fs, pwd.dentry)
                                                     : BPF_CORE_READ(file, f_path.dentry);
    const struct inode *inode = BPF_CORE_READ(dentry, d_inode);
    char name[sizeof "fd" + 1] = {0};

    if (BPF_CORE_READ(inode, i_sb, s_magic) != PROC_SUPER_MAGIC)
        return false;
    bpf_probe_read_kernel_str(name, sizeof name, BPF_CORE_READ(dentry, d_name.name));
    if (name[0] != 'f' || name[1] != 'd' || name[2] != '\0')
        return false;

    const struct proc_inode *entry =
        (const void *)inode - bpf_core_field_offset(((struct proc_inode *)0)->vfs_inode);
    const struct pid *owner = BPF_CORE_READ(entry, pid);
    return owner == BPF_CORE_READ(task, group_leader, thread_pid) ||
           owner == BPF_CORE_READ(task, thread_pid);
}

/* The length of `prefix` if the text starts with it, or else 0. */
static __always_inline int match_prefix(const char *text, const char *prefix)
{
    const int length = (int)__builtin_strlen(prefix);

#pragma unroll
    for (int i = 0; i < length; i++) {
        if (text[i] != prefix[i])
            return 0;
    }
    return length;
}

static __always_inline bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

/* The length of "/proc/PID/fd/" if the text starts so, with the caller's own pid, or else 0. */
static __always_inline int match_own_pid(const char *text)
{
    const int first = sizeof "/proc/" - 1;
    int pid = 0;

    if (!match_prefix(text, "/proc/") || !is_digit(text[first]))
        return 0;

    const struct task_struct *task = bpf_get_current_task_btf();
    int own = own_number(task->group_leader);
#pragma unroll
    for (int i = first; i < first + NUMBER_DIGITS_MAX; i++) {
        if (!is_digit(text[i]))
            return 0;
        pid = pid * 10 + text[i] - '0';

        int rest = match_prefix(text + i + 1, "/fd/");
        if (rest)
            return pid == own ? i + 1 + rest : 0;
    }
    return 0;
}

/* How much of a name leads to the folder of the caller's own descriptors, or -1. */
__noinline int skip_to_descriptors(int folder, __u64 name)
{
    char start[DESCRIPTOR_NAME_MAX] = {0};

    bpf_probe_read_user_str(start, sizeof start, (void *)name);
    if (is_digit(start[0]))
        return lists_own_descriptors(folder) ? 0 : -1;
    return match_prefix(start, "/proc/self/fd/")
               ?: match_prefix(start, "/proc/thread-self/fd/")
               ?: match_prefix(start, "/dev/fd/")
               ?: match_own_pid(start)
               ?: -1;
}

/*
 * Claude Code renames and deletes files as /proc/self/fd/N/NAME, which stands for NAME in the
 * folder N. glibc changes modes as /proc/self/fd/N, and virtiofsd as N from inside that folder:
 * those count if `may_be_bare`. Returns N * DESCRIPTOR_NAME_MAX plus the offset of NAME, or 0 for
 * any other name.
 */
__noinline int find_descriptor_in(int folder, __u64 name, int may_be_bare)
{
    char rest[NUMBER_DIGITS_MAX + sizeof "/N"] = {0};
    int skipped = skip_to_descriptors(folder, name);
    int descriptor = 0;

    if (skipped < 0)
        return 0;
    bpf_probe_read_user_str(rest, sizeof rest, (void *)(name + skipped));
    for (int i = 0; i < NUMBER_DIGITS_MAX && is_digit(rest[i]); i++) {
        descriptor = descriptor * 10 + rest[i] - '0';

        int found = descriptor * DESCRIPTOR_NAME_MAX + skipped + i + 1;
        if (rest[i + 1] == '\0' && may_be_bare)
            return file_of(descriptor) ? found : 0;
        if (rest[i + 1] == '/' && rest[i + 2] != '/' && rest[i + 2] != '\0')
            return file_of(descriptor) ? found + 1 : 0;
    }
    return 0;
}

/* Adds a name from the process's memory as the field after `base`, which a relative one fills. */
static __always_inline void add_user_name(struct draft *draft, enum wire_field base, int folder,
                                          __u64 name)
{
    if (!name && folder != AT_FDCWD) { /* the call acts on the descriptor itself */
        add_folder(draft, base, folder);
        *draft_end(draft) = '\0';
        end_field(draft, base + 1, 1);
        return;
    }

    char first;
    if (bpf_probe_read_user(&first, sizeof first, (void *)name) != 0) {
        mark_cut(draft, base + 1);
        return;
    }

    __u32 found = first == '/' || is_digit(first)
                      ? find_descriptor_in(folder, name, draft->record.kind != WIRE_OPEN)
                      : 0;
    if (found) {
        folder = (int)(found / DESCRIPTOR_NAME_MAX);
        name += found % DESCRIPTOR_NAME_MAX;
    }
    if (found || first != '/')
        add_folder(draft, base, folder);
    end_field(draft, base + 1, copy_user_text(draft, name));
}

/* The same, for a name that the kernel has copied. */
static __always_inline void add_kernel_name(struct draft *draft, enum wire_field base, int folder,
                                            const char *name)
{
    char first = '/';

    if (bpf_probe_read_kernel(&first, sizeof first, name) == 0 && first != '/')
        add_folder(draft, base, folder);
    end_field(draft, base + 1, bpf_probe_read_kernel_str(draft_end(draft), WIRE_PATH_MAX, name));
}
