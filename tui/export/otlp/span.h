/* One span in OTLP's JSON encoding, of bounded size. A lack of memory shows in span_finish. */
#pragma once

#include <jansson.h>

#include "core/base/common.h"

/* An attribute that would take a span's attributes beyond this is dropped, and counted. */
#define SPAN_MOST_SIZE MIB

/* A longer text is cut. */
#define SPAN_MOST_TEXT (64 * KIB)

enum span_role {
    ROLE_AGENT,
    ROLE_REPLY,
    ROLE_TOOL,
    ROLE_EVENT,
};

/* With the trajectory's id, all that a span's id is derived from. */
struct span_key {
    enum span_role role;
    int64_t number; /* of its step or event */
};

struct span_frame {
    const char *trajectory; /* its id */
    struct span_key key;
    struct span_key parent; /* the agent's span has none */
    const char *operation;  /* with `subject`, which may be NULL, its name */
    const char *subject;
    int64_t start_ns;
    int64_t end_ns;
};

struct outgoing_span {
    json_t *object;
    json_t *attributes;
    json_t *cut; /* the names of what was cut */
    size_t size;
    int64_t dropped;
};

struct outgoing_span span_start(struct span_frame frame);

/* Takes over `value`, of which NULL means that memory ran out. JSON's null adds nothing. */
void span_put(struct outgoing_span *span, const char *key, json_t *value);

/* Likewise for a text that the caller has bounded, and that a cut would spoil. */
void span_put_whole(struct outgoing_span *span, const char *key, json_t *value);

/* As span_put for each member, as PREFIX.MEMBER, through nested objects. Skips empty lists. */
void span_put_members(struct outgoing_span *span, const char *prefix, json_t *object);

void span_note_cut(struct outgoing_span *span, const char *name);
void span_fail(struct outgoing_span *span, const char *type);

/* NULL if memory ran out. */
json_t *span_finish(struct outgoing_span *span);
