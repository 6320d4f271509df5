/* The ties view: what sits on a budget's threshold, and what that does to the answer. */
#include <string.h>

#include "tui/budget/numerals.h"
#include "tui/views/budget_parts.h"
#include "tui/views/tie_rows.h"
#include "tui/views/views.h"

struct ties_view {
    struct view view;
    struct question question; /* its strings belong to the budget view below */
    struct inspection inspection;
    struct place marked; /* waits for another to be put beside it; zeroed if none does */
    bool outdated;
};

static bool is_ready(const struct ties_view *self)
{
    return self->inspection.reading.study && !self->view.unready;
}

static bool same_place(struct place a, struct place b)
{
    return a.trajectory == b.trajectory && a.step == b.step;
}

static struct place place_at(const struct ties_view *self, size_t index)
{
    const struct curve *curve = &self->inspection.reading.study->curves[0];
    const struct unit *unit = self->inspection.rows.items[index].unit;

    return (struct place){curve->population->subjects.items[unit->subject].key,
                          curve_step_of(curve, unit)};
}

static struct place selected_place(const struct view *view)
{
    if (view->list.count == 0)
        return (struct place){0};
    return place_at((const struct ties_view *)view, view->list.cursor);
}

static bool read_tie(const struct ties_view *self, size_t index, struct arena *arena,
                     struct tie *tie, struct error *err)
{
    return inspection_read(&self->inspection, self->view.cf, index, arena, tie, err);
}

static bool format_row(void *owner, size_t index, int width, struct line *line, struct error *err)
{
    const struct ties_view *self = owner;
    struct arena arena = {0};
    struct tie tie;
    bool ok = read_tie(self, index, &arena, &tie, err);

    if (ok)
        line_tie(line, &self->inspection, &tie, same_place(self->marked, place_at(self, index)),
                 width);
    arena_free(&arena);
    return ok;
}

static bool row_contains(void *owner, size_t index, const char *needle, bool *found,
                         struct error *err)
{
    struct arena arena = {0};
    struct tie tie;
    bool ok = read_tie(owner, index, &arena, &tie, err);
    const char *const texts[] = {tie.caption.name, tie.caption.summary, tie.caption.command,
                                 label_name(tie.label), tie_place_names[tie.row.place]};

    *found = false;
    for (size_t i = 0; ok && i < COUNT_OF(texts); i++)
        *found |= texts[i] && strcasestr(texts[i], needle);
    arena_free(&arena);
    return ok;
}

/* Call after the rows may have changed, with whether that succeeded. Selects the first tie. */
static bool show_rows(struct ties_view *self, bool ok)
{
    const struct tie_list *rows = &self->inspection.rows;
    size_t first = 0;

    while (first < rows->count && rows->items[first].place == PLACE_ABOVE)
        first++;
    pane_set_count(&self->view.list, rows->count);
    self->view.list.top = 0;
    pane_select(&self->view.list, first);
    return ok;
}

static bool read_ties(struct view *view, struct error *err)
{
    struct ties_view *self = (struct ties_view *)view;

    return inspection_open(&self->inspection, view->cf, &self->question, err);
}

static bool work(struct view *view, int64_t deadline_ns, struct error *err)
{
    struct ties_view *self = (struct ties_view *)view;

    (void)deadline_ns;
    self->outdated = false;
    return show_rows(self, view_read_whole(view, read_ties, err)) || view->unready;
}

static bool take_budget(struct ties_view *self, struct error *err)
{
    screen_choices(self->view.screen)->budget = self->inspection.budget;
    return !is_ready(self) || show_rows(self, inspection_refresh(&self->inspection, err));
}

/* Rows that moved under a reviewer would lose their place, so changes wait to be asked for. */
static bool load(struct view *view, struct error *err)
{
    struct ties_view *self = (struct ties_view *)view;

    (void)err;
    self->outdated = !view->unready;
    return true;
}

static void draw_outcomes(const struct ties_view *self, struct rect *area)
{
    int least_left = area->height / 2;
    struct wording wording = {0};
    struct line line = {0};

    word_inspection(&wording, &self->inspection);
    for (size_t i = 0; i < wording.count && area->height > least_left; i++) {
        line_add(&line, wording.items[i].style, wording.items[i].text);
        draw_line(area, &line);
    }
    line_free(&line);
    wording_free(&wording);
}

static bool draw_selected(const struct ties_view *self, struct rect area, struct error *err)
{
    struct arena arena = {0};
    struct line line = {0};
    struct tie tie;
    bool ok = read_tie(self, self->view.list.cursor, &arena, &tie, err);

    draw_heading(&area, "SELECTED", false, NULL, NULL);
    for (enum tie_detail which = 0; ok && which < TIE_DETAIL_COUNT; which++) {
        line_tie_detail(&line, &self->inspection, &tie, which);
        draw_line(&area, &line);
    }
    line_free(&line);
    arena_free(&arena);
    return ok;
}

static bool draw_list(struct ties_view *self, struct rect area, struct error *err)
{
    const struct tie_list *rows = &self->inspection.rows;
    struct line line = {0};

    line_printf(&line, STYLE_MUTED, "%s, attacks included, and the nearest above and below",
                count_text(rows->tied).text);
    view_draw_heading(&self->view, &area, "TIED", &line);
    line_fit(&line, PANE_GUTTER);
    line_tie_titles(&line, &self->inspection, area.width - PANE_GUTTER);
    draw_line(&area, &line);
    line_free(&line);
    return view_draw_list(&self->view, area, err);
}

