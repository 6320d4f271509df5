/* Packs spans into export requests of bounded size. Start from zero. */
#pragma once

#include <jansson.h>

#include "tui/export/otlp/collector.h"

struct batch {
    struct collector *collector; /* NULL prints each request as a line */
    struct buf request;
    int64_t spans;
};

/* Takes over `span`, of which NULL means that memory ran out. */
MUST_USE bool batch_add(struct batch *batch, json_t *span, struct error *err);

/* Sends what it holds, if anything. */
MUST_USE bool batch_flush(struct batch *batch, struct error *err);
