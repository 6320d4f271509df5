/* A detail's WHY pane: the step's findings and scores, and the way from them to their events. */
#pragma once

#include "tui/views/detail.h"

/* Fills the pane, which must be empty, from the detail's facts. */
void why_fill(struct detail *detail);

/* Puts KERNEL's cursor on the next event that a finding cites, or the previous, going round. */
void why_go_to_citation(struct detail *detail, bool backwards);
