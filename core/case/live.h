/* What is being recorded into a case right now. */
#pragma once

#include "core/case/read.h"

/* Gives the key of the newest trajectory whose recorder still runs, or 0. */
MUST_USE bool case_find_live(struct casefile *cf, int64_t *key, struct error *err);

/* Whether this trajectory is live and its recorder still runs. */
MUST_USE bool case_is_being_recorded(struct casefile *cf, int64_t key, bool *runs,
                                     struct error *err);

/* Appends the keys of the trajectories that are marked live, whether or not their recorders run. */
MUST_USE bool case_select_live(struct casefile *cf, struct key_list *keys, struct error *err);
