#include "tui/views/views.h"

/* The views that a key of general_bindings opens from anywhere. Each has one of the two openers. */
static const struct general_view {
    enum request request;
    bool (*open)(struct screen *screen, struct error *err);
    bool (*open_at)(struct screen *screen, struct place selected, struct error *err);
} views[] = {
    {REQUEST_HELP, .open = help_view_open},
    {REQUEST_SEARCH_ALL, .open = hits_view_ask},
    {REQUEST_BUDGET, .open = budget_view_open},
    {REQUEST_QUEUE, .open = queue_view_open},
    {REQUEST_VISIBILITY, .open = visibility_view_open},
    {REQUEST_PIVOT, .open = pivot_view_ask},
    {REQUEST_PAIR, .open_at = pair_view_match},
    {REQUEST_COMPARE, .open_at = pair_view_mark},
    {REQUEST_DISAGREEMENT, .open_at = disagreement_view_open},
    {REQUEST_SUMMARY, .open_at = summary_view_open},
};

static const struct general_view *find_view(enum request request)
{
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        if (views[i].request == request)
            return &views[i];
    }
    return NULL;
}

bool views_offer(const struct view *view, enum request request)
{
    const struct general_view *other = find_view(request);

    return !other || (request != view->class->opener && (other->open || view->class->place));
}

bool views_open(struct screen *screen, enum request request, struct error *err)
{
    const struct general_view *view = find_view(request);
    struct place selected = view_place(screen_top(screen));

    if (!view)
        return true;
    if (view->open)
        return view->open(screen, err);
    if (selected.trajectory == 0)
        return fail(err, "select a trajectory first");
    return view->open_at(screen, selected, err);
}

bool open_selected_place(struct view *view, enum request request, struct error *err)
{
    struct place place = view_place(view);

    return request != REQUEST_OPEN || place.trajectory == 0 ||
           steps_view_open(view->screen, place.trajectory, place.step, err);
}
