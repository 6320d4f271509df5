/* One virtual machine, as the files of this folder know it. */
#pragma once

#include <limits.h>

#include "bpf/sandbox/sandbox.h"

/* How one of the sandbox's mounts comes to be in the guest. */
enum passage {
    PASSAGE_NONE, /* the guest has its own, or it is a socket */
    PASSAGE_9P,
    PASSAGE_9P_READ_ONLY,
    PASSAGE_VIRTIOFS,
    PASSAGE_BLOCK,
    PASSAGE_MEMORY, /* an empty folder */
    PASSAGE_LINK,
    PASSAGE_COPY,    /* of a file */
    PASSAGE_PROGRAM, /* the collector stands in for this program */
};

/* How QEMU, the initramfs and the guest name a mount, by its index. */
#define MOUNT_TAG "mount%zu"

struct guest_kernel {
    char image[PATH_MAX];
    char modules[PATH_MAX]; /* the folder of modules.dep */
};

struct machine {
    struct sandbox *sandbox;
    enum passage *passages; /* one for each mount */
    struct guest_kernel kernel;
    const char *collector;
    char qemu[PATH_MAX], busybox[PATH_MAX];
    char server[PATH_MAX]; /* virtiofsd or mke2fs, if the workspace needs one */
    long memory_mib, processors;
    bool uses_kvm, runs_as_root;
    bool is_terminal[3]; /* for each standard stream */
};

/* Checks a kernel and finds its modules. NULL is $SYSALIBI_GUEST_KERNEL, or the newest in /boot. */
MUST_USE bool guest_kernel_find(struct guest_kernel *kernel, const char *path, struct error *err);

struct module_files {
    ARRAY_OF(const char *); /* in the order of loading */
};

/* Adds the files that these modules need and that are not there yet. Built-in ones need none. */
MUST_USE bool guest_kernel_list_modules(const struct guest_kernel *kernel, const char *const *names,
                                        struct module_files *files, struct arena *arena,
                                        struct error *err);

/* Returns a file in memory, since it holds the command's environment; or -1. */
MUST_USE int initramfs_make(const struct machine *machine, struct error *err);

/* What QEMU is given. */
struct machine_files {
    int initramfs;
    int console, events; /* sockets */
    int log;             /* takes its messages and the kernel's */
};

/* Returns QEMU's pid, or -1. It and its servers are killed when this process ends. */
MUST_USE pid_t qemu_start(const struct machine *machine, const struct machine_files *files,
                          struct error *err);

/*
 * Runs the machine, relaying this process's standard streams and signals, and gives the command's
 * wait status. It is for a process that does nothing else, and ends afterwards.
 */
MUST_USE bool machine_run(struct machine *machine, int events, int *status, struct error *err);
