/* Makes steps of the requests and replies of all connections. Private to importers/traffic. */
#pragma once

#include "importers/steps/chat.h"
#include "importers/traffic/reply.h"

/* Must not move once it is started. */
struct dialogue {
    struct reading reading;
    struct damage damage;
    struct chat chat;
    struct buf text;
    struct nodes nodes;
};

MUST_USE bool dialogue_start(struct dialogue *dialogue, struct sink *sink, struct error *err);

/* These take the members of a struct request_news. They fail only if the sink or memory does. */
MUST_USE bool dialogue_add_results(struct dialogue *dialogue, const struct buf *results,
                                   int64_t time_ns, struct error *err);
MUST_USE bool dialogue_add_reply(struct dialogue *dialogue, const struct buf *prompt,
                                 const struct reply *reply, int64_t time_ns, struct error *err);

void dialogue_free(struct dialogue *dialogue);
