/*
 * The three panes that describe one step: its transcript, its evidence, and why it scored as it
 * did. The step view has one of these, and the pair view two. It must not move once initialised.
 */
#pragma once

#include "tui/screen/view.h"
#include "tui/views/evidence_pane.h"
#include "tui/views/step_facts.h"
#include "tui/views/transcript.h"

/* In a narrower window, panes are stacked. */
#define LEAST_TWO_COLUMN_WIDTH 72

/* In the order in which every view shows them. */
enum detail_pane {
    DETAIL_TRANSCRIPT,
    DETAIL_WHY,
    DETAIL_EVIDENCE,
    DETAIL_PANES
};

struct detail {
    struct view *view;
    const struct shown_trajectory *shown;
    struct step_facts facts;
    struct document transcript;
    struct evidence_pane evidence;
    struct document why;
    enum transcript_form form;
    bool own_findings; /* leaves out those of other monitors than the one on show */
    size_t citation;   /* the one last gone to, counted from 1 through all findings; or 0 */
    struct pane *panes[DETAIL_PANES];
};

/* The keys of every view that holds a detail, for its table of bindings. */
/* clang-format off */
#define DETAIL_BINDINGS(hinted) \
    {PRESS_TAB, REQUEST_NEXT_PANE, hinted}, \
    {PRESS_BACK_TAB, REQUEST_PREVIOUS_PANE, false}, \
    {PRESS_ENTER, REQUEST_OPEN, true}, \
    {'z', REQUEST_ZOOM, hinted}, \
    {'J', REQUEST_NEXT_STEP, false}, \
    {'K', REQUEST_PREVIOUS_STEP, false}, \
    {'u', REQUEST_UNFOLD, false}, \
    {'r', REQUEST_RAW, false}, \
    {'w', REQUEST_PIVOT, hinted}
/* clang-format on */

/* Borrows the view that holds it, and the trajectory. */
void detail_init(struct detail *detail, struct view *view, const struct shown_trajectory *shown);

/* Shows a step, or step 0. The same step keeps its place. Sets the view busy if more is to read. */
MUST_USE bool detail_load(struct detail *detail, int64_t step, struct error *err);

/* For the view's `work`. Sets the view busy again if there is still more. */
MUST_USE bool detail_work(struct detail *detail, int64_t deadline_ns, struct error *err);

/* Serves the requests that concern one step, and ignores the rest. */
MUST_USE bool detail_handle(struct detail *detail, enum request request, struct error *err);

/* As detail_handle, where each row of the view's list is a step: it also turns and moves. */
MUST_USE bool detail_handle_list(struct detail *detail, enum request request, struct error *err);

/* The rows, heading included, in which that pane would show everything at this width. */
int detail_height(struct detail *detail, enum detail_pane which, int width);

/* Adds the step's score, and whose it is. */
void detail_add_verdict(struct line *note, const struct detail *detail);

MUST_USE bool detail_draw(struct detail *detail, enum detail_pane which, struct rect area,
                          struct error *err);

/* The pane that has the focus, or DETAIL_PANES if none of these does. */
enum detail_pane detail_focus(const struct detail *detail);

/* Draws WHY above KERNEL. Findings come first, but leave evidence its share of `area`. */
MUST_USE bool detail_draw_grounds(struct detail *detail, struct rect area, struct error *err);

/* Empties the panes, which can be loaded again. */
void detail_clear(struct detail *detail);
