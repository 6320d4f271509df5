/* What the kernel could see of one step. */
#pragma once

#include "core/case/read.h"

/* As case_read_coverage, but a step that ran before the recording is blind. */
MUST_USE bool read_step_coverage(struct casefile *cf, int64_t trajectory, int64_t step,
                                 struct arena *arena, struct coverage coverage[CLASS_COUNT],
                                 struct error *err);
