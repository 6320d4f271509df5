/* Going somewhere directly: by the `:` prompt, by the mouse, or to another finding. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "core/base/strings.h"
#include "core/case/read.h"
#include "tui/screen/state.h"
#include "tui/screen/terminal.h"
#include "tui/views/views.h"

enum {
    MOST_PANES = 8,
    WHEEL_ROWS = 3,
};

/* In a list of steps the number is a step's, and elsewhere a row's. Returns the count if none. */
static size_t row_numbered(const struct pane *pane, int64_t number)
{
    if (!pane->rows->place)
        return number > 0 ? MIN((size_t)number - 1, pane->count) : pane->count;
    for (size_t row = 0; row < pane->count; row++) {
        struct place place = pane->rows->place(pane->owner, row, 0);

        if (place.trajectory && place.step == number)
            return row;
    }
    return pane->count;
}

static bool go_to_number(struct view *view, int64_t number, struct error *err)
{
    struct pane *pane = view->focus;

    if (!pane || row_numbered(pane, number) == pane->count) {
        screen_say(view->screen, "there is no %s %" PRId64 " here",
                   pane && pane->rows->place ? "step" : "row", number);
        return true;
    }
    pane_select(pane, row_numbered(pane, number));
    return view_moved(view, err);
}

static bool on_answer(struct view *view, const char *text, struct error *err)
{
    char *end;
    int64_t number = strtoll(text, &end, 10);
    enum request request = text_equal(text, "q") ? REQUEST_CLOSE : request_named(text);

    if (!*text)
        return true;
    if (isdigit((unsigned char)*text) && !*end)
        return go_to_number(view, number, err);
    if (bindings_make(view->class->bindings, request) || bindings_make(general_bindings, request))
        return screen_serve(view->screen, request, err);
    screen_say(view->screen, "\"%s\" is no number, nor an action that ? lists here", text);
    return true;
}

void jump_ask(struct screen *screen)
{
    screen_ask(screen, ":", on_answer);
}

bool jump_to_finding(struct screen *screen, bool backwards, struct error *err)
{
    struct place place = view_place(screen->top);

    if (place.trajectory == 0 && backwards)
        place.trajectory = INT64_MAX;
    if (!case_next_finding(screen->cf, screen->choices.monitor, backwards, &place.trajectory,
                           &place.step, err))
        return false;
    if (place.trajectory == 0) {
        screen_say(screen, "no %s finding in the case", backwards ? "earlier" : "later");
        return true;
    }
    if (screen->top->is_stopover)
        screen_pop(screen);
    if (!steps_view_open_event(screen, place, 0, err))
        return false;
    screen->top->is_stopover = true;
    return true;
}

static bool is_under(const struct pane *pane, struct spot point)
{
    return pane && point.x >= pane->area.x && point.x < pane->area.x + pane->area.width &&
           point.y >= pane->area.y && point.y < pane->area.y + pane->area.height;
}

/* Goes round the panes as Tab would, which ends where it began if none is under the point. */
static bool focus_on(struct view *view, struct spot point, struct error *err)
{
    const struct pane *first = view->focus;

    if (!bindings_make(view->class->bindings, REQUEST_NEXT_PANE))
        return true;
    for (int turns = 0; turns < MOST_PANES && !is_under(view->focus, point); turns++) {
        if (!view->class->handle(view, REQUEST_NEXT_PANE, err))
            return false;
        if (view->focus == first)
            break;
    }
    return true;
}

bool jump_by_mouse(struct screen *screen, int key, struct error *err)
{
    struct view *view = screen->top;
    struct spot point = terminal_pointer();
    const struct pane *focused = view->focus;

    if (!focus_on(view, point, err))
        return false;

    struct pane *pane = view->focus;

    if (pane && key != PRESS_CLICK) {
        pane_move(pane, key == PRESS_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS);
        return view_moved(view, err);
    }
    if (!pane || !is_under(pane, point) || !pane->rows->selectable)
        return true;

    size_t row = pane->top + (size_t)(point.y - pane->area.y);

    if (row >= pane->count)
        return true;
    if (pane == focused && row == pane->cursor)
        return screen_serve(screen, REQUEST_OPEN, err);
    pane_select(pane, row);
    return view_moved(view, err);
}
