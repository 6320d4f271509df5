/* When `score` last ran a monitor on a trajectory, by which a merge knows the newer scoring. */
#pragma once

#include "core/case/read.h"

/* Stamps that monitor's scorings of these trajectories with the present, and commits. */
MUST_USE bool case_stamp_scorings(struct casefile *cf, const struct key_list *keys,
                                  const char *monitor, struct error *err);

/* For this folder. A time of 0 is none: the scoring came with an import or a recording. */
MUST_USE bool stamp_put(struct casefile *cf, int64_t trajectory, const char *monitor,
                        int64_t time_ns, struct error *err);

/* In SQL, the stamp of the row of `scoring`. */
#define SCORING_STAMP                                                                              \
    "coalesce((SELECT CAST(s.value AS INTEGER) FROM setting s WHERE s.name ="                      \
    " printf('scored:%d:%d', scoring.trajectory, scoring.monitor)), 0)"
