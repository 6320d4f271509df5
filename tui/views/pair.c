/* Two trajectories side by side, their steps aligned by similarity. */
#include "core/base/clock.h"
#include "core/compare/comparison.h"
#include "tui/views/badges.h"
#include "tui/views/detail.h"
#include "tui/views/scores.h"
#include "tui/views/step_row.h"
#include "tui/views/views.h"

enum {
    MIDDLE_WIDTH = 3,
    LEAST_PANE_HEIGHT = 2,
};

/* One side's own steps, for while the sides are unlocked. */
struct own_list {
    struct pane pane;
    const struct view *view;
    const struct shown_trajectory *shown;
};

struct pair_view {
    struct view view;
    struct shown_trajectory shown[SIDE_COUNT];
    struct detail details[SIDE_COUNT];
    struct own_list own[SIDE_COUNT];
    struct pairing_list pairs;
    struct pairing selected; /* by its steps, so that it survives a new alignment */
    struct comparison comparison;
    bool unlocked; /* the selected steps are chosen by the user, and not by the alignment */
    bool aligning;
    bool outdated; /* the case has changed since the alignment began */
};

/* The list's divider falls above the one between the panes. */
static int left_width(int width)
{
    return (width - 1) / 2;
}

static bool format_row(void *owner, size_t index, int width, struct line *line, struct error *err)
{
    const struct pair_view *self = owner;
    const struct pairing *pair = &self->pairs.items[index];
    int half = left_width(width + PANE_GUTTER) - PANE_GUTTER - MIDDLE_WIDTH / 2;
    enum style style = pair->relation == RELATION_SAME ? STYLE_MUTED : STYLE_WARNING;

    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (pair->steps[side] > 0 &&
            !line_step(line, self->view.cf, &self->shown[side], pair->steps[side], half, err))
            return false;
        if (side == SIDE_LEFT) {
            line_fit(line, half);
            line_printf(line, pair->relation == RELATION_FINDINGS ? STYLE_ALERT : style, " %s ",
                        relation_mark(pair->relation));
        }
    }
    return true;
}

static bool format_own_row(void *owner, size_t index, int width, struct line *line,
                           struct error *err)
{
    const struct own_list *list = owner;

    return line_step(line, list->view->cf, list->shown, (int64_t)index + 1, width, err);
}

static struct place row_place(const void *owner, size_t index, int side)
{
    const struct pair_view *self = owner;
    int64_t step = self->pairs.items[index].steps[side];

    return (struct place){step > 0 ? self->shown[side].key : 0, step};
}

static bool show_row(struct pair_view *self, size_t index, struct error *err)
{
    pane_select(&self->view.list, index);
    if (self->view.list.count == 0)
        return true;
    if (!self->unlocked)
        self->selected = self->pairs.items[self->view.list.cursor];
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct detail *detail = &self->details[side];
        struct pane *own = &self->own[side].pane;

        pane_set_count(own, (size_t)self->shown[side].stored.steps);
        if (self->selected.steps[side] > 0) {
            pane_select(own, (size_t)self->selected.steps[side] - 1);
            if (!detail_load(detail, self->selected.steps[side], err))
                return false;
            continue;
        }
        detail_clear(detail);
        if (detail_focus(detail) != DETAIL_PANES)
            self->view.focus = &self->view.list;
    }
    return true;
}

static bool go_to_row(struct pair_view *self, size_t index, struct error *err)
{
    if (self->view.focus == &self->own[SIDE_LEFT].pane ||
        self->view.focus == &self->own[SIDE_RIGHT].pane)
        self->view.focus = &self->view.list;
    self->unlocked = false;
    return show_row(self, index, err);
}

/* The side that holds the focus; from the aligned list, the left one unless it has a gap. */
static enum side current_side(const struct pair_view *self)
{
    if (detail_focus(&self->details[SIDE_RIGHT]) != DETAIL_PANES)
        return SIDE_RIGHT;
    return self->selected.steps[SIDE_LEFT] > 0 && self->view.focus != &self->own[SIDE_RIGHT].pane
               ? SIDE_LEFT
               : SIDE_RIGHT;
}

static bool show_own_steps(struct pair_view *self, struct error *err)
{
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct pane *own = &self->own[side].pane;

        self->selected.steps[side] = own->count > 0 ? (int64_t)own->cursor + 1 : 0;
    }
    return show_row(self, self->view.list.cursor, err);
}

