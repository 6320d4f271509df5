/*
 * The members of the kernel's structures that the programs read. libbpf finds their real offsets
 * at load time, so the build needs neither kernel headers nor BTF.
 */
#pragma once

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#define RELOCATED __attribute__((preserve_access_index))

struct qstr {
    const unsigned char *name;
} RELOCATED;

struct super_block {
    __u32 s_dev;
    unsigned long s_magic;
} RELOCATED;

struct inode {
    struct super_block *i_sb;
    __u32 i_generation;
    unsigned short i_mode;
    unsigned long i_ino;
    unsigned int i_nlink;
    void *i_private;
} RELOCATED;

struct proc_inode {
    struct pid *pid;
    struct inode vfs_inode;
} RELOCATED;

struct dentry {
    struct inode *d_inode;
    struct dentry *d_parent;
    struct qstr d_name;
} RELOCATED;

struct vfsmount {
    struct dentry *mnt_root;
} RELOCATED;

struct mount {
    struct mount *mnt_parent;
    struct dentry *mnt_mountpoint;
    struct vfsmount mnt;
} RELOCATED;

struct path {
    struct vfsmount *mnt;
    struct dentry *dentry;
} RELOCATED;

struct file {
    struct path f_path;
    struct inode *f_inode;
    void *private_data;
} RELOCATED;

struct fdtable {
    unsigned int max_fds;
    struct file **fd;
} RELOCATED;

struct files_struct {
    struct fdtable *fdt;
} RELOCATED;

struct fs_struct {
    struct path root;
    struct path pwd;
} RELOCATED;

struct mm_struct {
    unsigned long arg_start;
    unsigned long arg_end;
    struct file *exe_file;
} RELOCATED;

struct linux_binprm {
    const char *filename;
    const char *interp;
} RELOCATED;

struct ns_common {
    unsigned int inum;
} RELOCATED;

struct pid_namespace {
    struct ns_common ns;
} RELOCATED;

struct upid {
    int nr;
    struct pid_namespace *ns;
} RELOCATED;

struct pid {
    unsigned int level;
    struct upid numbers[1];
} RELOCATED;

typedef struct {
    int counter;
} RELOCATED atomic_t;

struct signal_struct {
    atomic_t live;
    int group_exit_code;
    unsigned int flags;
} RELOCATED;

struct thread_info {
    unsigned long flags;
    unsigned long syscall_work;
    __u32 status;
} RELOCATED;

struct task_struct {
    struct thread_info thread_info;
    int tgid;
    int exit_code;
    __u64 start_boottime;
    struct task_struct *group_leader;
    struct task_struct *real_parent;
    struct pid *thread_pid;
    struct signal_struct *signal;
    struct mm_struct *mm;
    struct fs_struct *fs;
    struct files_struct *files;
} RELOCATED;

struct in6_addr {
} RELOCATED;

struct sock_common {
    __be32 skc_daddr;
    __be32 skc_rcv_saddr;
    __be16 skc_dport;
    __u16 skc_num;
    unsigned short skc_family;
    struct in6_addr skc_v6_daddr;
    struct in6_addr skc_v6_rcv_saddr;
} RELOCATED;

struct sock {
    struct sock_common __sk_common; /* NOLINT: the kernel's own name */
    __u16 sk_type;
} RELOCATED;

struct socket {
    struct sock *sk;
} RELOCATED;

/* Its sockaddr follows it. */
struct unix_address {
    int len;
} RELOCATED;

struct unix_sock {
    struct unix_address *addr;
    struct path path;
    struct sock *peer;
} RELOCATED;

struct filename {
    const char *name;
} RELOCATED;

struct delayed_filename {
} RELOCATED;

struct open_how {
    __u64 flags;
} RELOCATED;

struct io_kiocb {
    __u8 opcode;
} RELOCATED;

struct io_uring_cqe {
    __s32 res;
} RELOCATED;

struct io_open {
    int dfd;
    struct filename *filename;
    struct open_how how;
} RELOCATED;

struct io_unlink {
    int dfd;
    int flags;
    struct filename *filename;
} RELOCATED;

struct io_rename {
    int old_dfd, new_dfd;
    struct filename *oldpath, *newpath;
    int flags;
} RELOCATED;

struct io_connect {
    void *addr;
    int addr_len;
} RELOCATED;

/* libbpf ignores what follows three underscores: these are the same structures in newer kernels. */
struct io_open___delayed {
    struct delayed_filename filename;
} RELOCATED;

struct io_unlink___delayed {
    struct delayed_filename filename;
} RELOCATED;

struct io_rename___delayed {
    struct delayed_filename oldpath, newpath;
} RELOCATED;
