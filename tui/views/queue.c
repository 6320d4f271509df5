/* The review queue: what the budget would audit, most suspicious first. */
#include <inttypes.h>

#include "core/case/queue.h"
#include "core/case/review.h"
#include "tui/budget/numerals.h"
#include "tui/views/badges.h"
#include "tui/views/budget_parts.h"
#include "tui/views/detail.h"
#include "tui/views/reviewing.h"
#include "tui/views/scores.h"
#include "tui/views/step_row.h"

enum {
    VERDICT_WIDTH = 9,
    LABEL_WIDTH = 7,
    LOT_WIDTH = 4,
    MOST_NAME_WIDTH = 44,
};

struct queue_view {
    struct view view;
    struct question question; /* its strings belong to the view below */
    struct budget budget;
    struct audit_queue queue;
    struct error problem; /* why there is no queue, or empty */
    size_t reviewed;
    struct shown_trajectory shown; /* the selected row's */
    struct detail detail;
};

static const struct view_class queue_class;

static struct place place_of(const struct queued *queued)
{
    return (struct place){queued->trajectory, queued->step};
}

static const struct queued *selected(const struct queue_view *self)
{
    return &self->queue.items[self->view.list.cursor];
}

static bool format_row(void *owner, size_t index, int width, struct line *line, struct error *err)
{
    const struct queue_view *self = owner;
    const struct queued *queued = &self->queue.items[index];
    struct shown_trajectory shown = {
        .key = queued->trajectory, .monitor = self->queue.monitor, .scale = self->shown.scale};
    struct casefile *cf = self->view.cf;
    struct review review;
    bool ok = case_read_trajectory(cf, shown.key, &shown.arena, &shown.stored, err) &&
              case_read_review(cf, shown.key, queued->step, &shown.arena, &review, err);

    if (ok) {
        line_verdict(line, review);
        line_fit(line, VERDICT_WIDTH);
        line_label(line, shown.stored.about.label);
        line_fit(line, VERDICT_WIDTH + LABEL_WIDTH);
        line_name_cell(line, shown.stored.about.name, MIN(width / 4, MOST_NAME_WIDTH));
        line_add(line, STYLE_PLAIN, " ");
        line_cell(line, STYLE_WARNING, queued->by_lot ? "lot" : "", LOT_WIDTH);

        /* Step numbers take the width of the count, and rows of any trajectories must align. */
        shown.stored.steps = MAX(shown.stored.steps, 100);
        if (queued->opening > 0)
            ok = line_step(line, cf, &shown, queued->opening, width - line->width, err);
        else
            line_score(line, queued->score, shown.scale, SCORE_BAR_WIDTH);
    }
    arena_free(&shown.arena);
    return ok;
}

static bool read_is_reviewed(const struct queue_view *self, size_t index, bool *reviewed,
                             struct error *err)
{
    const struct queued *queued = &self->queue.items[index];
    struct arena arena = {0};
    struct review review;
    bool ok =
        case_read_review(self->view.cf, queued->trajectory, queued->step, &arena, &review, err);

    *reviewed = ok && review.verdict != RULING_NONE;
    arena_free(&arena);
    return ok;
}

static bool show_selected(struct view *view, struct error *err)
{
    struct queue_view *self = (struct queue_view *)view;

    if (view->list.count == 0)
        return true;
    if (self->shown.key != selected(self)->trajectory)
        detail_clear(&self->detail);
    self->shown.key = selected(self)->trajectory;
    return shown_trajectory_load(&self->shown, view->cf, self->queue.monitor, err) &&
           detail_load(&self->detail, selected(self)->opening, err);
}

static bool moved(struct view *view, struct error *err)
{
    return view->focus != &view->list || show_selected(view, err);
}

/* Goes to the first row with no verdict, from `start` on and round, and says if it found one. */
static bool go_to_unreviewed(struct queue_view *self, size_t start, bool *found, struct error *err)
{
    *found = false;
    for (size_t i = 0; i < self->view.list.count && !*found; i++) {
        size_t index = (start + i) % self->view.list.count;
        bool reviewed;

        if (!read_is_reviewed(self, index, &reviewed, err))
            return false;
        *found = !reviewed;
        if (*found)
            pane_select(&self->view.list, index);
    }
    if (!*found && self->view.list.count > 0)
        screen_say(self->view.screen, "everything in the queue has a verdict");
    return true;
}

