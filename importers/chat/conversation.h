/* What the formats that hold a list of messages share: giving it an identity, and sending it. */
#pragma once

#include "core/base/map.h"
#include "importers/json/documents.h"

/* One file's conversations. Set `reading` and `format`, and zero the rest. */
struct conversations {
    const struct reading *reading;
    const struct format *format;
    struct map origins; /* that this file has used -> how often */
    struct arena arena; /* for the caller too; emptied by conversation_send */
};

enum conversation_kind {
    CONVERSATION_OPEN,     /* a later import may find it longer */
    CONVERSATION_REQUEST,  /* and so may a later record of the same file */
    CONVERSATION_FINISHED, /* it has been graded, and will not grow */
};

struct conversation {
    const struct document *document;
    enum conversation_kind kind;
    const struct node *messages; /* a list, or one prompt as a string; may be NULL */
    const struct node *reply;    /* a message or a list of items that follows them; may be NULL */
    struct trajectory about; /* `origin` is whatever the source has towards an id; may be NULL */
    struct score score;      /* of the whole trajectory, if it names a monitor */
};

void conversations_free(struct conversations *file);

MUST_USE bool conversation_send(struct conversations *file, const struct conversation *conversation,
                                struct error *err);

/* Calls documents_read with a `struct conversations` as the visitor's context. */
MUST_USE bool conversations_read(const struct reading *reading, const struct format *format,
                                 const struct document_shape *shape, document_visitor *visit,
                                 struct error *err);

/* A member's text in the file's arena, or "". `path` is as for node_at. */
const char *conversation_text(struct conversations *file, const struct node *object,
                              const char *path);
