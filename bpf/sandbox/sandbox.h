/*
 * Runs a command in a sandbox. Each kind is a file that fills a `struct sandbox_kind`, and a row
 * of the table in sandbox.c. docs/sandboxes.md describes them.
 *
 * The order of calls: sandbox_open, privilege_drop, sandbox_prepare, fork, then sandbox_exec in
 * the child and sandbox_launched in the parent, sandbox_read until the child has ended,
 * sandbox_finish, sandbox_outcome, sandbox_close. run.h makes those from the fork to the outcome.
 */
#pragma once

#include <signal.h>

#include "bpf/capture.h"
#include "core/base/arena.h"
#include "core/base/array.h"
#include "core/model/trajectory.h"

/* A file, folder or socket of the host's that the command may reach. */
struct share {
    const char *path;
    const char *seen_as; /* NULL for the same path */
    bool writable;
};

/* Borrowed until sandbox_close. Lists of strings end with NULL, and may be NULL if empty. */
struct sandbox_plan {
    const struct sandbox_kind *kind;
    char *const *argv;
    char *const *environment; /* NULL for this process's, as it is at sandbox_prepare */
    const char *workspace;    /* writable, and the working directory; NULL for the current one */
    const char *home;         /* the folder that stands in for $HOME; NULL for a throwaway one */
    const struct share *shares;
    size_t share_count;
    const char *const *hidden;   /* stay out of reach even if they lie in something shared */
    const char *const *options;  /* NAME or NAME=VALUE, of those that the kind lists */
    const struct policy *policy; /* or NULL; it is the capture's to enforce, or see takes_policy */
    bool network;                /* the host's network, instead of only a loopback of its own */
};

enum mount_kind {
    MOUNT_READ_ONLY,
    MOUNT_WRITABLE,
    MOUNT_SYMLINK, /* `source` is what it points at */
};

/* Hidden paths are read-only mounts of an empty file or folder. */
struct sandbox_mount {
    enum mount_kind kind;
    const char *source; /* on the host */
    const char *target; /* as the command sees it */
};

/* Must not move once it is open. A kind may read all of it. */
struct sandbox {
    struct sandbox_plan plan;
    struct arena arena;    /* lasts until sandbox_close; its failure is checked after `prepare` */
    event_handler *handle; /* for the events of an inside source */
    void *context;

    /* Set before the kind's `prepare`. */
    const char *folder;       /* private and temporary; removed with all that it holds */
    const char *workspace;    /* absolute and resolved; the same inside and outside */
    const char *home;         /* $HOME, as the command sees it */
    const char *program;      /* this one, which has the same path inside */
    char *const *environment; /* the command's */
    struct {
        ARRAY_OF(struct sandbox_mount);
    } mounts; /* all but /proc and /dev, to be made in this order on an empty root */

    /* Set by the kind. */
    struct {
        ARRAY_OF(const char *);
    } launcher;                            /* the command line: see sandbox_add_words */
    struct coverage coverage[CLASS_COUNT]; /* of its inside source; starts as seen */
    const char *notice;                    /* for the user, before the command runs; or NULL */
    void *state;

    int folder_lock;    /* while `folder` is set */
    pid_t launcher_pid; /* once launched */
    struct entry *entry;
};

/* How the events of a kind that hides the work from the host's kernel come out. */
struct inside_source {
    /* Readable when `read` has something to do, or -1. Asked before every wait. */
    int (*descriptor)(const struct sandbox *sandbox);
    /* Hands events to sandbox->handle in time order, without waiting. Not called after failing. */
    bool (*read)(struct sandbox *sandbox, struct error *err);
    /* Once the launcher has ended: hands over the rest, and settles sandbox->coverage. */
    bool (*finish)(struct sandbox *sandbox, struct error *err);
    /* Optional: what it adds to the times of the clock inside, to give the host's. */
    int64_t (*clock_offset_ns)(const struct sandbox *sandbox);
};

/* All but the name and the summary are optional. */
struct sandbox_kind {
    const char *name;
    const char *summary;
    const char *const *options; /* the names that it takes */
    const struct inside_source *inside;

    /* The launcher is to run the entry, and not the command: see entry.h. */
    bool uses_entry;
    /* The command gets a session of its own, so the terminal's signals must be passed on. */
    bool leaves_session;
    /* Hooks cannot reach the recorder from it, so their socket is not offered. */
    bool blocks_hooks;
    /* Its inside source enforces the plan's policy. */
    bool takes_policy;

