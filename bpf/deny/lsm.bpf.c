/*
 * Security hooks for the processes of one cgroup; each returns at once for any other. They judge
 * the file that the kernel has looked up, after the call's arguments were copied.
 */
#include "bpf/deny/verdicts.h"
#include "bpf/kernel/arch.h"
#include "bpf/kernel/notes.h"

char licence[] SEC("license") = "Dual MIT/GPL";

enum {
    EACCES = 13,
    O_TRUNC = 01000,
    OPENED_TO_RUN = 040, /* __FMODE_EXEC, which is kept among the O_ flags */
    FMODE_READ = 1,
    FMODE_WRITE = 2,
    MAY_WRITE = 2,
    PROT_EXEC = 4,
    S_IFIFO = 0010000,
    PF_IO_WORKER = 0x10,
    CGROUP2_SUPER_MAGIC = 0x63677270,
};

struct file___deny {
    unsigned int f_flags;
    unsigned int f_mode;
} RELOCATED;

struct task_struct___deny {
    unsigned int flags;
} RELOCATED;

/* Set before loading. */
const volatile bool report_only;
const volatile bool call_takes_note[WIRE_SYSCALL_END];

/* Programs attach to a kernel that leaves BPF out of its security modules, but never run. */
bool has_run;

struct act {
    struct place at;
    __u32 kind;  /* enum wire_kind */
    __u32 value; /* as the record of that kind has it */
    bool is_denied;
};

/* No record is made as io_uring's requests, mmap or 32-bit calls return. */
static __always_inline bool note_will_be_taken(struct task_struct *task)
{
    __u64 number = syscall_number((const struct pt_regs *)bpf_task_pt_regs(task));

    barrier_var(number);
    return !(((struct task_struct___deny *)task)->flags & PF_IO_WORKER) &&
           !in_32_bit_call(task, number) && number < WIRE_SYSCALL_END && call_takes_note[number];
}

/* A call may pass several hooks. Its note is from the first against it, or else the first. */
__noinline int report(const struct act *act)
{
    struct task_struct *task = bpf_get_current_task_btf();
    bool is_awaited = note_will_be_taken(task);

    if (!act || (!is_awaited && !act->is_denied))
        return 0;

    struct note *note = bpf_task_storage_get(&notes, task, NULL, BPF_LOCAL_STORAGE_GET_F_CREATE);
    if (!note || (is_awaited && note->is_fresh &&
                  (!act->is_denied || note->draft.record.hooked != HOOK_SAW)))
        return 0;

    struct draft *draft = &note->draft;
    const struct inode *inode = inode_of(act->at.dentry);
    begin_draft(draft, act->kind, task);
    add_place(draft, FIELD_RESOLVED, act->at);
    draft->record.value = act->value;
    draft->record.is_folder = (BPF_CORE_READ(inode, i_mode) & S_IFMT) == S_IFDIR;
    draft->record.hooked = HOOK_SAW;
    if (act->is_denied)
        draft->record.hooked = report_only ? HOOK_WOULD_DENY : HOOK_DENIED;
    note->is_fresh = is_awaited;
    if (!is_awaited) {
        draft->record.error = report_only ? 0 : EACCES;
        send_draft(draft);
    }
    return 0;
}

static __always_inline int conclude(struct act act)
{
    report(&act);
    return act.is_denied && !report_only ? -EACCES : 0;
}

static __always_inline __u32 denied(struct place at)
{
    return denied_at(at.mount, at.dentry);
}

/* Global, so that what follows it is verified once and not for each ancestor. */
__noinline int is_ours(void)
{
    return current_is_in_cgroup();
}

/* An entry of a folder. The verifier lets a pointer become a number only through a read. */
static __always_inline struct place entry_in(__u64 folder, __u64 dentry)
{
    struct place at = place_of((const struct path *)folder);

    bpf_probe_read_kernel(&at.dentry, sizeof at.dentry, &dentry);
    return at;
}

static __always_inline int judge_change(enum wire_kind kind, const __u64 *arguments)
{
    if (!is_ours())
        return 0;

    struct place at = place_of((const struct path *)arguments[0]);

    return conclude((struct act){at, kind, .is_denied = denied(at) & ACCESS_WRITE});
}

static __always_inline int judge_entry(enum wire_kind kind, const __u64 *arguments)
{
    if (!is_ours())
        return 0;

    struct place at = entry_in(arguments[0], arguments[1]);

    return conclude(
        (struct act){at, kind, .is_denied = denied(at) & ACCESS_WRITE || is_fixed(at.dentry)});
}

/* Writing to a terminal, a pipe or /dev/null changes no file. */
static __always_inline __u32 accesses_of(const struct file *file, __u32 flags)
{
    __u32 mode = BPF_CORE_READ((const struct file___deny *)file, f_mode);
    unsigned type = file_type(file);
    bool writes = (mode & FMODE_WRITE || flags & O_TRUNC) && type != S_IFCHR && type != S_IFIFO;

    return (mode & FMODE_READ ? ACCESS_READ : 0) | (writes ? ACCESS_WRITE : 0) |
           (flags & OPENED_TO_RUN ? ACCESS_EXEC : 0);
}

