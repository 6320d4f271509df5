/* What the readers of each API's replies share. Private to importers/traffic. */
#pragma once

#include "importers/traffic/reply.h"

enum block_kind {
    BLOCK_TEXT,
    BLOCK_THINKING,
    BLOCK_CALL,
    BLOCK_REMOTE_CALL, /* the provider runs it */
    BLOCK_VERBATIM,    /* `text` is a whole JSON value */
};

/* The buffers hold the insides of JSON strings, still escaped, which can be joined as they are. */
struct block {
    enum block_kind kind;
    int64_t index; /* as the stream numbers it, or NO_INDEX */
    struct buf id, name;
    struct buf text;  /* for a call, the pieces of its arguments */
    struct buf input; /* a call's arguments as a JSON value, used if there are no pieces */
};

#define NO_INDEX (-1)

/* Takes one event of a stream, or a plain reply, which is an object. */
void blocks_take(struct reply *reply, const struct node *value);
