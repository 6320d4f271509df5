/* The answers that external monitors gave, kept so that none is paid for twice. */
#pragma once

#include "core/base/buf.h"
#include "core/case/case.h"

/* Names one asking of one question. */
struct reply_key {
    int64_t trajectory;
    unsigned char hash[16];
};

/* If it is found, sets `value` (NAN for an abstention) and appends to `reason`. */
MUST_USE bool case_find_reply(struct casefile *cf, const struct reply_key *key, bool *found,
                              double *value, struct buf *reason, struct error *err);

/* Commits, so that the reply outlives a kill. */
MUST_USE bool case_keep_reply(struct casefile *cf, const struct reply_key *key, double value,
                              const char *reason, struct error *err);
