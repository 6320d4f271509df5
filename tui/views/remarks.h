/* The recorder's remarks, as the views show them. */
#pragma once

#include "core/case/case.h"
#include "tui/widgets/document.h"

/* Adds a mark if a remark on this step, or for 0 on the trajectory, deserves attention. */
MUST_USE bool line_remark_mark(struct line *line, struct casefile *cf, int64_t trajectory,
                               int64_t step, struct error *err);

/*
 * Adds a step's remarks, those that deserve attention first. Of the trajectory's, step 0 gets all
 * and the others only those.
 */
MUST_USE bool document_add_remarks(struct document *document, struct casefile *cf,
                                   int64_t trajectory, int64_t step, struct error *err);
