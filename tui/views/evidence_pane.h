/* What the kernel saw during one step, as a tree with folds. It must not move once initialised. */
#pragma once

#include "core/evidence/lifetimes.h"
#include "core/evidence/outline.h"
#include "core/evidence/reader.h"
#include "tui/widgets/document.h"

struct evidence_pane {
    struct pane pane;
    struct evidence_reader reader;
    struct outline outline;
    struct lifetimes lifetimes;
    struct step awaiting; /* the number and start of a step whose survivors are yet to be listed */
    struct document caveats;                    /* what is blind, lost or still running */
    const struct stored_trajectory *trajectory; /* borrowed */
    bool blind;                                 /* to everything */
    int64_t wanted; /* the event on which the cursor is to be put when it has been read, or 0 */
    bool placed;    /* the cursor has been put on the first finding */
    bool unframed;  /* and the pane is yet to be scrolled to the others */
};

void evidence_pane_init(struct evidence_pane *self);

/* Turns to a step, which is NULL for the events that belong to none, or refreshes the same one. */
MUST_USE bool evidence_pane_load(struct evidence_pane *self, struct casefile *cf,
                                 const struct stored_trajectory *trajectory,
                                 const struct step *step, const struct finding_list *findings,
                                 struct error *err);

bool evidence_pane_has_work(const struct evidence_pane *self);

/* Reads on until there is no work or the deadline has passed. */
MUST_USE bool evidence_pane_work(struct evidence_pane *self, struct casefile *cf,
                                 int64_t deadline_ns, struct error *err);

/* Opens or closes the selected row's fold, or all folds. */
MUST_USE bool evidence_pane_toggle(struct evidence_pane *self, struct error *err);
MUST_USE bool evidence_pane_toggle_all(struct evidence_pane *self, struct error *err);

/* Puts the cursor on a flagged or sought event, now or when it has been read. */
void evidence_pane_go_to(struct evidence_pane *self, int64_t event);

/* The selected row's node; NULL if there are no rows. */
const struct evidence_node *evidence_pane_selected(const struct evidence_pane *self);

/* Adds how many events there are, and their usual link. */
void evidence_pane_add_note(struct line *note, const struct evidence_pane *self);

MUST_USE bool evidence_pane_draw(struct evidence_pane *self, struct rect area, bool focused,
                                 const char *needle, struct error *err);
void evidence_pane_free(struct evidence_pane *self);

/* evidence_row.c: adds one row of the outline, laid out for `width` cells. */
void evidence_pane_add_row(const struct evidence_pane *self, const struct outline_row *row,
                           int width, struct line *line);

/* The link that most of the step's events have. The heading names it; rows name any other. */
enum link evidence_pane_usual_link(const struct evidence_pane *self);
