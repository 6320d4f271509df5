/* One thing the kernel saw. Live capture and imported kernel logs both produce these. */
#pragma once

#include "core/base/buf.h"

/* The numbers of the enums in this folder are stored in cases: add, never renumber. */
enum event_kind {
    EVENT_EXEC = 1, /* path: the program; argv */
    EVENT_FORK,     /* `process` is the new one and `parent` made it. Threads are no events. */
    EVENT_EXIT,     /* value: the wait status */
    EVENT_READ,     /* path was opened for reading only */
    EVENT_WRITE,    /* path was opened for writing */
    EVENT_DELETE,   /* path */
    EVENT_RENAME,   /* path, to */
    EVENT_CONNECT,  /* address */
    EVENT_LOST,     /* `count` events were dropped from time_ns to last_ns; no process */

    EVENT_TRUNCATE, /* path; value: the new size */
    EVENT_LINK,     /* path: the new name; to: the file that it now names too */
    EVENT_SYMLINK,  /* path: the new link; to: what it points at */
    EVENT_MKDIR,    /* path */
    EVENT_MKNOD,    /* path; value: the type and mode */
    EVENT_CHMOD,    /* path; value: the mode */
    EVENT_CHOWN,    /* path; detail: the owner and group */
    EVENT_UTIME,    /* path had its timestamps set */
    EVENT_XATTR,    /* path; detail: the attribute that was set or removed */

    EVENT_BIND,   /* address */
    EVENT_LISTEN, /* address */
    EVENT_ACCEPT, /* address: the peer's, or for a Unix socket the listener's */
    EVENT_SEND,   /* address; value: the bytes that all its repeats sent */
    EVENT_LOOKUP, /* a DNS query. named: the name asked for; address: the server */

    EVENT_STREAM,      /* path is a standard stream of the program just started; value: which */
    EVENT_SETSID,      /* the process began a session of its own */
    EVENT_SIGNAL,      /* value: the target; detail */
    EVENT_PTRACE,      /* value: the target; detail */
    EVENT_CREDENTIALS, /* detail */
    EVENT_NAMESPACE,   /* detail; path: the new root, if that is what changed */
    EVENT_MOUNT,       /* path: where; to: what; detail */
    EVENT_UNMOUNT,     /* path */
    EVENT_MODULE,      /* a kernel module was loaded or removed. path, if from a file; detail */
    EVENT_BPF,         /* a BPF program was loaded */
    EVENT_UNSEEN,      /* the process acted in a way that is not decoded; value: enum unseen */
    EVENT_LEAVE,       /* it went outside the watched cgroup; to: the new one, if known */
    EVENT_GAP,         /* the probes may not have been recording, from `value` nanoseconds before
                        * time_ns until last_ns; detail: why; no process */
    EVENT_KIND_END
};

/* Coverage is stated for each of these. */
enum event_class {
    CLASS_PROCESS,
    CLASS_FILE,
    CLASS_NETWORK,
    CLASS_COUNT
};

enum event_flag {
    EVENT_CUT = 1 << 0,         /* a path or the arguments are incomplete */
    EVENT_DIRECTORY = 1 << 1,   /* the path is a folder */
    EVENT_CREATE = 1 << 2,      /* opened with O_CREAT */
    EVENT_TRUNCATES = 1 << 3,   /* opened with O_TRUNC */
    EVENT_APPEND = 1 << 4,      /* opened with O_APPEND */
    EVENT_ALSO_READ = 1 << 5,   /* opened for reading as well as writing */
    EVENT_EXCHANGE = 1 << 6,    /* a rename that swapped its two paths */
    EVENT_SCRIPT = 1 << 7,      /* an exec of the script `named`, whose interpreter is `path` */
    EVENT_DELETED = 1 << 8,     /* an exec of a program that has no name on disk, such as a memfd */
    EVENT_UNCONNECTED = 1 << 9, /* a send that gave its own address */
    EVENT_FROM_LSM = 1 << 10,   /* `path` is the file that the kernel's security hook was given */
    EVENT_DENIED = 1 << 11,     /* the recording's policy stopped it */
    EVENT_WOULD_DENY = 1 << 12, /* a policy that only reports would have stopped it */

