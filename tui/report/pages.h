/* The two kinds of report. Each appends a whole page. */
#pragma once

#include "tui/budget/appraisal.h"

/* `monitor` leads in the explanations, and must have scored it; NULL chooses as the screen does. */
MUST_USE bool write_trajectory_page(struct buf *out, struct casefile *cf, int64_t trajectory,
                                    const char *monitor, struct error *err);

/* The appraisal has had its flags read. */
MUST_USE bool write_budget_page(struct buf *out, struct casefile *cf, struct appraisal *appraisal,
                                struct error *err);
