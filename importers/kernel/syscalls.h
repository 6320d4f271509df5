/* The one table from system calls to events, and the names that logs give to numbers. */
#pragma once

#include "core/base/arena.h"
#include "core/model/event.h"

#define MOST_ARGUMENTS 6
#define BPF_LOAD_COMMAND 5

/* What an argument is. A call's roles are a string of these. */
enum argument_role {
    ARG_UNUSED = '-',
    ARG_FOLDER = 'd', /* the descriptor that ARG_PATH is relative to */
    ARG_PATH = 'p',
    ARG_TO_FOLDER = 'D',
    ARG_TO = 'P',
    ARG_TEXT = 't', /* a link's target, an attribute's name or a mount's source */
    ARG_FILE = 'f', /* the descriptor that is acted on */
    ARG_FLAGS = 'o',
    ARG_VALUE = 'v',
    ARG_NUMBER = 'n', /* is told in the event's detail */
    ARG_SIGNAL = 's',
    ARG_ADDRESS = 'a',
    ARG_WORDS = 'w',
};

/* What a call does to its process, besides any event. */
enum effect {
    EFFECT_NONE,
    EFFECT_OPENS,
    EFFECT_CREATES, /* opens as with O_CREAT, O_WRONLY and O_TRUNC */
    EFFECT_MAKES_SOCKET,
    EFFECT_CLOSES,
    EFFECT_DUPLICATES,
    EFFECT_CONTROLS, /* fcntl, which may duplicate */
    EFFECT_MOVES,    /* to another working directory */
    EFFECT_TELLS_CWD,
    EFFECT_TELLS_ADDRESS, /* a socket's own */
    EFFECT_REMOVES_FOLDER,
    EFFECT_WRITES, /* is a send only if the descriptor is a socket */
};

enum architecture {
    ARCH_X86_64,
    ARCH_GENERIC, /* arm64 and riscv64 */
    ARCH_I386,
    ARCH_COUNT
};

struct syscall {
    const char *name;
    const char *roles;
    enum event_kind kind; /* 0 for no event */
    short numbers[ARCH_COUNT];
    enum effect effect;
};

/* A descriptor, with its path if the log gives one. */
struct descriptor {
    bool is_given;
    int64_t number;
    const char *path;
};

/* One finished call, as far as the log tells. Strings are borrowed, and NULL when absent. */
struct logged_call {
    const struct syscall *syscall;
    struct descriptor folder, to_folder, file;
    const char *path, *to, *text, *address;
    struct bytes words;
    int64_t flags, value, signal;
    int64_t numbers[MOST_ARGUMENTS];
    size_t number_count;
    bool has_result;
    int64_t result;
    const char *resolved; /* the path of the file that was opened or run */
    int error;
    unsigned event_flags;
};

/* NULL for a call that is of no interest. */
const struct syscall *syscall_named(struct bytes name);
const struct syscall *syscall_numbered(enum architecture architecture, int64_t number);

/* Goes through the table; NULL past its end. */
const struct syscall *syscall_at(size_t index);

/* Gives a call its next argument. `text` is a string, an address or a descriptor's path. */
void call_set(struct logged_call *call, enum argument_role role, int64_t number, const char *text);

bool role_is_string(enum argument_role role);
bool role_is_descriptor(enum argument_role role);

/* Sets the result or, for a negative one, the error. */
void call_set_result(struct logged_call *call, int64_t result);

/* Of a number or of names such as "O_WRONLY|O_CREAT" and "SIGKILL". Unknown names count 0. */
int64_t symbols_value(const char *text);

/* Of a text that starts with a name such as "ENOENT". An unknown name gives an unknown errno. */
int errno_named(const char *text);

/* As events give it. NULL for a NULL host. */
const char *address_of(struct arena *arena, const char *host, int64_t port);
