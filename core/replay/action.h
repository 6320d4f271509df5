/* What replaying a step takes. docs/replay.md lists the tools. */
#pragma once

#include "core/base/arena.h"
#include "core/model/step.h"

#define REPLAY_FORMAT "replay"

/* A call with more arguments than this is not read whole, and so is not replayed. */
#define CALL_SIZE_LIMIT (16 * MIB)

enum deed {
    DEED_NONE, /* a message */
    DEED_SKIP, /* a call that cannot be replayed */
    DEED_RUN,  /* text: shell text */
    DEED_READ,
    DEED_WRITE,   /* text: the file's new contents */
    DEED_REPLACE, /* replacements */
    DEED_INSERT,  /* text: what goes after the line `first_line` */
    DEED_PATCH,   /* text: in the format of apply_patch */
};

/* What a harness keeps of its shell from one call to the next. */
enum shell_memory {
    KEEPS_NOTHING,
    KEEPS_FOLDER, /* that in which the last command to succeed ended, if it is in the workspace */
    KEEPS_SHELL,
};

struct replacement {
    struct bytes old, new; /* an empty `old` makes a new file */
    bool everywhere;
};

struct action {
    enum deed deed;
    const char *obstacle; /* for DEED_SKIP: ends the sentence "It was not replayed: " */
    const char *cwd;      /* as recorded; may be NULL */
    const char *path;
    struct bytes text;
    enum shell_memory memory;
    bool in_background;
    bool hides_failure; /* with no exit code, its result does not tell whether it failed */
    const struct replacement *replacements;
    size_t replacement_count;
    int64_t first_line; /* of a read, from 1; 0 for the start */
    int64_t line_count; /* 0 for all */
};

/*
 * The step needs its PART_INPUT. The action points into the step and the arena, whose `failed` the
 * caller checks.
 */
struct action action_of(const char *format, const struct step *step, struct arena *arena);
