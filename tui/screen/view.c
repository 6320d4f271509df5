/* What the screen does for any one view. */
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/case/interrupt.h"
#include "tui/screen/state.h"
#include "tui/screen/terminal.h"

void *view_new(struct screen *screen, const struct view_class *class, struct error *err)
{
    struct view *view = calloc(1, class->size);

    if (!view) {
        (void)fail_memory(err);
        return NULL;
    }
    view->class = class;
    view->screen = screen;
    view->cf = screen->cf;
    view->list = (struct pane){.rows = &class->rows, .owner = view};
    view->focus = class->rows.format ? &view->list : NULL;
    return view;
}

bool view_load(struct view *view, struct error *err)
{
    view->stale = false;
    view->reload_ns = 0;
    return !view->class->load || view->class->load(view, err);
}

bool view_moved(struct view *view, struct error *err)
{
    return !view->class->moved || view->class->moved(view, err);
}

struct place view_place(const struct view *view)
{
    return view->class->place ? view->class->place(view) : (struct place){0};
}

void view_turn_focus(struct view *view, struct pane *const *panes, size_t count, bool backwards)
{
    for (size_t i = 0; i < count; i++) {
        if (panes[i] == view->focus) {
            view->focus = panes[(i + (backwards ? count - 1 : 1)) % count];
            return;
        }
    }
}

void view_draw_heading(const struct view *view, struct rect *area, const char *title,
                       struct line *note)
{
    pane_draw_heading(&view->list, area, title, view->focus == &view->list, note);
    if (note)
        line_free(note);
}

bool view_draw_list(struct view *view, struct rect area, struct error *err)
{
    return pane_draw(&view->list, area, view->focus == &view->list, screen_needle(view->screen),
                     err);
}

int64_t slice_deadline_ns(void)
{
    return clock_steady_ns() + SLICE_MS * NS_PER_MS;
}

bool view_start_work(struct view *view, struct error *err)
{
    return view->class->work(view, slice_deadline_ns(), err);
}

void view_await(struct view *view)
{
    view->busy = view->unready = true;
    view->progress = 0;
}

bool view_read_whole(struct view *view, whole_read *read, struct error *err)
{
    /* The keys behind one that waits for this read have to wait too. */
    bool is_awaited = view->screen->waiting_key != PRESS_NONE;
    struct interruption interruption = {.is_wanted = is_awaited ? terminal_has_interrupt
                                                                : terminal_has_input};

    case_allow_interruption(view->cf, &interruption);

    bool ok = read(view, err);

    case_allow_interruption(view->cf, NULL);
    view->busy = view->unready = !ok && interruption.happened;
    return ok;
}
