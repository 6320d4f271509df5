/* The first view: the trajectories of the case, filtered and sorted. Only visible rows are read. */
#include <inttypes.h>

#include "core/base/strings.h"
#include "tui/views/badges.h"
#include "tui/views/reviewing.h"
#include "tui/views/roster.h"
#include "tui/widgets/document.h"

enum {
    MARK_WIDTH = 1,
};

struct trajectories_view {
    struct view view;
    struct roster roster;
    struct buf typed; /* the last filter, even a mistaken one, to be edited */
    bool reordered;   /* the next answer is shown from its top */
    bool outdated;    /* the case has changed since work on that answer began */
};

static bool format_row(void *owner, size_t index, int width, struct line *line, struct error *err)
{
    struct trajectories_view *self = owner;
    const struct choices *choices = screen_choices(self->view.screen);
    int64_t key = self->roster.keys.items[index];
    struct stored_trajectory trajectory;
    struct arena arena = {0};

    (void)width;
    line_cell(line, STYLE_ACCENT, key == choices->marked ? "*" : "", MARK_WIDTH);

    bool ok = case_read_trajectory(self->view.cf, key, &arena, &trajectory, err) &&
              line_list_row(line, &self->roster.columns, self->view.cf, &trajectory,
                            choices->monitor, err);

    arena_free(&arena);
    return ok;
}

static bool row_contains(void *owner, size_t index, const char *needle, bool *found,
                         struct error *err)
{
    const struct trajectories_view *self = owner;
    struct stored_trajectory trajectory;
    struct arena arena = {0};
    bool ok = case_read_trajectory(self->view.cf, self->roster.keys.items[index], &arena,
                                   &trajectory, err);

    *found = ok && (trajectory_mentions(&trajectory, needle) || starts_with(trajectory.id, needle));
    arena_free(&arena);
    return ok;
}

/* 0 if nothing is listed. */
static int64_t selected_key(const struct trajectories_view *self)
{
    return self->view.list.count > 0 ? self->roster.keys.items[self->view.list.cursor] : 0;
}

static bool draw_welcome(struct rect area, struct error *err)
{
    static const char *const suggestions[][2] = {
        {"sysalibi demo                ", "look around the bundled samples"},
        {"sysalibi record -- claude    ", "record an agent, and what the kernel saw"},
        {"sysalibi import PATH...      ", "keep agent logs in this case"},
        {"sysalibi PATH...             ", "look at logs without keeping them"},
    };
    struct document text;

    document_init(&text);
    document_printf(&text, STYLE_PLAIN, "\nThis case is empty. From a shell:\n\n");
    for (size_t i = 0; i < COUNT_OF(suggestions); i++)
        document_add(&text, (struct paragraph){.lead = suggestions[i][0],
                                               .lead_style = STYLE_ACCENT,
                                               .text = bytes_of(suggestions[i][1])});
    document_printf(&text, STYLE_MUTED, "\nWhatever is recorded or imported appears here at once.");

    bool ok = document_draw(&text, area, "WELCOME", NULL, false, NULL, err);

    document_clear(&text);
    return ok;
}

static void draw_header(const struct trajectories_view *self, struct rect *area)
{
    const struct roster *roster = &self->roster;
    const char *path = case_path(self->view.cf);
    const char *monitor = screen_choices(self->view.screen)->monitor;
    struct line left = {0};
    struct line right = {0};

    line_add(&left, STYLE_ACCENT, "sysalibi  ");
    if (!self->view.unready && (int64_t)roster->keys.count != roster->total)
        line_printf(&left, STYLE_STRONG, "%zu of ", roster->keys.count);
    line_count(&left, STYLE_STRONG, roster->total, "trajectory", "trajectories");
    if (roster->filter.count > 0)
        line_printf(&left, STYLE_WARNING, "  filter %s", roster->filter.text);
    else
        line_printf(&left, STYLE_MUTED, "  %s", path ? path : "temporary case: nothing is kept");
    if (monitor)
        line_printf(&right, STYLE_MUTED, "score by %s  ", monitor);
    pane_add_position(&self->view.list, area->height, &right);
    draw_ends(area, &left, &right);
    line_clear(&left);
    if (roster->total > 0) {
        line_datasets(&left, roster, area->width);
        draw_line(area, &left);
        line_fit(&left, PANE_GUTTER + MARK_WIDTH);
        line_list_titles(&left, &roster->columns, roster->sorting);
        draw_line(area, &left);
    }
    line_free(&left);
    line_free(&right);
}