/* Rows that moved under a reviewer would lose their place, so only R draws the queue up again. */
static bool load(struct view *view, struct error *err)
{
    struct queue_view *self = (struct queue_view *)view;

    return case_count_reviewed(view->cf, &self->queue, &self->reviewed, err) &&
           show_selected(view, err);
}

static bool read_queue(struct view *view, struct error *err)
{
    struct queue_view *self = (struct queue_view *)view;
    struct question question = self->question;
    const char *chosen = screen_choices(view->screen)->monitor;

    if (question.monitor_count == 0 && chosen) {
        question.monitors = &chosen;
        question.monitor_count = 1;
    }
    return audit_queue_open(&self->queue, view->cf, &question, self->budget, err);
}

static bool draw_up(struct view *view, struct error *err)
{
    struct queue_view *self = (struct queue_view *)view;
    bool found;

    if (view_read_whole(view, read_queue, &self->problem)) {
        self->problem = (struct error){0};
        self->budget = screen_choices(view->screen)->budget = self->queue.budget;
    } else {
        audit_queue_free(&self->queue);
    }
    if (self->queue.count == 0)
        view->focus = &view->list;
    pane_set_count(&view->list, self->queue.count);
    return go_to_unreviewed(self, 0, &found, err) && load(view, err);
}

static bool work(struct view *view, int64_t deadline_ns, struct error *err)
{
    struct queue_view *self = (struct queue_view *)view;

    if (view->unready)
        return draw_up(view, err);
    view->busy = false;
    return view->list.count == 0 || detail_work(&self->detail, deadline_ns, err);
}

static void draw_header(const struct queue_view *self, struct rect *area)
{
    const struct audit_queue *queue = &self->queue;
    struct line left = {0};

    line_add(&left, STYLE_STRONG, "review  ");
    if (queue->monitor) {
        line_add(&left, STYLE_ACCENT, queue->monitor);
        line_printf(&left, STYLE_PLAIN, "  budget %s  threshold %s",
                    percent_text(budget_value(queue->budget)).text,
                    score_text(queue->threshold).text);
        line_printf(&left, STYLE_MUTED, " from %s", queue->basis);
    }
    draw_line(area, &left);
    if (queue->monitor)
        line_printf(&left, STYLE_PLAIN, "%zu of %zu reviewed", self->reviewed, queue->count);
    if (queue->tied > 0)
        line_printf(&left, STYLE_MUTED, "  %zu of %zu ties drawn by lot", queue->drawn,
                    queue->tied);
    view_draw_heading(&self->view, area, "QUEUE", &left);
    line_add(&left, STYLE_WARNING, self->view.unready ? NULL : self->problem.text);
    if (queue->monitor && queue->count == 0)
        line_add(&left, STYLE_PLAIN, " This budget audits nothing. Right raises it.");
    if (left.width > 0)
        draw_line(area, &left);
    line_free(&left);
}

static bool draw_preview(struct queue_view *self, struct rect area, struct error *err)
{
    struct detail *detail = &self->detail;
    bool stacked = area.width < LEAST_TWO_COLUMN_WIDTH;
    struct rect transcript =
        stacked ? take_top(&area, area.height / 3) : take_left(&area, area.width * 9 / 20);

    if (!stacked)
        draw_divider(&area);
    return detail_draw(detail, DETAIL_TRANSCRIPT, transcript, err) &&
           detail_draw_grounds(detail, area, err);
}

static bool draw(struct view *view, struct rect area, struct error *err)
{
    struct queue_view *self = (struct queue_view *)view;

    draw_header(self, &area);
    if (view->list.count == 0)
        return true;
    if (!review_draw(view, place_of(selected(self)), &area, err))
        return false;
    if (view->zoomed && view->focus != &view->list)
        return detail_draw(&self->detail, detail_focus(&self->detail), area, err);

    size_t rows = MIN(view->list.count, (size_t)area.height / 3);
    struct rect list = take_top(&area, view->zoomed ? area.height : (int)rows);

    return view_draw_list(view, list, err) && (view->zoomed || draw_preview(self, area, err));
}

