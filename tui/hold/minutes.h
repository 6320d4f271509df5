/* What a case keeps of holds: a remark for each hold and decision, and where the cgroup is. */
#pragma once

#include "core/base/arena.h"
#include "core/base/buf.h"
#include "core/case/case.h"
#include "core/model/remark.h"
#include "tui/hold/desk.h"

#define HOLD_TOPIC "hold"

/* The values of its remarks. */
#define HOLD_ARMED "armed"
#define HOLD_AFTER "held"            /* after an act that crossed the threshold */
#define HOLD_BEFORE "held-before"    /* a declared call, before it ran */
#define HOLD_TOLD "held-on-call"     /* for a call that may or may not have run */
#define HOLD_ASKED "held-on-request" /* by a person */
#define HOLD_MISSED "missed"         /* nothing was left to freeze */
#define HOLD_RESUMED "resumed"
#define HOLD_ENDED "ended"
#define HOLD_LAPSED "lapsed"   /* it came to an end with no decision */
#define HOLD_REFUSED "refused" /* an order from a process that has no say */

/* What a hold with this value does and does not prevent, in a sentence. */
const char *hold_caveat(const char *value);

struct open_hold {
    int32_t number;       /* counted from 1 in its trajectory; 0 if none awaits a decision */
    struct remark remark; /* its strings are in the arena */
};

MUST_USE bool minutes_read_hold(struct casefile *cf, int64_t trajectory, struct arena *arena,
                                struct open_hold *hold, struct error *err);

/* Appends "by USER (pid N) on the screen: REASON". */
void minutes_add_author(struct buf *out, const struct order *order, const struct ucred *sender);

/* Kept while a recording runs, so that one that was killed can be thawed. NULL forgets it. */
MUST_USE bool minutes_set_cgroup(struct casefile *cf, int64_t trajectory, const char *folder,
                                 struct error *err);
MUST_USE bool minutes_read_cgroup(struct casefile *cf, int64_t trajectory, struct arena *arena,
                                  const char **folder, struct error *err);