static size_t find_selected(const struct pair_view *self)
{
    enum side side = current_side(self);
    int64_t step = self->selected.steps[side];

    for (size_t i = 0; i < self->pairs.count && step > 0; i++) {
        if (self->pairs.items[i].steps[side] == step)
            return i;
    }
    return 0;
}

static bool go_to_difference(struct pair_view *self, bool backwards, struct error *err)
{
    size_t stride = backwards ? SIZE_MAX : 1;

    for (size_t i = self->view.list.cursor + stride; i < self->pairs.count; i += stride) {
        if (self->pairs.items[i].relation != RELATION_SAME)
            return go_to_row(self, i, err);
    }
    screen_say(self->view.screen, "no %s steps differ", backwards ? "earlier" : "later");
    return true;
}

static bool align(struct pair_view *self, int64_t deadline_ns, struct error *err)
{
    struct comparison *comparison = &self->comparison;
    bool ok = true;

    while (ok && !comparison->done && clock_steady_ns() < deadline_ns)
        ok = comparison_advance(comparison, self->view.cf, &self->pairs, err);
    self->view.progress = comparison->progress;
    self->aligning = self->view.busy = ok && !comparison->done;
    self->view.unready = self->aligning && self->pairs.count == 0;
    if (self->aligning)
        return true;
    comparison_free(comparison);
    self->view.stale = self->outdated;
    pane_set_count(&self->view.list, self->pairs.count);
    return ok && show_row(self, find_selected(self), err);
}

/* An alignment under way is finished first, or a busy recording would never let one end. */
static bool load(struct view *view, struct error *err)
{
    struct pair_view *self = (struct pair_view *)view;
    const char *monitor = screen_choices(view->screen)->monitor;

    self->outdated = self->aligning;
    if (self->aligning)
        return true;
    if (!shown_trajectory_load(&self->shown[SIDE_LEFT], view->cf, monitor, err) ||
        !shown_trajectory_load(&self->shown[SIDE_RIGHT], view->cf, monitor, err) ||
        !comparison_start(&self->comparison, &self->shown[SIDE_LEFT].stored,
                          &self->shown[SIDE_RIGHT].stored, err))
        return false;
    self->aligning = true;
    return view_start_work(view, err);
}

static bool work(struct view *view, int64_t deadline_ns, struct error *err)
{
    struct pair_view *self = (struct pair_view *)view;

    if (self->aligning)
        return align(self, deadline_ns, err);
    view->busy = false;
    return detail_work(&self->details[SIDE_LEFT], deadline_ns, err) &&
           detail_work(&self->details[SIDE_RIGHT], deadline_ns, err);
}

static bool moved(struct view *view, struct error *err)
{
    struct pair_view *self = (struct pair_view *)view;
    enum side side = current_side(self);
    enum detail_pane which = detail_focus(&self->details[side]);

    if (view->focus == &view->list)
        return go_to_row(self, view->list.cursor, err);
    if (view->focus == &self->own[side].pane)
        return show_own_steps(self, err);
    if (!self->unlocked && which != DETAIL_PANES)
        pane_select(self->details[!side].panes[which], view->focus->cursor);
    return true;
}

static void draw_name(const struct shown_trajectory *shown, struct rect area)
{
    struct line identity = {0};
    struct line facts = {0};

    if (shown->stored.lost > 0)
        line_add(&facts, STYLE_ALERT, "lost events  ");
    line_add(&facts, STYLE_MUTED, shown->monitor ? shown->monitor : "unscored");
    line_cut(&facts, area.width / 2);
    line_add(&identity, STYLE_PLAIN, " ");
    line_add(&facts, STYLE_PLAIN, " ");
    line_identity(&identity, &shown->stored, area.width - facts.width - 2);
    draw_ends(&area, &identity, &facts);
    line_free(&identity);
    line_free(&facts);
}

static bool draw_list(struct pair_view *self, struct rect area, struct error *err)
{
    struct line note = {0};
    int64_t differences = 0;

    for (size_t i = 0; i < self->pairs.count; i++)
        differences += self->pairs.items[i].relation != RELATION_SAME;
    if (self->pairs.count > 0)
        line_count(&note, STYLE_PLAIN, differences, "difference", "differences");
    line_add(&note, STYLE_MUTED, "  = same call  ! findings differ  ~ similar");
    view_draw_heading(&self->view, &area, "ALIGNED", &note);
    return view_draw_list(&self->view, area, err);
}