static bool draw(struct view *view, struct rect area, struct error *err)
{
    struct trajectories_view *self = (struct trajectories_view *)view;
    struct roster *roster = &self->roster;

    list_columns_fit(&roster->columns, area.width - PANE_GUTTER - MARK_WIDTH, roster->sorting);
    draw_header(self, &area);
    if (roster->total == 0)
        return draw_welcome(area, err);
    if (view->unready)
        return true;
    if (view->list.count > 0)
        return review_draw(view, view_place(view), &area, err) && view_draw_list(view, area, err);

    struct line line = {0};

    line_add(&line, STYLE_PLAIN, "  Nothing fits. f edits the filter, and Esc clears it.");
    draw_line(&area, &line);
    line_free(&line);
    return true;
}

static bool work(struct view *view, int64_t deadline_ns, struct error *err)
{
    struct trajectories_view *self = (struct trajectories_view *)view;
    const struct roster *roster = &self->roster;
    int64_t selected = selected_key(self);
    bool ok = roster_work(&self->roster, view->cf, deadline_ns, err);

    view->busy = roster_is_working(roster);
    view->unready = view->busy && view->list.count == 0;
    view->progress = (double)roster->sieve.next / (double)MAX(roster->sieve.keys.count, 1);
    if (view->busy)
        return ok;
    pane_set_count(&view->list, roster->keys.count);
    if (self->reordered)
        pane_select(&view->list, 0);
    for (size_t i = 0; !self->reordered && i < roster->keys.count; i++) {
        if (roster->keys.items[i] == selected)
            pane_select(&view->list, i);
    }
    view->stale = self->outdated;
    self->reordered = self->outdated = false;
    return ok;
}

static bool restart(struct view *view, struct error *err)
{
    struct trajectories_view *self = (struct trajectories_view *)view;

    self->outdated = view->busy = view->unready = false;
    return roster_load(&self->roster, view->cf, screen_choices(view->screen)->monitor, err) &&
           view_start_work(view, err);
}

/* An answer under way is finished first, or a busy recording would never let one end. */
static bool load(struct view *view, struct error *err)
{
    struct trajectories_view *self = (struct trajectories_view *)view;

    self->outdated = roster_is_working(&self->roster);
    return self->outdated || restart(view, err);
}

static bool reorder(struct trajectories_view *self, struct error *err)
{
    self->reordered = true;
    return restart(&self->view, err);
}

static bool answer_filter(struct view *view, const char *text, struct error *err)
{
    struct trajectories_view *self = (struct trajectories_view *)view;
    struct filter filter = {0};

    buf_clear(&self->typed);
    buf_add_text(&self->typed, text);
    if (!filter_parse(&filter, text, &self->roster.monitors, err)) {
        filter_free(&filter);
        return false;
    }
    filter_free(&self->roster.filter);
    self->roster.filter = filter;
    return filter.count > 0 ? reorder(self, err) : restart(view, err);
}

static bool change_sorting(struct trajectories_view *self, bool reverse, struct error *err)
{
    struct sorting sorting = self->roster.sorting;

    if (reverse && sorting.use.field)
        sorting.descending = !sorting.descending;
    else if (!list_columns_next_sorting(&self->roster.columns, sorting, &sorting, err))
        return false;
    return roster_sort(&self->roster, sorting, err) && reorder(self, err);
}

