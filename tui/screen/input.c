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

    if (request != REQUEST_NONE && request == view->class->opener) {
        view->stale = true;
        return true;
    }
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

/* These leave the view, or change what it is busy getting, and so have no use for that. */
static bool goes_ahead(enum request request)
{
    switch (request) {
    case REQUEST_NONE:
    case REQUEST_BACK:
    case REQUEST_CLOSE:
    case REQUEST_QUIT:
    case REQUEST_HELP:
    case REQUEST_REDRAW:
    case REQUEST_ALARM:
    case REQUEST_HOLD:
    case REQUEST_FILTER:
    case REQUEST_CLEAR_FILTER:
    case REQUEST_LESS_BUDGET:
    case REQUEST_MORE_BUDGET:
    case REQUEST_TYPE_BUDGET:
    case REQUEST_DATASETS:
    case REQUEST_MONITORS:
        return true;
    default:
        return false;
    }
}

static enum request request_of(const struct view *view, int key)
{
    enum request own = binding_find(view->class->bindings, key);

    return own != REQUEST_NONE ? own : binding_find(general_bindings, key);
}

bool screen_key_must_wait(const struct screen *screen, int key)
{
    const struct view *view = screen->top;

    if (!view->unready)
        return false;
    if (screen->prompt.label)
        return key == PRESS_ENTER && !screen->prompt.goes_ahead;
    return !goes_ahead(request_of(view, key));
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
    if (job && binding_find(general_bindings, key) == REQUEST_BACK) {
        screen_say(screen, "%s cancelled", job->name);
        return true;
    }

    enum request request = request_of(screen->top, key);
    bool ok = screen_serve(screen, request, err);

    screen->prompt.goes_ahead = goes_ahead(request);
    return ok;
}
