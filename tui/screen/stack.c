/* The stack of views, and what they share. */
#include <stdlib.h>
#include <string.h>

#include "tui/screen/state.h"

bool screen_push(struct screen *screen, struct view *view, struct error *err)
{
    view->below = screen->top;
    screen->top = view;
    screen->top_is_new = true;
    if (view_load(view, err))
        return true;
    screen_pop(screen);
    return false;
}

void screen_pop(struct screen *screen)
{
    struct view *view = screen->top;

    screen->top = view->below;
    if (view->class->close)
        view->class->close(view);
    free(view);
}

void screen_pop_all(struct screen *screen)
{
    while (screen->top)
        screen_pop(screen);
}

struct view *screen_top(const struct screen *screen)
{
    return screen->top;
}

void screen_reload(struct screen *screen)
{
    for (struct view *view = screen->top; view; view = view->below)
        view->stale = true;
}

struct choices *screen_choices(struct screen *screen)
{
    return &screen->choices;
}

bool screen_choose_monitor(struct screen *screen, const char *monitor, struct error *err)
{
    char *copy = monitor ? strdup(monitor) : NULL;

    if (monitor && !copy)
        return fail_memory(err);
    free(screen->choices.monitor);
    screen->choices.monitor = copy;
    screen_reload(screen);
    return true;
}
