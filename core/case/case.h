/*
 * A case: the one SQLite file that holds everything. docs/case-format.md describes it.
 * A handle belongs to one thread. Any number of processes may have the same case open.
 */
#pragma once

#include "core/base/error.h"

struct casefile;

enum case_mode {
    CASE_EXISTING, /* a missing file is an error */
    CASE_CREATE,   /* a missing file is created with mode 0600, and its folders with 0700 */
};

/* A file that is no case, or comes from a newer version, is refused and left untouched. */
MUST_USE struct casefile *case_open(const char *path, enum case_mode mode, struct error *err);

/*
 * Opens a case without writing to it or beside it, not even to migrate it. One that no process has
 * open is read without locks.
 */
MUST_USE struct casefile *case_open_read_only(const char *path, struct error *err);

/* An empty case that vanishes when it is closed. It spills to disk, so it may be large. */
MUST_USE struct casefile *case_open_temporary(struct error *err);

/* A temporary case that starts as a copy of `image`, the bytes of a case file. */
MUST_USE struct casefile *case_open_image(struct bytes image, struct error *err);

/* Drops whatever was not committed. Accepts NULL. */
void case_close(struct casefile *cf);

/* NULL for a temporary case. */
const char *case_path(const struct casefile *cf);

/* Whether another handle has committed since the last call. Cheap enough to poll. */
bool case_changed(struct casefile *cf);

/*
 * Writes go between case_begin, which waits for other writers, and case_commit. Transactions do
 * not nest: case_begin inside one, and case_commit outside one, do nothing.
 */
MUST_USE bool case_begin(struct casefile *cf, struct error *err);
MUST_USE bool case_commit(struct casefile *cf, struct error *err);
void case_rollback(struct casefile *cf);

/* How this handle's transactions have ended. SQLite rolls back by itself when a disk is full. */
struct case_history {
    int64_t commits;
    int64_t rollbacks;
};

struct case_history case_history(const struct casefile *cf);

/* Whether the open transaction has kept other writers waiting long enough to be committed. */
bool case_commit_due(const struct casefile *cf);

/* While this is set no commit is due, and other writers wait: for what must be all or nothing. */
void case_keep_turn(struct casefile *cf, bool keep);

/* Commits and begins again if that is due. Long jobs call it wherever the case is consistent. */
MUST_USE bool case_take_turns(struct casefile *cf, struct error *err);

/* Small values that the case remembers. A missing one reads as NULL; NULL removes one. */
struct arena;
MUST_USE bool case_get_setting(struct casefile *cf, const char *name, struct arena *arena,
                               const char **value, struct error *err);
MUST_USE bool case_set_setting(struct casefile *cf, const char *name, const char *value,
                               struct error *err);

/* The format that new cases have, which is the newest that can be read. */
int case_format_version(void);

/* That of the SQLite library in use. */
const char *case_engine_version(void);
