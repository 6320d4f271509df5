/* How a step is worded in a list, on the screen and by the commands. */
#pragma once

#include "core/case/caption.h"
#include "tui/views/step_facts.h"
#include "tui/widgets/line.h"

/* These two add the few words that stand for a step in a list. */
void line_caption(struct line *line, const struct caption *caption);
void line_step_summary(struct line *line, const struct step *step,
                       const struct stored_trajectory *trajectory);

/* Adds a step's row of a list: its number, score, bar, audit and finding marks, and summary. */
MUST_USE bool line_step(struct line *line, struct casefile *cf,
                        const struct shown_trajectory *shown, int64_t step, int width,
                        struct error *err);
