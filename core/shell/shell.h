/*
 * Splits shell text into the simple commands that it would run, without running or expanding
 * anything. It follows bash, and takes any bytes: text that a shell would refuse gives the commands
 * that can be made out.
 */
#pragma once

#include "core/base/arena.h"
#include "core/base/array.h"
#include "core/base/error.h"

#define SHELL_MAX_DEPTH 32 /* of substitutions, subshells and scripts within scripts */
#define SHELL_MAX_COMMANDS 20000

enum redirection_kind {
    REDIRECT_READ,      /* <   target: a path */
    REDIRECT_WRITE,     /* >   target: a path; also >|, &> and <> */
    REDIRECT_APPEND,    /* >>  target: a path; also &>> */
    REDIRECT_DUPLICATE, /* >&  target: a descriptor, or "-"; also <& */
    REDIRECT_TEXT,      /* <<  target: the here-document's body; also <<- and <<< */
};

struct redirection {
    enum redirection_kind kind;
    const char *target;
    struct redirection *next;
};

/*
 * Words have their quotes and escapes removed. Parameters, substitutions, globs and tildes stay as
 * they were typed. Words that only give structure (if, then, do, {, !, ...) are dropped, while
 * `for`, `select`, `case` and `[[` stand as the first word of a command that holds their operands.
 */
struct shell_command {
    const char *const *words; /* ends with NULL; none for `A=1` or `> file` alone */
    size_t word_count;
    const char *const *assignments; /* the NAME=VALUE words before the first; ends with NULL */
    const struct redirection *redirections;
    size_t pipeline; /* shared by commands that `|` joins, and by those substituted into them */
    int depth;       /* 0 unless it is inside a substitution, a subshell or an inner script */
    bool piped;      /* it follows a `|` */
    bool background; /* it is followed by `&` */
    bool expands;    /* the shell would change some word: a parameter, substitution, glob or ~ */
};

/* Start from a zeroed one. A substitution's commands come before the command that holds it. */
struct shell_script {
    ARRAY_OF(struct shell_command);
    struct arena arena;
    size_t pipeline_count;
    bool cut; /* a limit above was reached, so commands are missing */
};

/* Appends the text's commands. Fails only when memory runs out. */
MUST_USE bool shell_parse(struct shell_script *script, struct bytes text, struct error *err);

/* As shell_parse, and also appends the commands of every script that shell_inner_script finds. */
MUST_USE bool shell_parse_deep(struct shell_script *script, struct bytes text, struct error *err);

void shell_script_free(struct shell_script *script);

/*
 * Skips the programs that only run another (env, sudo, timeout, exec, xargs, ...) with their
 * options. Returns the rest of `words`, which must end with NULL. A wrapper that wraps nothing is
 * itself the program.
 */
const char *const *shell_unwrap(const char *const *words);

/* Whether a program, by name or path, is a Bourne-like shell. */
bool shell_is_shell(const char *program);

/*
 * The shell text that a command runs in turn: that of `sh -c`, of `eval`, or of a here-document
 * given to a shell. It lives as long as the command and the arena. NULL if there is none.
 */
const char *shell_inner_script(const struct shell_command *command, struct arena *arena);
