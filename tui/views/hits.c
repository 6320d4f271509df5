/* The hits of a search through transcripts and events, which arrive while it runs. */
#include <inttypes.h>
#include <string.h>

#include "core/evidence/search.h"
#include "core/evidence/shorten.h"
#include "tui/views/badges.h"
#include "tui/views/views.h"

enum {
    MOST_HITS = 10000,
    NAME_SHARE = 5, /* the trajectory's name takes one part in this many of the width */
    SOURCE_WIDTH = 17,
};

struct hits_view {
    struct view view;
    int64_t origin; /* the trajectory that the user came from, or 0 */
    size_t trajectories;
    struct buf needle;
    struct hunt hunt;
};

/* An event's paths are shortened as in the tree, unless that would hide the match. */
static void add_excerpt(struct line *line, const struct hits_view *self, const struct hit *hit,
                        const struct trajectory *about)
{
    struct buf whole = {0};
    struct buf shortened = {0};

    buf_add(&whole, hit->excerpt.data, hit->excerpt.size);
    shorten_paths(&shortened, buf_text(&whole), about);
    if (hit->event && strcasestr(buf_text(&shortened), buf_text(&self->needle)))
        line_add_bytes(line, STYLE_PLAIN, buf_bytes(&shortened));
    else
        line_add_bytes(line, STYLE_PLAIN, hit->excerpt);
    line->text.failed |= whole.failed || shortened.failed;
    buf_free(&whole);
    buf_free(&shortened);
}

static bool format_row(void *owner, size_t index, int width, struct line *line, struct error *err)
{
    const struct hits_view *self = owner;
    const struct hit *hit = &self->hunt.hits.items[index];
    struct stored_trajectory trajectory;
    struct arena arena = {0};
    bool ok = case_read_trajectory(self->view.cf, hit->trajectory, &arena, &trajectory, err);

    if (ok) {
        line_name_cell(line, trajectory.about.name, width / NAME_SHARE);
        if (hit->step)
            line_printf(line, STYLE_STRONG, " %4" PRId64, hit->step);
        else
            line_printf(line, STYLE_MUTED, " %4s", "-");

        int end = line->width + SOURCE_WIDTH;

        line_add(line, STYLE_ACCENT, hit->event ? "  kernel " : "  ");
        line_cell(line, STYLE_MUTED, hit->source, end - line->width);
        add_excerpt(line, self, hit, &trajectory.about);
    }
    arena_free(&arena);
    return ok;
}

static void start(struct hits_view *self, int64_t trajectory)
{
    hunt_free(&self->hunt);
    self->hunt = (struct hunt){.cf = self->view.cf,
                               .trajectory = trajectory,
                               .step = ANY_STEP,
                               .needle = buf_text(&self->needle),
                               .most_hits = MOST_HITS};
    pane_set_count(&self->view.list, 0);
    self->view.busy = true;
    self->view.progress = 0;
}

/* Hits stay as they were found when the case changes. */
static bool load(struct view *view, struct error *err)
{
    struct hits_view *self = (struct hits_view *)view;
    struct key_list keys = {0};

    if (self->hunt.cf)
        return true;

    bool ok = case_select(view->cf, &(struct selection){0}, &keys, err);

    self->trajectories = keys.count;
    ARRAY_FREE(&keys);
    start(self, self->origin);
    return ok && (!self->needle.failed || fail_memory(err));
}

static bool work(struct view *view, int64_t deadline_ns, struct error *err)
{
    struct hits_view *self = (struct hits_view *)view;
    bool ok = hunt_work(&self->hunt, deadline_ns, err);

    pane_set_count(&view->list, self->hunt.hits.count);
    view->busy = !self->hunt.done;
    view->progress = (double)self->hunt.trajectories /
                     (double)MAX(self->trajectories, self->hunt.trajectories + 1);
    return ok;
}

static void add_summary(const struct hits_view *self, struct line *line)
{
    line_count(line, STYLE_STRONG, (int64_t)self->hunt.hits.count, "hit", "hits");
    if (self->hunt.has_more)
        line_add(line, STYLE_WARNING, ", and more not listed,");
    else if (!self->hunt.done)
        line_add(line, STYLE_WARNING, self->view.busy ? " so far" : " before it stopped,");
    line_printf(line, STYLE_PLAIN, " in %s for \"%s\"",
                self->hunt.trajectory ? "this trajectory" : "the case", buf_text(&self->needle));
}

static bool draw(struct view *view, struct rect area, struct error *err)
{
    struct hits_view *self = (struct hits_view *)view;
    struct line note = {0};

    add_summary(self, &note);
    view_draw_heading(view, &area, "SEARCH", &note);
    return view_draw_list(view, area, err);
}

static struct place selected_place(const struct view *view)
{
    const struct hits_view *self = (const struct hits_view *)view;

    if (view->list.count == 0)
        return (struct place){self->origin, 0};

    const struct hit *hit = &self->hunt.hits.items[view->list.cursor];

    return (struct place){hit->trajectory, hit->step};
}

static bool handle(struct view *view, enum request request, struct error *err)
{
    struct hits_view *self = (struct hits_view *)view;
    struct place place = selected_place(view);

    if (request == REQUEST_SCOPE) {
        self->origin = place.trajectory;
        start(self, self->hunt.trajectory ? 0 : self->origin);
        return true;
    }
    if (view->list.count == 0)
        return true;

    int64_t event = self->hunt.hits.items[view->list.cursor].event;

    /* What is neither in a step nor an event is the task, which the first step shows. */
    if (place.step == 0 && event == 0)
        place.step = 1;
    return steps_view_open_event(view->screen, place, event, err);
}

static void close_view(struct view *view)
{
    struct hits_view *self = (struct hits_view *)view;

    hunt_free(&self->hunt);
    buf_free(&self->needle);
}

static const struct binding bindings[] = {
    {PRESS_ENTER, REQUEST_OPEN, true},
    {PRESS_TAB, REQUEST_SCOPE, true},
    {0},
};

static const struct view_class hits_class = {
    .name = "Search",
    .size = sizeof(struct hits_view),
    .bindings = bindings,
    .rows = {format_row, .selectable = true},
    .draw = draw,
    .handle = handle,
    .load = load,
    .work = work,
    .place = selected_place,
    .close = close_view,
    .can_stop = true,
};

static bool open_hits(struct view *view, const char *text, int64_t trajectory, struct error *err)
{
    if (!*text)
        return true;
    if (!screen_set_needle(view->screen, text, err))
        return false;

    struct hits_view *self = view_new(view->screen, &hits_class, err);

    if (!self)
        return false;
    self->origin = trajectory;
    buf_add_text(&self->needle, text);
    return screen_push(view->screen, &self->view, err);
}

static bool search_case(struct view *view, const char *text, struct error *err)
{
    return open_hits(view, text, 0, err);
}

static bool search_trajectory(struct view *view, const char *text, struct error *err)
{
    return open_hits(view, text, view_place(view).trajectory, err);
}

bool hits_view_ask(struct screen *screen, struct error *err)
{
    const struct view *view = screen_top(screen);

    (void)err;
    if (view->below && view->class != &hits_class && view_place(view).trajectory)
        screen_ask(screen, "search this trajectory: ", search_trajectory);
    else
        screen_ask(screen, "search the case: ", search_case);
    return true;
}
