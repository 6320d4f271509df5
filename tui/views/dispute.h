/* One trajectory under two monitors, as the screen and `disagree` both show it. */
#pragma once

#include "core/compare/disagreement.h"
#include "tui/views/step_facts.h"
#include "tui/widgets/line.h"

/* Start from a zeroed one, with each side's key set, and its monitor if one is wanted. */
struct dispute {
    struct shown_trajectory shown[SIDE_COUNT];
    struct disagreement_list rows;
};

/* Reads it again. A side whose monitor has not scored the run gets another. */
MUST_USE bool dispute_load(struct dispute *dispute, struct casefile *cf, struct error *err);

/* Gives a side the next monitor, passing over the other side's. Load it afterwards. */
MUST_USE bool dispute_turn(struct dispute *dispute, struct casefile *cf, enum side side,
                           struct error *err);
void dispute_free(struct dispute *dispute);

void line_dispute_titles(struct line *line, const struct dispute *dispute);
MUST_USE bool line_dispute_row(struct line *line, struct casefile *cf,
                               const struct dispute *dispute, size_t index, struct error *err);