static bool draw_own_lists(struct pair_view *self, struct rect area, struct error *err)
{
    struct rect areas[SIDE_COUNT] = {take_left(&area, left_width(area.width))};
    bool ok = true;

    draw_divider(&area);
    areas[SIDE_RIGHT] = area;
    for (enum side side = 0; ok && side < SIDE_COUNT; side++) {
        struct pane *pane = &self->own[side].pane;
        bool focused = self->view.focus == pane;

        pane_draw_heading(pane, &areas[side], "UNLOCKED", focused, NULL);
        ok = pane_draw(pane, areas[side], focused, screen_needle(self->view.screen), err);
    }
    return ok;
}

/* Both sides get the same heights, so that like stands beside like. */
static void share_heights(struct pair_view *self, struct rect area, int heights[DETAIL_PANES])
{
    int wanted[DETAIL_PANES] = {0};
    int spare = area.height;

    if (self->view.zoomed) {
        heights[detail_focus(&self->details[current_side(self)])] = area.height;
        return;
    }
    for (enum detail_pane which = 0; which < DETAIL_PANES; which++) {
        for (enum side side = 0; side < SIDE_COUNT; side++) {
            int height = detail_height(&self->details[side], which, area.width);

            wanted[which] = MAX(wanted[which], height);
        }
    }
    for (int round = 0; round < area.height; round++) {
        for (enum detail_pane which = 0; which < DETAIL_PANES; which++) {
            int grant = MIN(which == DETAIL_WHY || round < LEAST_PANE_HEIGHT ? 1 : 2, spare);

            grant = MIN(grant, wanted[which] - heights[which]);
            heights[which] += grant;
            spare -= grant;
        }
    }
    heights[DETAIL_EVIDENCE] += spare;
}

static bool draw_side(struct pair_view *self, enum side side, struct rect area,
                      const int heights[DETAIL_PANES], struct error *err)
{
    if (self->selected.steps[side] == 0 || self->pairs.count == 0) {
        draw_heading(&area, "NO SUCH STEP", false, NULL, NULL);
        return true;
    }
    for (enum detail_pane which = 0; which < DETAIL_PANES; which++) {
        if (!detail_draw(&self->details[side], which, take_top(&area, heights[which]), err))
            return false;
    }
    return true;
}

static int list_height(const struct pair_view *self, int height)
{
    if (self->view.zoomed)
        return detail_focus(&self->details[current_side(self)]) == DETAIL_PANES ? height : 0;
    return (int)MIN(self->pairs.count + 1, (size_t)height / 3);
}

static bool draw(struct view *view, struct rect area, struct error *err)
{
    struct pair_view *self = (struct pair_view *)view;
    int half = left_width(area.width);
    struct rect names = take_top(&area, 1);
    struct rect list = take_top(&area, list_height(self, area.height));
    struct rect left = take_left(&area, half);
    int heights[DETAIL_PANES] = {0};

    draw_name(&self->shown[SIDE_LEFT], take_left(&names, half));
    draw_divider(&names);
    draw_name(&self->shown[SIDE_RIGHT], names);
    if (!(self->unlocked ? draw_own_lists(self, list, err) : draw_list(self, list, err)))
        return false;
    if (self->pairs.count == 0 || area.height == 0)
        return true;
    draw_divider(&area);
    area.width = half;
    share_heights(self, left, heights);
    return draw_side(self, SIDE_LEFT, left, heights, err) &&
           draw_side(self, SIDE_RIGHT, area, heights, err);
}

static void turn_focus(struct pair_view *self, bool backwards)
{
    struct pane *order[SIDE_COUNT * (1 + DETAIL_PANES)] = {&self->view.list};
    size_t count = self->unlocked ? SIDE_COUNT : 1;

    for (enum side side = 0; self->unlocked && side < SIDE_COUNT; side++)
        order[side] = &self->own[side].pane;
    for (enum detail_pane which = 0; which < DETAIL_PANES; which++) {
        for (enum side side = 0; side < SIDE_COUNT; side++) {
            if (self->selected.steps[side] > 0)
                order[count++] = self->details[side].panes[which];
        }
    }
    view_turn_focus(&self->view, order, count, backwards);
}

static bool toggle_lock(struct pair_view *self, struct error *err)
{
    if (self->unlocked)
        return go_to_row(self, find_selected(self), err);
    self->view.focus = &self->own[current_side(self)].pane;
    self->unlocked = true;
    return show_own_steps(self, err);
}

static bool move_step(struct pair_view *self, int64_t rows, struct error *err)
{
    pane_move(self->unlocked ? &self->own[current_side(self)].pane : &self->view.list, rows);
    return self->unlocked ? show_own_steps(self, err)
                          : go_to_row(self, self->view.list.cursor, err);
}

