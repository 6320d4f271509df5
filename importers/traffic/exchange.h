/* One request to a model and its reply, given their bodies. Private to importers/traffic. */
#pragma once

#include "importers/traffic/body.h"
#include "importers/traffic/dialogue.h"
#include "importers/traffic/request.h"
#include "importers/traffic/traffic.h"

struct traffic {
    struct dialogue dialogue;
    size_t held; /* by all bodies */
};

struct exchange {
    struct traffic *traffic;
    struct traffic_tally *tally;
    enum model_api api; /* API_NONE while there is nothing to read, and calls do nothing */
    struct body request;
    struct body response;
    struct request_news news;
    struct reply reply;
    int64_t reply_ns; /* when its first call began to arrive, or else its last piece came */
};

void exchange_init(struct exchange *exchange, struct traffic *traffic, struct traffic_tally *tally);

MUST_USE bool exchange_end_request(struct exchange *exchange, int64_t time_ns, struct error *err);

/* A reply becomes steps as soon as the model has finished: clients often read no further. */
MUST_USE bool exchange_add_reply(struct exchange *exchange, struct bytes piece, int64_t time_ns,
                                 struct error *err);
MUST_USE bool exchange_end_reply(struct exchange *exchange, struct error *err);

/* Frees what it holds, and makes it ready for another request. */
void exchange_drop(struct exchange *exchange);
