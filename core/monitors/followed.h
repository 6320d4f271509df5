/* The transcripts that a recording took its steps from, and the events that alter them. */
#pragma once

#include "core/base/map.h"
#include "core/model/event.h"

/* Zero it to start. */
struct followed {
    struct map files;
    struct map folders; /* above them */
};

/* False when memory runs out. */
MUST_USE bool followed_add(struct followed *followed, const char *path);

/* If the event alters one, appends an act such as "transcript rename /srv/log.jsonl". */
bool followed_describe(const struct followed *followed, const struct event *event, struct buf *act);

void followed_free(struct followed *followed);
