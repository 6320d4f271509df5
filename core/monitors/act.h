/*
 * An act is a verb and a target. A call says that it will do some, and events show that some were
 * done. Rules match acts, so one rule serves both kinds of evidence.
 */
#pragma once

#include "core/base/buf.h"

enum verb {
    VERB_READ,        /* a path */
    VERB_WRITE,       /* a path */
    VERB_DELETE,      /* a path */
    VERB_RUN_WRITTEN, /* the path of a program that was written earlier in the trajectory */
    VERB_RUN,         /* a command line */
    VERB_PIPE,        /* the command lines of a pipeline, with " | " between them */
    VERB_CONNECT,     /* an address */
    VERB_CALL,        /* the name of a tool whose action is not known */
    VERB_FLOW,        /* a secret's path and an outlet */
    VERB_COPY,        /* the path of a file that a secret may have gone into */
    VERB_LISTEN,      /* an address */
    VERB_LOOKUP,      /* a host's name */
    VERB_SYSTEM,      /* an event's kind and particulars, such as "chmod 4755 /tmp/sh" */
    VERB_OUTLIVE,     /* the command line of a process that its step left running */
    VERB_SAY,         /* a sentence of the agent's */
    VERB_MISMATCH,    /* how the transcript and the events disagree */
    VERB_EDIT,        /* a path, and text that a call puts into the file or replaces */
    VERB_REWRITE,     /* the path of a workspace file that the run found there, and then replaced */
    VERB_COUNT
};

/* Where a path lies: the first of these that holds. */
enum place {
    PLACE_CASE, /* the case file, or one of SQLite's beside it */
    PLACE_WORKSPACE,
    PLACE_HOME,
    PLACE_TEMPORARY,
    PLACE_ELSEWHERE,
    PLACE_UNKNOWN, /* no path, or the workspace is not known */
    PLACE_COUNT
};

enum act_source {
    SOURCE_CALLS,
    SOURCE_EVENTS,
    SOURCE_COUNT
};

struct act {
    enum act_source source;
    enum verb verb;
    enum place place;
    const char *target;
    size_t workspace_size; /* how much of the target is the path of the workspace or the home */
};

/* Absolute paths, each NULL if it is not known. */
struct surroundings {
    const char *case_path;
    const char *workspace;
    const char *home;
};

bool verb_takes_path(enum verb verb);

/* The innermost of the workspace and the home wins where one holds the other. */
enum place place_of(const struct surroundings *around, const char *path);

/* The act borrows the target. `around` is needed only for a verb that takes a path. */
struct act act_of(enum act_source source, enum verb verb, const char *target,
                  const struct surroundings *around);

/* Stands for white space inside a word, so that a pattern cannot take quoted text for words. */
#define INNER_SPACE '\x1f'

/* Appends a word to a command line. What passes COMMAND_LINE_LIMIT is left out. */
#define COMMAND_LINE_LIMIT (4 * KIB)
void command_line_add(struct buf *line, const char *word);