    /* Whether it is installed. The error names the Debian package. */
    bool (*check)(struct error *err);
    /* Whether it has all else that it needs when given no options. */
    bool (*check_defaults)(struct error *err);
    /* What needs privilege. Only the plan and the arena are set by then. */
    bool (*before_drop)(struct sandbox *sandbox, struct error *err);
    /* Sets the launcher's command line. Without it, the command runs with no sandbox. */
    bool (*prepare)(struct sandbox *sandbox, struct error *err);
    /* In the forked child, just before the launcher's exec. */
    bool (*before_exec)(const struct sandbox *sandbox, struct error *err);
    /* In place of that exec, for a launcher that is this program. It must close what is not its. */
    void (*launch)(const struct sandbox *sandbox);
    /* In the parent, after that exec. On failure the launcher is killed. */
    bool (*launched)(struct sandbox *sandbox, struct error *err);
    /* Passes a signal to the command. Without it, the launcher gets the signal. */
    void (*signal)(struct sandbox *sandbox, int number);
    /* Turns the launcher's wait status into the command's. Fails if the sandbox did. */
    bool (*outcome)(struct sandbox *sandbox, int *status, struct error *err);
    /* Undoes whatever was done, however far that got, and frees `state`. */
    void (*release)(struct sandbox *sandbox);
};

/* NULL past the last, or if there is none of that name. The first is `none`. */
const struct sandbox_kind *sandbox_kind_at(size_t index);
const struct sandbox_kind *sandbox_kind_named(const char *name);

/* Whether it is installed, and could run with no options. */
MUST_USE bool sandbox_is_available(const struct sandbox_kind *kind, struct error *err);

/* Fails if the plan has an option that its kind does not take. */
MUST_USE bool sandbox_check_options(const struct sandbox_plan *plan, struct error *err);

/* Call it before dropping privilege, and sandbox_close even if it fails. */
MUST_USE bool sandbox_open(struct sandbox *sandbox, const struct sandbox_plan *plan,
                           event_handler *handle, void *context, struct error *err);

/* False for `none`, and for a zeroed sandbox. */
bool sandbox_confines(const struct sandbox *sandbox);

/* If so, no capture is needed: one given to sandbox_exec sees only the runtime's own acts. */
bool sandbox_is_seen_from_inside(const struct sandbox *sandbox);

/* Until this call, `shares` and `hidden` of sandbox->plan may still be changed. */
MUST_USE bool sandbox_prepare(struct sandbox *sandbox, struct error *err);

/*
 * For a forked child, with the signal mask and streams that the command is to have. Joins the
 * capture, unless it is NULL, at the right moment. Returns only on failure: errno if there is no
 * sandbox and the command cannot be run, and otherwise 0.
 */
MUST_USE int sandbox_exec(const struct sandbox *sandbox, const struct capture *capture,
                          struct error *err);

/* For the parent, once that exec has succeeded. On failure the launcher has been reaped. */
MUST_USE bool sandbox_launched(struct sandbox *sandbox, pid_t launcher, struct error *err);

/* To the command; and, as a terminal would, to its process group where the kind can. */
void sandbox_signal(struct sandbox *sandbox, int number);
void sandbox_signal_job(struct sandbox *sandbox, int number);

/* The inside source. With none in use, these give -1 and true. */
int sandbox_descriptor(const struct sandbox *sandbox);
MUST_USE bool sandbox_read(struct sandbox *sandbox, struct error *err);
MUST_USE bool sandbox_finish(struct sandbox *sandbox, struct error *err);

/* The host's time for one that was read inside. 0, for unknown, stays. Accepts a NULL sandbox. */
int64_t sandbox_host_time(const struct sandbox *sandbox, int64_t time_ns);

/* Turns the launcher's wait status into the command's. Fails if the sandbox did. */
MUST_USE bool sandbox_outcome(struct sandbox *sandbox, int *status, struct error *err);

/* Appends where the host keeps a path that the command sees. False if it keeps no such path. */
bool sandbox_host_path(const struct sandbox *sandbox, const char *path, struct buf *out);

/* Whether the command can change what lies at this path of the host's, which is resolved. */
bool sandbox_can_write(const struct sandbox *sandbox, const char *host_path);

/* Removes all that it made. Accepts a zeroed sandbox. */
void sandbox_close(struct sandbox *sandbox);

/* For the kinds. */

/* 127 or 126, as shells have them. */
int status_of_exec_error(int error);

/* The option's value, "" if it has none, or NULL if it was not given. The last one counts. */
const char *sandbox_option(const struct sandbox *sandbox, const char *name);

/* Appends to the launcher's command line, borrowing the words: use NAMES("a", "b"). */
void sandbox_add_words(struct sandbox *sandbox, const char *const *words);

/* A path in the private folder, or NULL when memory runs out. */
const char *sandbox_file(struct sandbox *sandbox, const char *name);

/* Appends a program's path to the launcher's command line. The error says to install `package`. */
MUST_USE bool sandbox_add_program(struct sandbox *sandbox, const char *name, const char *package,
                                  struct error *err);

/* Appends each word with its NUL, and returns their number. */
uint32_t pack_words(struct buf *out, const char *const *words);
