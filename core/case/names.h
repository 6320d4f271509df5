/*
 * Reading the names and processes that events refer to. Joining them in SQL would cost a look-up
 * for each event, so they are cached, and a handle keeps the cache from one scan to the next.
 */
#pragma once

#include "core/case/case.h"
#include "core/model/event.h"

/* Each column is cached apart, so that one name of an event never evicts another. */
enum name_column {
    NAME_ARGV,
    NAME_PROGRAM,
    NAME_PATH,
    NAME_NAMED,
    NAME_TARGET,
    NAME_ADDRESS,
    NAME_COLUMNS
};

struct names;

/* NULL when memory runs out. */
MUST_USE struct names *names_open(struct casefile *cf, int64_t trajectory);

/* Hands the cache back to the handle, or frees it. */
MUST_USE bool names_close(struct names *names, struct error *err);

/* The key is not 0. The text is borrowed until the column's next look-up, and followed by a NUL. */
MUST_USE bool names_look_up(struct names *names, enum name_column column, int64_t key,
                            struct bytes *text, struct error *err);

/* Sets the event's process and its parent. */
MUST_USE bool names_set_process(struct names *names, int64_t key, struct event *event,
                                struct error *err);

/* Drops the handle's cache: before it closes, and when a rollback frees keys for other names. */
void names_forget(struct casefile *cf);
