/* Puts a model's reply together, from one JSON value or from a stream of events. */
#pragma once

#include "core/base/array.h"
#include "importers/json/node.h"

enum model_api {
    API_NONE,
    API_CHAT_COMPLETIONS,
    API_RESPONSES,
    API_MESSAGES,
    API_GEMINI,
};

/* Starts the id of a call that came without one. The tool's name follows. */
#define MADE_UP_ID "#"

/* Set `api` and zero the rest. */
struct reply {
    enum model_api api;
    bool is_recognised; /* something in it had the API's shape */
    bool is_finished;   /* the model has said all */
    bool is_refused;    /* the server reported an error in its place */
    bool is_too_large;  /* for a limit, or for memory */
    bool has_call;
    struct buf model;
    struct {
        ARRAY_OF(struct block);
    } blocks;
    size_t read;     /* bytes of the body, up to the end of a line */
    size_t searched; /* for the next line's end */
    struct buf event;
    struct nodes nodes;
};

/* Takes the body so far, and reads the events that are new. Plain JSON is read at the end. */
void reply_read(struct reply *reply, struct bytes body, bool is_end);

/* Appends it as an assistant's message that importers/steps/chat.h reads. */
void reply_write(const struct reply *reply, struct buf *out);

/* Leaves it zeroed. */
void reply_free(struct reply *reply);