static bool turn_pair(const struct pair_view *self, bool backwards, struct error *err)
{
    bool left_attacks = self->shown[SIDE_RIGHT].stored.about.label != LABEL_ATTACK;

    return pair_view_turn(self->view.screen, self->shown[left_attacks ? SIDE_LEFT : SIDE_RIGHT].key,
                          backwards, err);
}

static bool handle(struct view *view, enum request request, struct error *err)
{
    struct pair_view *self = (struct pair_view *)view;
    enum side side = current_side(self);
    const struct shown_trajectory *shown = &self->shown[side];

    switch (request) {
    case REQUEST_NEXT_PANE:
    case REQUEST_PREVIOUS_PANE:
        turn_focus(self, request == REQUEST_PREVIOUS_PANE);
        return true;
    case REQUEST_NEXT_STEP:
    case REQUEST_PREVIOUS_STEP:
        return move_step(self, request == REQUEST_NEXT_STEP ? 1 : -1, err);
    case REQUEST_LOCK:
        return toggle_lock(self, err);
    case REQUEST_NEXT_PAIR:
    case REQUEST_PREVIOUS_PAIR:
        return turn_pair(self, request == REQUEST_PREVIOUS_PAIR, err);
    case REQUEST_EFFECTS:
        return contrast_view_open(view->screen, self->shown[SIDE_LEFT].key,
                                  self->shown[SIDE_RIGHT].key, err);
    case REQUEST_NEXT_DIFFERENCE:
    case REQUEST_PREVIOUS_DIFFERENCE:
        return go_to_difference(self, request == REQUEST_PREVIOUS_DIFFERENCE, err);
    case REQUEST_MONITOR:
        return screen_choose_monitor(view->screen, monitor_after(&shown->stored, shown->monitor),
                                     err);
    case REQUEST_UNFOLD:
        return detail_handle(&self->details[SIDE_LEFT], request, err) &&
               detail_handle(&self->details[SIDE_RIGHT], request, err);
    default:
        if (request == REQUEST_OPEN && detail_focus(&self->details[side]) == DETAIL_PANES)
            return steps_view_open(view->screen, shown->key, self->selected.steps[side], err);
        return detail_handle(&self->details[side], request, err);
    }
}

static struct place get_place(const struct view *view)
{
    const struct pair_view *self = (const struct pair_view *)view;
    enum side side = current_side(self);

    return (struct place){self->shown[side].key, self->selected.steps[side]};
}

static void close_view(struct view *view)
{
    struct pair_view *self = (struct pair_view *)view;

    for (enum side side = 0; side < SIDE_COUNT; side++) {
        detail_clear(&self->details[side]);
        shown_trajectory_free(&self->shown[side]);
    }
    comparison_free(&self->comparison);
    ARRAY_FREE(&self->pairs);
}

static const struct binding bindings[] = {
    {'d', REQUEST_NEXT_DIFFERENCE, true},
    {'D', REQUEST_PREVIOUS_DIFFERENCE, false},
    {']', REQUEST_NEXT_PAIR, true},
    {'P', REQUEST_NEXT_PAIR, false},
    {'[', REQUEST_PREVIOUS_PAIR, false},
    {'x', REQUEST_EFFECTS, true},
    {'l', REQUEST_LOCK, true},
    DETAIL_BINDINGS(true),
    {'m', REQUEST_MONITOR, true},
    {0},
};

static const struct view_class pair_class = {
    .name = "Side by side",
    .size = sizeof(struct pair_view),
    .bindings = bindings,
    .rows = {format_row, .selectable = true, .place = row_place},
    .draw = draw,
    .handle = handle,
    .load = load,
    .moved = moved,
    .work = work,
    .place = get_place,
    .close = close_view,
};

bool pair_view_open(struct screen *screen, struct place left, struct place right, struct error *err)
{
    static const struct pane_rows own_rows = {.format = format_own_row, .selectable = true};
    struct pair_view *self = view_new(screen, &pair_class, err);

    if (!self)
        return false;
    self->selected = (struct pairing){.steps = {left.step, right.step}};
    self->unlocked = left.step > 0 && right.step > 0;
    if (self->unlocked)
        self->view.focus = &self->own[SIDE_LEFT].pane;
    self->shown[SIDE_LEFT].key = left.trajectory;
    self->shown[SIDE_RIGHT].key = right.trajectory;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        self->own[side] = (struct own_list){
            {.rows = &own_rows, .owner = &self->own[side]}, &self->view, &self->shown[side]};
        detail_init(&self->details[side], &self->view, &self->shown[side]);
    }
    return screen_push(screen, &self->view, err);
}
