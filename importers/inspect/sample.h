/*
 * What is kept of one Inspect sample while it streams past. Its steps cannot be sent sooner, since
 * their times and their long strings come after the messages. Start from a zeroed one.
 */
#pragma once

#include "core/base/map.h"
#include "importers/json/cursor.h"

/* When a call ran. */
struct window {
    int64_t start_ns;
    int64_t end_ns;
    struct window *next; /* of the same call id */
};

struct sample {
    struct buf members; /* the small ones, as a JSON object that is not closed yet */
    struct {
        ARRAY_OF(struct bytes);
    } messages;
    struct map attachments; /* name -> its JSON string, or NULL while it is only wanted */
    struct map windows;     /* call id -> its queue of windows */
    struct arena arena;
};

/* JSON with the text that its nodes point into. Start from a zeroed one. */
struct held_json {
    struct buf text;
    struct nodes nodes;
};

void sample_free(struct sample *sample);
void held_json_free(struct held_json *json);

/* Visitors, whose context is the sample: for its members, its messages and its events. */
cursor_visitor sample_take_member;
cursor_visitor sample_take_message;
cursor_visitor sample_take_event;

/* Keeps the attachment of that name, if anything may refer to it. */
cursor_visitor sample_take_attachment;

/* Scans kept JSON with its attachments put in place, and notes any that is missing. */
MUST_USE bool sample_resolve(const struct sample *sample, struct bytes json, struct held_json *out,
                             struct damage *damage, struct error *err);

/* Takes the next window of that call id. Its times are 0 if there is none. */
struct window sample_next_window(struct sample *sample, const char *call_id);