SEC("lsm/file_open")
int on_open(const __u64 *arguments)
{
    const struct file *file = (const struct file *)arguments[0];

    if (!has_run)
        has_run = true;
    if (!is_ours())
        return 0;

    struct place at = place_of(&file->f_path);
    __u32 flags = BPF_CORE_READ((const struct file___deny *)file, f_flags);

    return conclude((struct act){at, WIRE_OPEN, flags, denied(at) & accesses_of(file, flags)});
}

/* The dynamic loader can be asked to run a program, which it maps and never executes. */
SEC("lsm/mmap_file")
int on_map(const __u64 *arguments)
{
    const struct file *file = (const struct file *)arguments[0];

    if (!file || !(arguments[2] & PROT_EXEC) || !is_ours())
        return 0;

    struct place at = place_of(&file->f_path);

    return conclude((struct act){at, WIRE_OPEN, .is_denied = denied(at) & ACCESS_EXEC});
}

SEC("lsm/path_mknod")
int on_create(const __u64 *arguments)
{
    return judge_entry(WIRE_MKNOD, arguments);
}

SEC("lsm/path_mkdir")
int on_mkdir(const __u64 *arguments)
{
    return judge_entry(WIRE_MKDIR, arguments);
}

SEC("lsm/path_symlink")
int on_symlink(const __u64 *arguments)
{
    return judge_entry(WIRE_SYMLINK, arguments);
}

SEC("lsm/path_truncate")
int on_truncate(const __u64 *arguments)
{
    return judge_change(WIRE_TRUNCATE, arguments);
}

SEC("lsm/path_chmod")
int on_chmod(const __u64 *arguments)
{
    return judge_change(WIRE_CHMOD, arguments);
}

SEC("lsm/path_chown")
int on_chown(const __u64 *arguments)
{
    return judge_change(WIRE_CHOWN, arguments);
}

SEC("lsm/path_unlink")
int on_unlink(const __u64 *arguments)
{
    return judge_entry(WIRE_DELETE, arguments);
}

SEC("lsm/path_rmdir")
int on_rmdir(const __u64 *arguments)
{
    return judge_entry(WIRE_DELETE, arguments);
}

/* A new name must not free a file of a denial. */
static __always_inline bool is_bad_naming(__u32 denied_before, __u32 denied_after)
{
    return (denied_before | denied_after) & ACCESS_WRITE || denied_before & ~denied_after;
}

SEC("lsm/path_link")
int on_link(const __u64 *arguments)
{
    if (!is_ours())
        return 0;

    struct place from = entry_in(arguments[1], arguments[0]);
    struct place to = entry_in(arguments[1], arguments[2]);

    return conclude((struct act){to, WIRE_LINK, 0, is_bad_naming(denied(from), denied(to))});
}

SEC("lsm/path_rename")
int on_rename(const __u64 *arguments)
{
    if (!is_ours())
        return 0;

    struct place from = entry_in(arguments[0], arguments[1]);
    struct place to = entry_in(arguments[2], arguments[3]);
    __u32 before = denied(from), after = denied(to);
    /* Not every kernel tells the hook whether the two are to be exchanged. */
    bool is_denied = is_bad_naming(before, after) || (inode_of(to.dentry) && before != after) ||
                     is_fixed(from.dentry) || is_fixed(to.dentry);

    return conclude((struct act){from, WIRE_RENAME, 0, is_denied});
}

/* Keeps them in the cgroup: both a write to cgroup.procs and CLONE_INTO_CGROUP ask this. */
SEC("lsm/inode_permission")
int on_permission(const __u64 *arguments)
{
    const struct inode *inode = (const struct inode *)arguments[0];

    if (!(arguments[1] & MAY_WRITE) || BPF_CORE_READ(inode, i_sb, s_magic) != CGROUP2_SUPER_MAGIC)
        return 0;
    return is_ours() ? -EACCES : 0;
}

/*
 * Attached to nothing: the loader runs it, with a descriptor and the members of a mark. It finds
 * the inode as the hooks will, where stat(2) may give other numbers. Returns whether it did.
 */
SEC("raw_tp")
int add_mark(const __u64 *arguments)
{
    const struct file *file = file_of((int)arguments[0]);
    struct inode_key key = key_of(BPF_CORE_READ(file, f_inode));
    struct mark mark = {arguments[1], arguments[2], arguments[3]};
    const struct mark *earlier = bpf_map_lookup_elem(&marks, &key);

    if (earlier) {
        mark.denies |= earlier->denies;
        mark.allows |= earlier->allows;
        mark.is_fixed |= earlier->is_fixed;
    }
    return file && (int)bpf_map_update_elem(&marks, &key, &mark, BPF_ANY) == 0;
}