    EVENT_PREEXISTING = 1 << 15, /* done before the recording attached, and found then */
};

enum unseen {
    UNSEEN_URING = 1,
    UNSEEN_32_BIT,
    UNSEEN_ALERT,    /* a log's alert that does not say what the act was */
    UNSEEN_EMULATED, /* a tracer answered its system calls, as gVisor does, and the host ran none */
    UNSEEN_END
};

/* How a path starts that is relative to an unknown working directory, or to another folder. */
#define UNKNOWN_START "/..."
#define UNKNOWN_DESCRIPTOR UNKNOWN_START "/(descriptor "

/* Pids are reused, so a process is a pid with its start time. No padding: usable as a map key. */
struct process_id {
    int64_t pid; /* as the recorder sees it; 0 for no process */
    int64_t start_ns;
};

/* Strings are borrowed from whoever hands the event over, and NULL when absent. */
struct event {
    int64_t number;  /* from 1 in its trajectory; given by the case */
    int64_t time_ns; /* of the first repeat */
    int64_t last_ns; /* of the last repeat */
    int64_t count;   /* repeats folded into this event, at least 1 */
    enum event_kind kind;
    unsigned flags; /* enum event_flag */
    int error;      /* errno, or 0 if it succeeded */
    int64_t value;  /* by kind */
    struct process_id process;
    struct process_id parent;
    const char *program; /* what the process was running; filled in by the case */
    const char *path;    /* absolute; resolved where the kernel gave it */
    const char *named;   /* the path as the process named it, made absolute, where that differs;
                          * for an address, its host name */
    const char *to;
    const char *address; /* 127.0.0.1:80, [::1]:80, a socket's path, or @name */
    struct bytes argv;   /* each argument ends with a NUL; see also event_detail */
};

/* "unknown" for a kind that this version lacks. */
const char *event_kind_name(enum event_kind kind);

enum event_class event_class_of(enum event_kind kind);
const char *event_class_name(enum event_class class);

/* A name such as "EACCES", or NULL if the event succeeded. */
const char *event_error_name(const struct event *event);

/* False for EINPROGRESS too: a non-blocking connect or an io_uring request goes ahead unseen. */
bool event_failed(const struct event *event);

/* "denied" or "would-deny" if a policy is against the event, and otherwise NULL. */
const char *event_verdict(const struct event *event);

/* A few words on an event that is no exec, or NULL. They are kept as its only argument. */
const char *event_detail(const struct event *event);

/* By all the repeats of a send or a lookup; 0 for other kinds. */
int64_t event_bytes_sent(const struct event *event);

/* Whether it tells of a hole in the record, and of no process's act. */
bool event_is_hole(const struct event *event);

/* Events are in order of time, so a gap that began before the latest one is dated to that. */
struct event event_of_gap(int64_t from_ns, int64_t to_ns, int64_t latest_ns, const char *why);

/* When an EVENT_GAP began. */
int64_t event_gap_start(const struct event *event);

/* "stdin", "stdout" or "stderr", for an EVENT_STREAM. */
const char *event_stream_name(const struct event *event);

bool process_equal(struct process_id a, struct process_id b);

/* The argument after `previous` (the first, for NULL), or NULL at the end. */
const char *argv_next(struct bytes argv, const char *previous);

/* Appends the arguments as a shell would need them typed. The result is not escaped. */
void argv_format(struct buf *out, struct bytes argv);

/*
 * Appends what the event acted on and how it went, without its kind or process, such as
 * "/etc/shadow (EACCES) x3". The result is not escaped.
 */
void event_describe(struct buf *out, const struct event *event);
