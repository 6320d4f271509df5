/* A command is a row that describes its flags, from which parsing and --help are derived. */
#pragma once

#include "core/base/error.h"
#include "core/case/case.h"
#include "core/mask/key.h"

enum exit_status {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
};

struct flag {
    const char *name;  /* without the dashes */
    const char *value; /* how --help names its value; NULL if it takes none */
    const char *help;
};

#define ANY_NUMBER (-1)

struct invocation;

struct command {
    const char *name;
    const char *operands;     /* as --help shows them, such as "ID" or "-- CMD..." */
    const char *summary;      /* one line, starting in lower case */
    const char *examples;     /* lines for --help, each ending with a line feed */
    const struct flag *flags; /* but for the common ones; NULL, or ends with a zeroed row */
    int least_operands;
    int most_operands;                         /* or ANY_NUMBER */
    bool prints_data;                          /* takes --json */
    bool runs_command;                         /* flags end at the first operand */
    bool ignores_bad_usage;                    /* and exits with 0, in silence */
    int (*run)(const struct invocation *call); /* returns the exit status */
};

struct given_flag {
    const char *name;
    const char *value; /* "" for a flag that takes none */
};

struct invocation {
    const struct command *command;
    char **operands; /* ends with NULL */
    int operand_count;
    const struct given_flag *flags; /* in the order given */
    size_t flag_count;
};

/* Parses the words after the command's name, which end with NULL, and runs it. */
int command_main(const struct command *command, char **words);

/* The flags that a command takes, the common ones included; NULL past the last. */
const struct flag *command_flag(const struct command *command, size_t index);

/* The flag that a word such as "--name" or "--name=value" gives, or NULL. */
const struct flag *command_find_flag(const struct command *command, const char *word);

/* The value given last, or NULL. */
const char *flag_value(const struct invocation *call, const char *name);
bool flag_given(const struct invocation *call, const char *name);

/* Every value of a repeated flag, in the arena. NULL if memory ran out. */
struct arena;
const char **flag_values(const struct invocation *call, const char *name, struct arena *arena,
                         size_t *count);

/* Reads a whole number within bounds. An absent flag leaves `value` as it is. */
MUST_USE bool flag_number(const struct invocation *call, const char *name, int64_t least,
                          int64_t most, int64_t *value, struct error *err);

/*
 * Opens the case that --case, $SYSALIBI_CASE or the default names. Under CASE_EXISTING, a case
 * that does not exist yet reads as an empty one, unless --case named it. Under CASE_CREATE,
 * command_mask_secrets has been called on it.
 */
MUST_USE struct casefile *command_open_case(const struct invocation *call, enum case_mode mode,
                                            struct error *err);

/* Has secrets masked in all that is added to the case, unless this flag was given. */
#define KEEP_SECRETS_FLAG                                                                          \
    {                                                                                              \
        "keep-secrets", NULL, "store passwords, tokens and keys unmasked"                          \
    }
MUST_USE bool command_mask_secrets(const struct invocation *call, struct casefile *cf,
                                   struct error *err);

/* The key that this user's secrets are masked with. */
struct mask_key command_mask_key(const struct casefile *cf);

/* A command with this flag runs with the user's rules in force. */
#define RULES_FLAG                                                                                 \
    {                                                                                              \
        "rules", "FILE", "add or change rules, in place of your user.rules; may be repeated"       \
    }

/* $VARIABLE/sysalibi/NAME, or ~/FALLBACK/sysalibi/NAME. False if there is no home folder. */
struct buf;
bool xdg_path(struct buf *path, const char *variable, const char *fallback, const char *name);

/* Does a command's work on the case. The arena lasts for the call. */
typedef bool case_job(const struct invocation *call, struct casefile *cf, struct arena *arena,
                      struct error *err);

/* Opens the case, runs the job, reports any failure, and returns the status to exit with. */
int command_with_case(const struct invocation *call, enum case_mode mode, case_job *job);

/* These print to stderr, with hostile text escaped, and return the status to exit with. */
int report_failure(const struct error *err);
int report_usage(const struct invocation *call, const char *format, ...) PRINTF_LIKE(2, 3);

/* Prints "sysalibi: " and one escaped line to stderr. */
void report_note(const char *format, ...) PRINTF_LIKE(1, 2);
