/* Turning a key into a request, and serving the requests that are the same in every view. */
#include "tui/screen/state.h"
#include "tui/screen/terminal.h"
#include "tui/views/views.h"

/* The rows by which a request moves in `pane`; 0 if it is no move. */
static int64_t distance(const struct pane *pane, enum request request)
{
    int64_t page = MAX(pane->height - 1, 1);

    switch (request) {
    case REQUEST_DOWN:
        return 1;
    case REQUEST_UP:
        return -1;
    case REQUEST_PAGE_DOWN:
        return page;
    case REQUEST_PAGE_UP:
        return -page;
    case REQUEST_LAST:
        return (int64_t)pane->count;
    case REQUEST_FIRST:
        return -(int64_t)pane->count;
    default:
        return 0;
    }
}

static void leave(struct screen *screen, enum request request)
{
    struct view *view = screen->top;

    if (request == REQUEST_BACK && view->busy && view->class->can_stop)
        view->busy = false;
    else if (request == REQUEST_BACK && view->zoomed)
        view->zoomed = false;
    else if (view->below)
        screen_pop(screen);
    else if (request == REQUEST_CLOSE)
        screen_quit(screen);
}

static bool serve_general(struct screen *screen, enum request request, struct error *err)
{
    struct view *view = screen->top;
    int64_t rows = view->focus ? distance(view->focus, request) : 0;

    if (rows != 0) {
        pane_move(view->focus, rows);
        return view_moved(view, err);
    }
    switch (request) {
    case REQUEST_SEARCH:
        search_ask(screen);
        return true;
    case REQUEST_NEXT_MATCH:
    case REQUEST_PREVIOUS_MATCH:
        search_start(screen, request == REQUEST_PREVIOUS_MATCH);
        return true;
    case REQUEST_LATER_FINDING:
    case REQUEST_EARLIER_FINDING:
        return jump_to_finding(screen, request == REQUEST_EARLIER_FINDING, err);
    case REQUEST_PROMPT:
        jump_ask(screen);
        return true;
    case REQUEST_COPY:
        return export_copy(screen, err);
    case REQUEST_PAGER:
        export_page(screen);
        return true;
    case REQUEST_MOUSE:
        terminal_use_mouse(!terminal_uses_mouse());
        screen_say(screen, "the mouse is %s", terminal_uses_mouse() ? "on" : "off");
        return true;
    case REQUEST_ALARM:
        return alarm_answer(&screen->alarm, screen, err);
    case REQUEST_HOLD:
        return hold_press(screen, err);
    case REQUEST_OUTPUT:
        return watch_open_output(screen, err);
    case REQUEST_REDRAW:
        terminal_invalidate();
        return true;
    case REQUEST_BACK:
    case REQUEST_CLOSE:
        leave(screen, request);
        return true;
    case REQUEST_QUIT:
        screen_quit(screen);
        return true;
    default:
        return views_open(screen, request, err);
    }
}

bool screen_serve(struct screen *screen, enum request request, struct error *err)
{
    struct view *view = screen->top;

    if (bindings_make(view->class->bindings, request))
        return view->class->handle(view, request, err);
    return serve_general(screen, request, err);
}

bool screen_stop_job(struct screen *screen, struct error *err)
{
    const struct job *job = screen->job;

    screen->job = NULL;
    screen->progress = 0;
    return !job || job->stop(screen, err);
}

bool screen_press(struct screen *screen, int key, struct error *err)
{
    struct view *view = screen->top;
    const struct job *job = screen->job;

    if (key == PRESS_OTHER)
        return true;
    line_clear(&screen->message);
    if (!screen_stop_job(screen, err))
        return false;
    if (screen->prompt.label)
        return prompt_press(screen, key, err);
    if (key == PRESS_CLICK || key == PRESS_WHEEL_UP || key == PRESS_WHEEL_DOWN)
        return jump_by_mouse(screen, key, err);

    enum request own = binding_find(view->class->bindings, key);
    enum request general = binding_find(general_bindings, key);

    if (job && general == REQUEST_BACK) {
        screen_say(screen, "%s cancelled", job->name);
        return true;
    }
    if (own != REQUEST_NONE)
        return view->class->handle(view, own, err);
    return serve_general(screen, general, err);
}
