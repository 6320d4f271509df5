#include "tui/views/views.h"

/* The views that a key of general_bindings opens from anywhere. */
static const struct {
    enum request request;
    bool (*open)(struct screen *screen, struct error *err);
} views[] = {
    {REQUEST_HELP, help_view_open},
    {REQUEST_SEARCH_ALL, hits_view_ask},
    {REQUEST_BUDGET, budget_view_open},
    {REQUEST_QUEUE, queue_view_open},
    {REQUEST_DISAGREEMENT, disagreement_view_open},
    {REQUEST_SUMMARY, summary_view_open},
    {REQUEST_VISIBILITY, visibility_view_open},
    {REQUEST_PIVOT, pivot_view_ask},
};

bool views_open(struct screen *screen, enum request request, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        if (views[i].request == request)
            return views[i].open(screen, err);
    }
    return true;
}

bool open_selected_place(struct view *view, enum request request, struct error *err)
{
    struct place place = view_place(view);

    return request != REQUEST_OPEN || place.trajectory == 0 ||
           steps_view_open(view->screen, place.trajectory, place.step, err);
}
