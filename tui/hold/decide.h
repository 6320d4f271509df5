/* Giving an order to a recording, from the command line or the screen. */
#pragma once

#include "core/case/case.h"
#include "tui/hold/desk.h"

/*
 * The recording that an order with no id is for: the one that is held, or else the one that runs.
 * None or several is an error.
 */
MUST_USE bool decide_whom(struct casefile *cf, int64_t *trajectory, struct error *err);

/*
 * Asks the recorder or, if that is dead, thaws or kills the cgroup that it left. Whether or not
 * this succeeds, `reply` says what came of it.
 */
MUST_USE bool decide(struct casefile *cf, int64_t trajectory, const struct order *order,
                     struct error *reply);