/* Goes through the case's monitors, and then back to each trajectory's default. */
static bool choose_next_monitor(struct view *view, struct error *err)
{
    const char *current = screen_choices(view->screen)->monitor;
    struct text_list names = {0};
    struct arena arena = {0};
    bool ok = case_read_monitors(view->cf, &arena, &names, err);
    size_t next = 0;

    for (size_t i = 0; i < names.count; i++) {
        if (text_equal(names.items[i], current))
            next = i + 1;
    }
    if (ok) {
        const char *monitor = next < names.count ? names.items[next] : NULL;

        screen_say(view->screen, "monitor: %s", monitor ? monitor : "each trajectory's default");
        ok = screen_choose_monitor(view->screen, monitor, err);
    }
    ARRAY_FREE(&names);
    arena_free(&arena);
    return ok;
}

static bool review_selected(struct view *view, enum request request, struct error *err)
{
    if (!review_handle(view, view_place(view), request, err))
        return false;
    pane_move(&view->list, review_moves_on(request));
    return true;
}

static bool handle(struct view *view, enum request request, struct error *err)
{
    struct trajectories_view *self = (struct trajectories_view *)view;

    switch (request) {
    case REQUEST_FILTER:
        screen_ask(view->screen, "filter: ", answer_filter);
        screen_suggest(view->screen, buf_text(&self->typed));
        return true;
    case REQUEST_CLEAR_FILTER:
        return self->typed.size == 0 || answer_filter(view, "", err);
    case REQUEST_SORT:
    case REQUEST_REVERSE:
        return change_sorting(self, request == REQUEST_REVERSE, err);
    case REQUEST_NEXT_DATASET:
    case REQUEST_PREVIOUS_DATASET:
        return roster_turn_dataset(&self->roster, request == REQUEST_PREVIOUS_DATASET, err) &&
               reorder(self, err);
    case REQUEST_MONITOR:
        return choose_next_monitor(view, err);
    case REQUEST_OPEN:
        return open_selected_place(view, request, err);
    default:
        return view->list.count == 0 || review_selected(view, request, err);
    }
}

static struct place get_place(const struct view *view)
{
    return (struct place){selected_key((const struct trajectories_view *)view), 0};
}

static void close_view(struct view *view)
{
    struct trajectories_view *self = (struct trajectories_view *)view;

    roster_free(&self->roster);
    buf_free(&self->typed);
}

static const struct binding bindings[] = {
    {PRESS_ENTER, REQUEST_OPEN, true},
    {'f', REQUEST_FILTER, true},
    {'\\', REQUEST_FILTER, false},
    {PRESS_F4, REQUEST_FILTER, false},
    {PRESS_ESCAPE, REQUEST_CLEAR_FILTER, false},
    {'o', REQUEST_SORT, true},
    {'O', REQUEST_REVERSE, false},
    {PRESS_TAB, REQUEST_NEXT_DATASET, true},
    {PRESS_BACK_TAB, REQUEST_PREVIOUS_DATASET, false},
    {'m', REQUEST_MONITOR, false},
    REVIEW_BINDINGS(false),
    {0},
};

static const struct view_class trajectories_class = {
    .name = "Trajectories",
    .size = sizeof(struct trajectories_view),
    .bindings = bindings,
    .rows = {format_row, row_contains, .selectable = true},
    .draw = draw,
    .handle = handle,
    .load = load,
    .work = work,
    .place = get_place,
    .close = close_view,
};

static const struct roster *roster_of(const struct screen *screen)
{
    const struct view *view = screen_top(screen);

    while (view->below)
        view = view->below;
    return &((const struct trajectories_view *)view)->roster;
}

const struct key_list *trajectories_listed(const struct screen *screen)
{
    return &roster_of(screen)->keys;
}

const char *trajectories_dataset(const struct screen *screen)
{
    const struct dataset_summary *dataset = roster_dataset(roster_of(screen));

    return dataset && dataset->has_both_labels ? dataset->name : NULL;
}

bool trajectories_view_open(struct screen *screen, struct error *err)
{
    struct view *view = view_new(screen, &trajectories_class, err);

    return view && screen_push(screen, view, err);
}
