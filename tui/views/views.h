/* How each view is opened. Each lives in the file of its name, on top of the view on show. */
#pragma once

#include "core/budget/budget.h"
#include "core/case/assessment.h"
#include "tui/screen/view.h"

/* Opens the view that a general key asks for, if there is one: see the table in views.c. */
MUST_USE bool views_open(struct screen *screen, enum request request, struct error *err);

/* Whether a general request is worth a hint in `view`. */
bool views_offer(const struct view *view, enum request request);

MUST_USE bool trajectories_view_open(struct screen *screen, struct error *err);

/* What the list, which lies below every other view, holds: filtered and in its order. */
const struct key_list *trajectories_listed(const struct screen *screen);

/* The dataset that the list shows, if it has both honest runs and attacks; otherwise NULL. */
const char *trajectories_dataset(const struct screen *screen);

MUST_USE bool hits_view_ask(struct screen *screen, struct error *err);
MUST_USE bool help_view_open(struct screen *screen, struct error *err);
MUST_USE bool visibility_view_open(struct screen *screen, struct error *err);
MUST_USE bool budget_view_open(struct screen *screen, struct error *err);
MUST_USE bool queue_view_open(struct screen *screen, struct error *err);

/* For these two, the question's strings must outlive the view. */
MUST_USE bool queue_view_ask(struct screen *screen, const struct question *question,
                             struct budget budget, struct error *err);
MUST_USE bool ties_view_open(struct screen *screen, const struct question *question,
                             struct budget budget, struct error *err);

/* Opens a trajectory at a step. For step 0, it opens at the start or, if live, follows the end. */
MUST_USE bool steps_view_open(struct screen *screen, int64_t trajectory, int64_t step,
                              struct error *err);

/* Opens a step, or the row of no step, with the cursor on an event unless that is 0. */
MUST_USE bool steps_view_open_event(struct screen *screen, struct place place, int64_t event,
                                    struct error *err);

/* Sums up a trajectory. */
MUST_USE bool summary_view_open(struct screen *screen, struct place place, struct error *err);

/* Looks for `subject` in the whole case, starting in the trajectory it came from, if any. */
MUST_USE bool pivot_view_open(struct screen *screen, const char *subject,
                              const struct stored_trajectory *origin, struct error *err);

/* Asks what to look for, and then does so. */
MUST_USE bool pivot_view_ask(struct screen *screen, struct error *err);

/* Opens a step's whole text, or its raw records. */
MUST_USE bool text_view_open(struct screen *screen, struct place place, bool raw,
                             struct error *err);

/*
 * Opens two trajectories side by side, at the left one's step or, if that is 0, the right one's.
 * Given both steps, it shows those two with the sides unlocked, whether or not they align.
 */
MUST_USE bool pair_view_open(struct screen *screen, struct place left, struct place right,
                             struct error *err);

/* Opens a run beside its counterpart, the honest one on the left, or says why it has none. */
MUST_USE bool pair_view_match(struct screen *screen, struct place place, struct error *err);

/* Marks a trajectory or, if another is marked, opens the two side by side. */
MUST_USE bool pair_view_mark(struct screen *screen, struct place place, struct error *err);

/* Replaces the view on show with the attack listed after `from`, or before, and its pair. */
MUST_USE bool pair_view_turn(struct screen *screen, int64_t from, bool backwards,
                             struct error *err);

/* Lists the effects that only one of the two had. */
MUST_USE bool contrast_view_open(struct screen *screen, int64_t left, int64_t right,
                                 struct error *err);

/* Opens a trajectory under two monitors. */
MUST_USE bool disagreement_view_open(struct screen *screen, struct place place, struct error *err);

/* A view's `handle` that serves REQUEST_OPEN with the step view, at the view's place. */
MUST_USE bool open_selected_place(struct view *view, enum request request, struct error *err);
