/*
 * A view is a table of callbacks. Its struct starts with a `struct view`; its opener gets it from
 * view_new and hands it to screen_push. Moving, searching, help and going back are the screen's
 * work. A callback that fails has its error shown at the foot, and the screen carries on.
 */
#pragma once

#include "core/budget/budget.h"
#include "core/case/case.h"
#include "tui/screen/keys.h"
#include "tui/widgets/pane.h"

struct screen;
struct view;

struct view_class {
    const char *name; /* heads its keys in the help */
    size_t size;      /* of the view's struct */
    const struct binding *bindings;
    struct pane_rows rows; /* of its list, if it has one. Their owner is the view. */
    enum request opener;   /* asked for again, this loads the view afresh and opens no second one */

    /* Fills `area`, which is blank: the whole window but for its last row. */
    bool (*draw)(struct view *view, struct rect area, struct error *err);

    /* The rest are optional. This one gets the requests that its own bindings make. */
    bool (*handle)(struct view *view, enum request request, struct error *err);

    /* Reads the case: before the first draw, and whenever the case or the monitor has changed. */
    bool (*load)(struct view *view, struct error *err);

    /* The user moved within the focused pane. */
    bool (*moved)(struct view *view, struct error *err);

    /*
     * Called between keys while `busy` is set. Works until clock_steady_ns passes `deadline_ns`,
     * and clears `busy` when it is done. The view is drawn again every few slices.
     */
    bool (*work)(struct view *view, int64_t deadline_ns, struct error *err);

    /* The trajectory and step that are selected, on which the general keys act. */
    struct place (*place)(const struct view *view);

    /* Releases what the view holds. The screen frees the view itself. */
    void (*close)(struct view *view);

    bool can_stop; /* Esc clears `busy`, and only a second one goes back */
};

struct view {
    const struct view_class *class;
    struct pane list;
    struct pane *focus; /* where moves and searches go: at first the list, or else NULL */
    bool zoomed;        /* that pane has the whole window */
    bool busy;
    bool unready;      /* only while busy: it is getting what its keys act on, so those wait */
    double progress;   /* 0 to 1, shown while it is busy */
    int64_t reload_ns; /* if not 0, it loads again when clock_steady_ns has passed this */

    /* For a pane too long to hold: `load` fills it with this part. A search goes through all. */
    size_t part;
    size_t part_count;

    /* The screen sets these. */
    struct screen *screen;
    struct casefile *cf;
    struct view *below;
    bool stale;
    bool is_stopover; /* opened at a finding, and gives way to the next one */
};

/* What the user has chosen, which holds in every view. */
struct choices {
    char *monitor;        /* NULL for each trajectory's default; set with screen_choose_monitor */
    int64_t marked;       /* the trajectory that waits for another to be compared with, or 0 */
    struct budget budget; /* the last one chosen; zeroed until there is one */
    struct place noted;   /* what the note being typed is about */
};

/* A zeroed struct of the class's size, with its `struct view` filled in. NULL on failure. */
MUST_USE void *view_new(struct screen *screen, const struct view_class *class, struct error *err);

/* Takes over `view`, even on failure, then loads and shows it. Going back returns to this place. */
MUST_USE bool screen_push(struct screen *screen, struct view *view, struct error *err);

/* Closes and frees the view on show. */
void screen_pop(struct screen *screen);

/* Gives the focus to the next of `panes`, or the previous, going round. */
void view_turn_focus(struct view *view, struct pane *const *panes, size_t count, bool backwards);

/* Zeroed if the view has no place. */
struct place view_place(const struct view *view);

/* Takes a row off `area` for the list's heading, and frees `note`, which may be NULL. */
void view_draw_heading(const struct view *view, struct rect *area, const char *title,
                       struct line *note);

MUST_USE bool view_draw_list(struct view *view, struct rect area, struct error *err);

/* For `load`: one slice of `work`, so that a small case is answered before anything is drawn. */
MUST_USE bool view_start_work(struct view *view, struct error *err);

/* Makes the view busy and unready, for a `work` that then calls view_read_whole. */
void view_await(struct view *view);

/*
 * Runs a read of the case that cannot be sliced. A key makes it fail and leaves the view unready,
 * so that `work` is called again after that key.
 */
typedef bool whole_read(struct view *view, struct error *err);
MUST_USE bool view_read_whole(struct view *view, whole_read *read, struct error *err);

/* The view on show. */
struct view *screen_top(const struct screen *screen);

struct choices *screen_choices(struct screen *screen);

/* Copies the name, which may be NULL, and has every view load again. */
MUST_USE bool screen_choose_monitor(struct screen *screen, const char *monitor, struct error *err);

/* Has every view load again before it is next drawn: for changes made through this handle. */
void screen_reload(struct screen *screen);

/* What was last searched for, to be highlighted; "" if nothing was. */
const char *screen_needle(const struct screen *screen);
MUST_USE bool screen_set_needle(struct screen *screen, const char *text, struct error *err);

/* Shows a message at the foot until the next key. */
void screen_say(struct screen *screen, const char *format, ...) PRINTF_LIKE(2, 3);

/* Asks for a line of text at the foot. `label` must outlive the prompt. Esc calls nothing. */
typedef bool prompt_answer(struct view *view, const char *text, struct error *err);
void screen_ask(struct screen *screen, const char *label, prompt_answer *answer);

/* Puts text, which may be NULL, into the prompt just asked, for the user to edit. */
void screen_suggest(struct screen *screen, const char *text);
