/*
 * Scrolling and selection, for every list and text on the screen. A pane holds no rows: it asks
 * its owner for the few that are visible.
 */
#pragma once

#include "core/base/error.h"
#include "tui/widgets/draw.h"

/* A trajectory, and a step of it or 0. */
struct place {
    int64_t trajectory;
    int64_t step;
};

/* The most steps that one row can stand for. */
#define ROW_SIDES 2

struct pane_rows {
    /* Adds row `index` to `line`, laid out for `width` cells. */
    bool (*format)(void *owner, size_t index, int width, struct line *line, struct error *err);

    /* Optional: searches what the row stands for. Otherwise its formatted text is searched. */
    bool (*contains)(void *owner, size_t index, const char *needle, bool *found, struct error *err);

    bool selectable; /* has a cursor, drawn in a column of its own; if not, it only scrolls */

    /* Optional: the step on one side of a row, or trajectory 0. A search reads all of each. */
    struct place (*place)(const void *owner, size_t index, int side);

    /* Optional: appends the pane's whole text, escaped but not wrapped. */
    void (*add_whole)(const void *owner, struct buf *out);
};

/* The owner sets the first two members, and the count through pane_set_count. */
struct pane {
    const struct pane_rows *rows;
    void *owner;
    size_t count;
    size_t top;
    size_t cursor;    /* less than the count, or 0 */
    int height;       /* when last drawn */
    struct rect area; /* likewise */
};

/* The cells that a selectable pane keeps for its cursor. */
#define PANE_GUTTER 1

void pane_set_count(struct pane *pane, size_t count);

/* Moves the cursor to a row or, where there is no cursor, scrolls to it. Stops at the ends. */
void pane_select(struct pane *pane, size_t index);
void pane_move(struct pane *pane, int64_t rows);

/* `needle` is highlighted, and may be NULL. */
MUST_USE bool pane_draw(struct pane *pane, struct rect area, bool focused, const char *needle,
                        struct error *err);

/* Adds "3/40" for a cursor, "1-9/40" for a text that does not fit in `height`, or nothing. */
void pane_add_position(const struct pane *pane, int height, struct line *line);

/* Takes a row off `area` for a heading that ends with that position. `note` may be NULL. */
void pane_draw_heading(const struct pane *pane, struct rect *area, const char *title, bool focused,
                       struct line *note);

/* Ignores case. */
MUST_USE bool pane_row_contains(const struct pane *pane, size_t index, const char *needle,
                                bool *found, struct error *err);
