/*
 * What the kernel programs and user space agree on. Both ends are built together, so none of
 * these numbers is stable. Times are CLOCK_BOOTTIME, in nanoseconds.
 */
#pragma once

#include <linux/types.h>

enum wire_limit {
    WIRE_PATH_MAX = 4096,
    WIRE_NAME_MAX = 256, /* one part of a path, with its NUL */
    WIRE_ARGUMENTS_MAX = 128 * 1024,
    WIRE_ADDRESS_MAX = 128,
    WIRE_DNS_MAX = 1232, /* what resolvers ask for at most over UDP */
    WIRE_RING_SIZE = 8 * 1024 * 1024,
    WIRE_FOLDS_PER_CPU = 512,
    /* A tally is a count above this bit and the low bits of the last time below it; 0 if free. */
    WIRE_TALLY_SHIFT = 32,
    /* The first tallies hold io_uring's results instead: an error, or 0, above this bit, set. */
    WIRE_RESULT_SLOTS = 4096,
    WIRE_RESULT_KNOWN = 1,
    WIRE_SYSCALL_END = 512,
};

enum wire_kind {
    WIRE_NOTHING, /* carries only the time and the count of losses */
    WIRE_EXEC,    /* data: the arguments; value: enum wire_program */
    WIRE_FORK,
    WIRE_EXIT,    /* value: the wait status */
    WIRE_OPEN,    /* value: O_ flags */
    WIRE_DELETE,  /* value: AT_ flags */
    WIRE_RENAME,  /* value: RENAME_ flags */
    WIRE_CONNECT, /* data: the socket address; resolved: a Unix socket's file. So too below. */
    WIRE_BIND,
    WIRE_LISTEN,
    WIRE_ACCEPT,
    WIRE_SEND,     /* value: bytes; extra: the packet, if it is DNS */
    WIRE_SEND_TO,  /* the same, with an address of its own */
    WIRE_RECEIVE,  /* extra: a DNS packet */
    WIRE_TRUNCATE, /* numbers: the size */
    WIRE_LINK,
    WIRE_SYMLINK, /* data: the target */
    WIRE_MKDIR,
    WIRE_MKNOD, /* value: the mode */
    WIRE_CHMOD, /* value: the mode */
    WIRE_CHOWN, /* numbers: owner, group */
    WIRE_UTIME,
    WIRE_XATTR,  /* value: whether it is removed; data: its name */
    WIRE_STREAM, /* value: the descriptor; numbers: the file's type and inode */
    WIRE_SETSID,
    WIRE_SIGNAL,      /* value: the signal; numbers: the target */
    WIRE_PTRACE,      /* value: the system call; numbers: the target */
    WIRE_CREDENTIALS, /* value: the system call; numbers: the ids */
    WIRE_UNSHARE,     /* value: CLONE_ flags */
    WIRE_CLONE,       /* value: CLONE_ flags */
    WIRE_SETNS,       /* value: CLONE_ flags */
    WIRE_CHROOT,
    WIRE_MOUNT, /* value: MS_ flags; data: the type */
    WIRE_UNMOUNT,
    WIRE_MODULE, /* value: whether it is removed; data: its name, if so */
    WIRE_BPF,
    WIRE_UNSEEN, /* value: enum wire_unseen */
    WIRE_LEAVE,  /* data: the name of the cgroup that it went to */
    WIRE_BEAT,   /* the helper's. value: enum wire_beat; process.start_ns: when the beat began */
    WIRE_KIND_END
};

/* What a heartbeat did, each of which one program should have recorded. */
enum wire_beat {
    BEAT_CALL = 1 << 0,
    BEAT_FORK = 1 << 1,
    BEAT_EXEC = 1 << 2,
    BEAT_EXIT = 1 << 3,
    BEAT_DETACHED = 1 << 4, /* no act: some program's link was gone */
};

enum wire_program {
    PROGRAM_SCRIPT = 1 << 0,
    PROGRAM_DELETED = 1 << 1,
};

/* What a security hook made of the act. If one saw it, FIELD_RESOLVED is from there. */
enum wire_hook {
    HOOK_SAW = 1,
    HOOK_DENIED,
    HOOK_WOULD_DENY,
};

enum wire_unseen {
    WIRE_UNSEEN_URING = 1,
    WIRE_UNSEEN_32_BIT,
    WIRE_UNSEEN_EMULATED,
};

/*
 * Fields follow their record in this order. A walk is a path as the kernel climbs it: the names
 * from the leaf to the root, each ending with a NUL. A name is the process's string and its NUL;
 * an empty one stands for its base.
 */
enum wire_field {
    FIELD_RESOLVED, /* walk */
    FIELD_BASE,     /* walk: the folder that a relative name starts from */
    FIELD_NAME,
    FIELD_TO_BASE,
    FIELD_TO_NAME,
    FIELD_DATA,
    FIELD_EXTRA, /* a struct wire_numbers, or a packet */
    FIELD_COUNT
};

struct wire_numbers {
    __s64 values[3];
};

struct wire_process {
    __u64 pid;
    __u64 start_ns;
};

struct wire_record {
    __u32 size; /* with the fields */
    __u16 kind;
    __u16 error;
    __u64 time_ns;
    __u64 lost;   /* records dropped since the start */
    __u64 number; /* from 1: at least this many have joined the ring, with it. 0 if the helper's. */
    struct wire_process process;
    struct wire_process parent;
    __u32 value;
    __u32 tally;   /* of the fold that it begins, or of its result, from 1; else 0 */
    __u32 repeats; /* folded into it. The helper fills in this and the next. */
    __u32 span_ns; /* until the last repeat */
    __u8 cut;      /* a bit for each field that is incomplete */
    __u8 unrooted; /* a bit for each walk that ended outside any mount: a pipe, a memfd */
    __u8 is_folder;
    __u8 hooked;       /* enum wire_hook, or 0 */
    __u8 is_heartbeat; /* set by the helper */
    __u32 sizes[FIELD_COUNT];
};

/* What a call's `data` argument points at. */
enum wire_shape {
    SHAPE_BUFFER,
    SHAPE_PIECES,   /* struct iovec[] */
    SHAPE_MESSAGE,  /* struct msghdr */
    SHAPE_MESSAGES, /* struct mmsghdr[] */
};

/* How to read one system call. Arguments are numbered from 1, and 0 means that it has none. */
struct wire_syscall {
    __u32 implied_flags;
    __u8 kind; /* WIRE_NOTHING for a call that is not recorded */
    __u8 folder;
    __u8 name;
    __u8 to_folder;
    __u8 to_name;
    __u8 flags;
    __u8 flags_pointer;
    __u8 address; /* its length is the next argument */
    __u8 text;
    __u8 words;   /* an argv */
    __u8 numbers; /* the first of them */
    __u8 request; /* of ptrace, bpf or open_tree, most of whose requests are no events */
    __u8 process; /* the pid that is acted on */
    __u8 pidfd;
    __u8 socket;
    __u8 data;
    __u8 shape;
};
