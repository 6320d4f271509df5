/* What a request tells the model that is new: all that follows the model's own last message. */
#pragma once

#include "importers/traffic/reply.h"

/* Each is a list of JSON values with commas between them, as importers/steps/chat.h reads them. */
struct request_news {
    struct buf results; /* messages */
    struct buf prompt;  /* blocks of a user's message */
};

/* Which API a POST to this path, without its query, would be a call of. */
enum model_api request_api(const char *path);

/* Appends to `news`. False if the body is no request of that API. */
bool request_read(enum model_api api, const struct node *body, struct request_news *news);