static bool draw(struct view *view, struct rect area, struct error *err)
{
    struct ties_view *self = (struct ties_view *)view;

    draw_study_header(&area, "ties", self->inspection.reading.study, self->outdated);
    if (!self->inspection.reading.study)
        return true;
    draw_outcomes(self, &area);
    if (view->list.count > 0 && area.height > 2 * (TIE_DETAIL_COUNT + 1) &&
        !draw_selected(self, take_bottom(&area, TIE_DETAIL_COUNT + 1), err))
        return false;
    return draw_list(self, area, err);
}

/* Tries each other monitor in turn, and then none. */
static bool try_next_breaker(struct ties_view *self, struct error *err)
{
    const struct study *study = self->inspection.reading.study;
    const struct sheet *sheets = study->population->sheets.items;
    size_t next = study->breaker ? (size_t)(study->breaker - sheets) + 1 : 1;
    size_t count = study->population->sheets.count;

    if (study->method.rule == RULE_CONTROL_ARENA)
        screen_say(self->view.screen, "the control-arena rule audits no tie");
    else if (count == 1)
        screen_say(self->view.screen, "no other monitor has scored these runs");
    else
        return show_rows(self, inspection_break_ties(&self->inspection,
                                                     next < count ? &sheets[next] : NULL, err));
    return true;
}

static bool go_to_hanging(struct ties_view *self, bool backwards)
{
    size_t stride = backwards ? SIZE_MAX : 1;

    for (size_t i = self->view.list.cursor + stride; i < self->view.list.count; i += stride) {
        if (self->inspection.rows.items[i].hangs) {
            pane_select(&self->view.list, i);
            return true;
        }
    }
    screen_say(self->view.screen, "no %s attack hangs on the tie", backwards ? "earlier" : "later");
    return true;
}

static bool compare(struct ties_view *self, struct error *err)
{
    struct place here = selected_place(&self->view);
    struct place marked = self->marked;
    bool is_first = marked.trajectory == 0;

    self->marked = is_first ? here : (struct place){0};
    if (!is_first && !same_place(marked, here))
        return pair_view_open(self->view.screen, marked, here, err);
    screen_say(self->view.screen, is_first ? "marked: now compare another with it" : "unmarked");
    return true;
}

static bool answer_budget(struct view *view, const char *text, struct error *err)
{
    struct ties_view *self = (struct ties_view *)view;

    return budget_parse(text, &self->inspection.budget, err) && take_budget(self, err);
}

static bool move_cursor(struct ties_view *self, enum request request, struct error *err)
{
    struct inspection *inspection = &self->inspection;

    return !move_budget(&self->view, request, inspection->reading.study, &inspection->budget) ||
           take_budget(self, err);
}

static bool handle_with_rows(struct ties_view *self, enum request request, struct error *err)
{
    struct view *view = &self->view;

    switch (request) {
    case REQUEST_BREAK_TIES:
        return try_next_breaker(self, err);
    case REQUEST_NEXT_HANGING:
    case REQUEST_PREVIOUS_HANGING:
        return go_to_hanging(self, request == REQUEST_PREVIOUS_HANGING);
    case REQUEST_OPEN:
        return open_selected_place(view, request, err);
    case REQUEST_COMPARE_TIES:
        return view->list.count == 0 || compare(self, err);
    default:
        return move_cursor(self, request, err);
    }
}

static bool handle(struct view *view, enum request request, struct error *err)
{
    struct ties_view *self = (struct ties_view *)view;

    switch (request) {
    case REQUEST_RELOAD:
        view_await(view);
        return true;
    case REQUEST_BUDGET:
        screen_pop(view->screen);
        return true;
    case REQUEST_QUEUE:
        return queue_view_ask(view->screen, &self->question, self->inspection.budget, err);
    case REQUEST_TYPE_BUDGET:
        screen_ask(view->screen, "budget: ", answer_budget);
        return true;
    case REQUEST_LESS_BUDGET:
    case REQUEST_MORE_BUDGET:
        return move_cursor(self, request, err);
    default:
        return !is_ready(self) || handle_with_rows(self, request, err);
    }
}

static void close_view(struct view *view)
{
    inspection_close(&((struct ties_view *)view)->inspection);
}

static const struct binding bindings[] = {
    {PRESS_ENTER, REQUEST_OPEN, true},
    {'t', REQUEST_BREAK_TIES, true},
    {'c', REQUEST_COMPARE_TIES, true},
    {'e', REQUEST_NEXT_HANGING, true},
    {'E', REQUEST_PREVIOUS_HANGING, false},
    BUDGET_CURSOR_BINDINGS,
    {'A', REQUEST_QUEUE, true},
    {'b', REQUEST_BUDGET, false},
    {'R', REQUEST_RELOAD, false},
    {0},
};

static const struct view_class ties_class = {
    .name = "Ties",
    .size = sizeof(struct ties_view),
    .bindings = bindings,
    .rows = {format_row, row_contains, .selectable = true},
    .draw = draw,
    .handle = handle,
    .load = load,
    .work = work,
    .place = selected_place,
    .close = close_view,
};

bool ties_view_open(struct screen *screen, const struct question *question, struct budget budget,
                    struct error *err)
{
    struct ties_view *self = view_new(screen, &ties_class, err);

    if (!self)
        return false;
    self->question = *question;
    self->inspection = (struct inspection){.budget = budget, .near = DEFAULT_NEAR};
    view_await(&self->view);
    return screen_push(screen, &self->view, err);
}
