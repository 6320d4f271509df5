/* What is being recorded into a case right now. */
#pragma once

#include "core/case/case.h"

/* Gives the key of the newest trajectory whose recorder still runs, or 0. */
MUST_USE bool case_find_live(struct casefile *cf, int64_t *key, struct error *err);

/* Whether this trajectory is live and its recorder still runs. */
MUST_USE bool case_is_being_recorded(struct casefile *cf, int64_t key, bool *runs,
                                     struct error *err);
