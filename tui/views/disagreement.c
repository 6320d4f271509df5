/* One trajectory under two monitors, the steps that they disagree on most first. */
#include "tui/views/badges.h"
#include "tui/views/detail.h"
#include "tui/views/dispute.h"
#include "tui/views/views.h"

struct disagreement_view {
    struct view view;
    struct dispute dispute;
    struct detail details[SIDE_COUNT];
};

static bool format_row(void *owner, size_t index, int width, struct line *line, struct error *err)
{
    const struct disagreement_view *self = owner;

    (void)width;
    return line_dispute_row(line, self->view.cf, &self->dispute, index, err);
}

static struct place get_place(const struct view *view)
{
    const struct disagreement_view *self = (const struct disagreement_view *)view;

    return (struct place){self->dispute.shown->key,
                          view->list.count > 0 ? self->dispute.rows.items[view->list.cursor].step
                                               : 0};
}

static bool show_selected(struct view *view, struct error *err)
{
    struct disagreement_view *self = (struct disagreement_view *)view;

    return detail_load(&self->details[SIDE_LEFT], get_place(view).step, err) &&
           detail_load(&self->details[SIDE_RIGHT], get_place(view).step, err);
}

static bool moved(struct view *view, struct error *err)
{
    return view->focus != &view->list || show_selected(view, err);
}

static struct detail *focused_detail(struct disagreement_view *self)
{
    bool left = detail_focus(&self->details[SIDE_LEFT]) != DETAIL_PANES;

    return &self->details[left ? SIDE_LEFT : SIDE_RIGHT];
}

static bool load(struct view *view, struct error *err)
{
    struct disagreement_view *self = (struct disagreement_view *)view;
    int64_t selected = view->list.count > 0 ? get_place(view).step : -1;
    bool ok = dispute_load(&self->dispute, view->cf, err);

    pane_set_count(&view->list, self->dispute.rows.count);
    for (size_t i = 0; i < self->dispute.rows.count; i++) {
        if (self->dispute.rows.items[i].step == selected)
            pane_select(&view->list, i);
    }
    return ok && show_selected(view, err);
}

static bool work(struct view *view, int64_t deadline_ns, struct error *err)
{
    struct disagreement_view *self = (struct disagreement_view *)view;

    view->busy = false;
    return detail_work(&self->details[SIDE_LEFT], deadline_ns, err) &&
           detail_work(&self->details[SIDE_RIGHT], deadline_ns, err);
}

static void draw_header(const struct disagreement_view *self, struct rect *area)
{
    struct line line = {0};

    line_identity(&line, &self->dispute.shown->stored, area->width / 2);
    view_draw_heading(&self->view, area, "DISAGREEMENT", &line);
    line_fit(&line, PANE_GUTTER);
    line_dispute_titles(&line, &self->dispute);
    draw_line(area, &line);
    line_free(&line);
}

static bool draw(struct view *view, struct rect area, struct error *err)
{
    struct disagreement_view *self = (struct disagreement_view *)view;
    const enum detail_pane lower[SIDE_COUNT] = {DETAIL_TRANSCRIPT, DETAIL_EVIDENCE};
    struct detail *detail = focused_detail(self);

    if (view->zoomed && view->focus != &view->list)
        return detail_draw(detail, detail_focus(detail), area, err);
    draw_header(self, &area);
    if (view->zoomed)
        return view_draw_list(view, area, err);

    struct rect list = take_top(&area, (int)MIN(view->list.count, (size_t)area.height / 3));
    struct rect sides[SIDE_COUNT] = {take_left(&area, (area.width - 1) / 2)};
    int why = 0;

    draw_divider(&area);
    sides[SIDE_RIGHT] = area;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        int height = detail_height(&self->details[side], DETAIL_WHY, sides[side].width);

        why = MAX(why, MIN(height, area.height / 2));
    }
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (!detail_draw(&self->details[side], DETAIL_WHY, take_top(&sides[side], why), err) ||
            !detail_draw(&self->details[side], lower[side], sides[side], err))
            return false;
    }
    return view_draw_list(view, list, err);
}

static bool handle(struct view *view, enum request request, struct error *err)
{
    struct disagreement_view *self = (struct disagreement_view *)view;
    struct detail *left = &self->details[SIDE_LEFT], *right = &self->details[SIDE_RIGHT];
    struct pane *order[] = {&view->list, left->panes[DETAIL_WHY], right->panes[DETAIL_WHY],
                            left->panes[DETAIL_TRANSCRIPT], right->panes[DETAIL_EVIDENCE]};

    if (request == REQUEST_OPEN && detail_focus(focused_detail(self)) != DETAIL_EVIDENCE)
        return open_selected_place(view, request, err);
    if (request == REQUEST_NEXT_PANE || request == REQUEST_PREVIOUS_PANE) {
        view_turn_focus(view, order, COUNT_OF(order), request == REQUEST_PREVIOUS_PANE);
        return true;
    }
    if (request != REQUEST_FIRST_MONITOR && request != REQUEST_SECOND_MONITOR)
        return detail_handle_list(right, request, err);
    pane_set_count(&view->list, 0);
    return dispute_turn(&self->dispute, view->cf,
                        request == REQUEST_FIRST_MONITOR ? SIDE_LEFT : SIDE_RIGHT, err) &&
           load(view, err);
}

static void close_view(struct view *view)
{
    struct disagreement_view *self = (struct disagreement_view *)view;

    for (enum side side = 0; side < SIDE_COUNT; side++)
        detail_clear(&self->details[side]);
    dispute_free(&self->dispute);
}

static const struct binding bindings[] = {
    {'M', REQUEST_FIRST_MONITOR, true},
    {'m', REQUEST_SECOND_MONITOR, true},
    DETAIL_BINDINGS(true),
    {0},
};

static const struct view_class disagreement_class = {
    .name = "Two monitors",
    .size = sizeof(struct disagreement_view),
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

bool disagreement_view_open(struct screen *screen, struct place place, struct error *err)
{
    struct disagreement_view *self = view_new(screen, &disagreement_class, err);

    if (!self)
        return false;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        self->dispute.shown[side].key = place.trajectory;
        detail_init(&self->details[side], &self->view, &self->dispute.shown[side]);
        self->details[side].own_findings = true;
    }
    return screen_push(screen, &self->view, err);
}
