/* A step's evidence as nested lists, whose folds open without a script. */
#pragma once

#include "tui/views/evidence_pane.h"

/* The pane has no work left. Rows beyond a limit are only counted, unless they are cited. */
void html_evidence(struct buf *out, const struct evidence_pane *pane);
