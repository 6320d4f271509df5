/* Hashes of content (BLAKE2b), taken as facts are stored. docs/case-format.md defines them. */
#pragma once

#include "core/model/event.h"
#include "core/model/step.h"

struct seal {
    unsigned char bytes[16];
};

struct chain {
    unsigned char bytes[32];
};

/* A stable 64-bit id for a name within a scope. */
uint64_t stable_id(const char *scope, const char *name);

struct seal seal_bytes(struct bytes bytes);
struct seal seal_call(const struct step *step);
struct seal seal_result(const struct step_result *result, struct bytes text, struct bytes raw);

/* Extends the chain by one event, and returns the first 32 bits of its new end. */
int32_t seal_event(struct chain *chain, const struct event *event);
