/* Reads a growing file, and can tell later whether what it read is still there. */
#pragma once

#include "importers/read/input.h"

enum rewrite {
    REWRITE_NONE,
    REWRITE_RETRACTED, /* only what was not yet settled has gone, and reading goes back to there */
    REWRITE_EDITED,
    REWRITE_TRUNCATED,
    REWRITE_REPLACED,
    REWRITE_DELETED,
};

struct witness;

/* Reads through a copy of `file`, from its start. Closing its source frees it. */
MUST_USE struct witness *witness_open(int file, bool may_retract, struct error *err);
struct source *witness_source(struct witness *witness);

/* Says that what has been read so far cannot be retracted. */
void witness_settle(struct witness *witness);

/* Takes over a descriptor of whatever is at the file's path now, or -1 for nothing. */
void witness_revisit(struct witness *witness, int file);

/*
 * What has happened to the bytes that were read. Any rewrite but a retraction is told once, and
 * ends the checking. A file that is moved, or replaced by one that starts the same, is read on.
 * Unless `is_last`, a large file is not compared every time.
 */
enum rewrite witness_check(struct witness *witness, bool is_last);

const char *rewrite_name(enum rewrite rewrite);