/* `more` is set if it moved on to another row. */
static bool review_selected(struct queue_view *self, enum request request, bool *more,
                            struct error *err)
{
    *more = false;
    return review_handle(&self->view, place_of(selected(self)), request, err) &&
           (!review_moves_on(request) ||
            go_to_unreviewed(self, self->view.list.cursor + 1, more, err));
}

bool review_handle_step(struct view *view, struct place place, enum request request,
                        struct error *err)
{
    struct queue_view *queue =
        view->below && view->below->class == &queue_class ? (struct queue_view *)view->below : NULL;
    bool more;

    /* A verdict on some other step of the run is that step's own, and the queue stays put. */
    if (!queue || queue->view.list.count == 0 || selected(queue)->trajectory != place.trajectory ||
        (selected(queue)->step != 0 && selected(queue)->step != place.step))
        return review_handle(view, place, request, err);
    if (!review_selected(queue, request, &more, err))
        return false;
    if (review_moves_on(request))
        screen_pop(view->screen);
    return !more || open_selected_place(&queue->view, REQUEST_OPEN, err);
}

static bool answer_budget(struct view *view, const char *text, struct error *err)
{
    struct queue_view *self = (struct queue_view *)view;

    if (!budget_parse(text, &self->budget, err))
        return false;
    view_await(view);
    return true;
}

static bool handle_selected(struct queue_view *self, enum request request, struct error *err)
{
    struct view *view = &self->view;
    bool more;

    if (is_review_request(request))
        return review_selected(self, request, &more, err);
    if (request == REQUEST_OPEN && view->focus == &self->view.list)
        return open_selected_place(view, request, err);
    return detail_handle_list(&self->detail, request, err);
}

static bool handle(struct view *view, enum request request, struct error *err)
{
    struct queue_view *self = (struct queue_view *)view;

    switch (request) {
    case REQUEST_TYPE_BUDGET:
        screen_ask(view->screen, "budget: ", answer_budget);
        return true;
    case REQUEST_MORE_BUDGET:
    case REQUEST_LESS_BUDGET:
        if (self->budget.denominator && move_budget(view, request, NULL, &self->budget))
            view_await(view);
        return true;
    case REQUEST_RELOAD:
        view_await(view);
        return true;
    default:
        return view->list.count == 0 || handle_selected(self, request, err);
    }
}

static struct place get_place(const struct view *view)
{
    const struct queue_view *self = (const struct queue_view *)view;

    if (view->list.count == 0)
        return (struct place){0};
    return (struct place){selected(self)->trajectory, selected(self)->opening};
}

static void close_view(struct view *view)
{
    struct queue_view *self = (struct queue_view *)view;

    detail_clear(&self->detail);
    shown_trajectory_free(&self->shown);
    audit_queue_free(&self->queue);
}

static const struct binding bindings[] = {
    REVIEW_BINDINGS(true),
    DETAIL_BINDINGS(false),
    {PRESS_LEFT, REQUEST_LESS_BUDGET, true},
    {PRESS_RIGHT, REQUEST_MORE_BUDGET, true},
    {'=', REQUEST_TYPE_BUDGET, false},
    {'R', REQUEST_RELOAD, false},
    {'A', REQUEST_RELOAD, false},
    {0},
};

static const struct view_class queue_class = {
    .name = "Review",
    .size = sizeof(struct queue_view),
    .bindings = bindings,
    .rows = {format_row, .selectable = true},
    .draw = draw,
    .handle = handle,
    .load = load,
    .moved = moved,
    .work = work,
    .place = get_place,
    .close = close_view,
};

bool queue_view_ask(struct screen *screen, const struct question *question, struct budget budget,
                    struct error *err)
{
    struct queue_view *self = view_new(screen, &queue_class, err);

    if (!self)
        return false;
    self->question = *question;
    self->budget = budget;
    view_await(&self->view);
    detail_init(&self->detail, &self->view, &self->shown);
    return screen_push(screen, &self->view, err);
}

bool queue_view_open(struct screen *screen, struct error *err)
{
    return queue_view_ask(screen, &(struct question){.method = DEFAULT_METHOD},
                          screen_choices(screen)->budget, err);
}
