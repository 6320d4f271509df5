#include "tui/widgets/pane.h"

#include <string.h>

/* Rows kept in sight beyond the cursor, in a pane tall enough to spare them. */
enum {
    MARGIN = 2,
};

static size_t last_row(const struct pane *pane)
{
    return pane->count > 0 ? pane->count - 1 : 0;
}

static size_t last_top(const struct pane *pane, int height)
{
    size_t visible = (size_t)MAX(height, 1);

    return pane->count > visible ? pane->count - visible : 0;
}

void pane_set_count(struct pane *pane, size_t count)
{
    pane->count = count;
    pane->cursor = MIN(pane->cursor, last_row(pane));
    pane->top = MIN(pane->top, last_row(pane));
}

void pane_select(struct pane *pane, size_t index)
{
    pane->cursor = MIN(index, last_row(pane));
    if (!pane->rows->selectable)
        pane->top = MIN(pane->cursor, last_top(pane, pane->height));
}

void pane_move(struct pane *pane, int64_t rows)
{
    int64_t from = (int64_t)(pane->rows->selectable ? pane->cursor : pane->top);

    pane_select(pane, (size_t)MAX(from + rows, 0));
}

static void reveal_cursor(struct pane *pane)
{
    size_t height = (size_t)pane->height;
    size_t margin = MIN(height / 4, MARGIN);

    if (pane->cursor < pane->top + margin)
        pane->top = pane->cursor - MIN(pane->cursor, margin);
    else if (pane->cursor + margin >= pane->top + height)
        pane->top = pane->cursor + margin + 1 - height;
}

bool pane_draw(struct pane *pane, struct rect area, bool focused, const char *needle,
               struct error *err)
{
    struct line line = {0};
    bool selectable = pane->rows->selectable;
    bool ok = true;

    pane->area = area;
    pane->height = MAX(area.height, 1);
    if (selectable)
        reveal_cursor(pane);
    pane->top = MIN(pane->top, last_top(pane, pane->height));

    struct rect gutter = take_left(&area, selectable ? PANE_GUTTER : 0);

    for (size_t index = pane->top; ok && index < pane->count && area.height > 0; index++) {
        bool current = selectable && index == pane->cursor;

        if (current)
            line_symbol(&line, focused ? STYLE_ACCENT : STYLE_MUTED, SYMBOL_CURSOR);
        draw_line(&gutter, &line);
        ok = pane->rows->format(pane->owner, index, area.width, &line, err);
        line_highlight(&line, needle);
        if (current && focused)
            draw_selected_line(&area, &line);
        else
            draw_line(&area, &line);
    }
    line_free(&line);
    return ok;
}

void pane_add_position(const struct pane *pane, int height, struct line *line)
{
    size_t top = MIN(pane->top, last_top(pane, height));

    if (pane->rows->selectable && pane->count > 0)
        line_printf(line, STYLE_MUTED, "%zu/%zu", pane->cursor + 1, pane->count);
    else if (height > 0 && pane->count > (size_t)height)
        line_printf(line, STYLE_MUTED, "%zu-%zu/%zu", top + 1, top + (size_t)height, pane->count);
}

void pane_draw_heading(const struct pane *pane, struct rect *area, const char *title, bool focused,
                       struct line *note)
{
    struct line position = {0};

    pane_add_position(pane, area->height - 1, &position);
    draw_heading(area, title, focused, note, &position);
    line_free(&position);
}

bool pane_row_contains(const struct pane *pane, size_t index, const char *needle, bool *found,
                       struct error *err)
{
    if (pane->rows->contains)
        return pane->rows->contains(pane->owner, index, needle, found, err);

    struct line line = {0};
    bool ok = pane->rows->format(pane->owner, index, LINE_MOST_CELLS, &line, err);

    if (ok && line_failed(&line))
        ok = fail_memory(err);
    *found = ok && strcasestr(buf_text(&line.text), needle);
    line_free(&line);
    return ok;
}
