/* One trajectory: its steps, and the selected one's transcript beside what the kernel saw. */
#include <inttypes.h>

#include "core/case/events.h"
#include "core/case/family.h"
#include "core/case/read.h"
#include "tui/budget/wording.h"
#include "tui/views/badges.h"
#include "tui/views/detail.h"
#include "tui/views/live_pane.h"
#include "tui/views/remarks.h"
#include "tui/views/reviewing.h"
#include "tui/views/scores.h"
#include "tui/views/step_row.h"
#include "tui/views/views.h"

enum {
    LEAST_LIST_HEIGHT = 4,
    LEFT_PERCENT = 45,
    LEAST_LEFT_WIDTH = 24,
    EVIDENCE_WIDTH = 64, /* what KERNEL takes while it has the focus, if it can */
    LIVE_SHARE = 5,      /* RUNNING takes one part in this many of the height */
};

struct steps_view {
    struct view view;
    struct shown_trajectory shown;
    struct detail detail;
    struct live_pane live;
    struct child_list children;
    size_t next_child;               /* of several that one step started, the one to open next */
    int64_t step;                    /* the selected one */
    int64_t first_step;              /* 0 if there is a row for the events of no step, else 1 */
    int64_t stepless[LINK_NONE + 1]; /* those events, by link */
    bool following;
};

static bool is_live(const struct steps_view *self)
{
    return self->shown.stored.state == STATE_LIVE;
}

static void add_stepless(struct line *line, const struct steps_view *self)
{
    int64_t unexplained = self->stepless[LINK_NONE];

    line_add(line, STYLE_MUTED, "no step: ");
    line_printf(line, unexplained > 0 ? STYLE_WARNING : STYLE_MUTED, "%" PRId64 " unexplained",
                unexplained);
    line_printf(line, STYLE_MUTED, ", %" PRId64 " harness", self->stepless[LINK_HARNESS]);
}

/* Ends a step's row with the size of the subagents that it started, if any. */
static void add_children(struct line *line, const struct steps_view *self, int64_t step, int width)
{
    struct line note = {0};
    int64_t count = 0, steps = 0;

    for (size_t i = 0; i < self->children.count; i++) {
        if (self->children.items[i].step == step) {
            count++;
            steps += self->children.items[i].steps;
        }
    }
    if (count == 0)
        return;
    line_add(&note, STYLE_ACCENT, " > ");
    line_count(&note, STYLE_ACCENT, steps, "step", "steps");
    line_cut(line, width - note.width);
    line_append(line, &note);
    line_free(&note);
}

static bool format_row(void *owner, size_t index, int width, struct line *line, struct error *err)
{
    const struct steps_view *self = owner;
    int64_t step = self->first_step + (int64_t)index;

    if (step > 0) {
        if (!line_step(line, self->view.cf, &self->shown, step, width, err))
            return false;
        add_children(line, self, step, width);
        return true;
    }
    if (!line_remark_mark(line, self->view.cf, self->shown.key, 0, err))
        return false;
    if (self->shown.stored.events > 0)
        add_stepless(line, self);
    else
        line_add(line, STYLE_MUTED, is_live(self) ? "no steps yet" : "no steps");
    return true;
}

static struct place row_place(const void *owner, size_t index, int side)
{
    const struct steps_view *self = owner;

    return (struct place){side == 0 ? self->shown.key : 0, self->first_step + (int64_t)index};
}

static struct place selected_place(const struct view *view)
{
    const struct steps_view *self = (const struct steps_view *)view;

    return (struct place){self->shown.key, self->step};
}

static bool show_step(struct steps_view *self, int64_t step, struct error *err)
{
    pane_select(&self->view.list, (size_t)MAX(step - self->first_step, 0));
    self->step = self->first_step + (int64_t)self->view.list.cursor;
    return detail_load(&self->detail, self->step, err);
}

/* The user's own move ends following, unless it is to the newest step. */
static bool go_to(struct steps_view *self, int64_t step, struct error *err)
{
    self->following = is_live(self) && step >= self->shown.stored.steps;
    return show_step(self, step, err);
}

static bool follow_processes(struct steps_view *self, int64_t deadline_ns, struct error *err)
{
    const struct stored_trajectory *stored = &self->shown.stored;

    if (!is_live(self))
        return true;
    if (!live_pane_work(&self->live, self->view.cf, stored, deadline_ns, err))
        return false;
    self->view.busy |= self->live.events_read < stored->events;
    return true;
}

static bool load(struct view *view, struct error *err)
{
    struct steps_view *self = (struct steps_view *)view;
    const struct stored_trajectory *stored = &self->shown.stored;
    bool was_live = is_live(self);

    if (!shown_trajectory_load(&self->shown, view->cf, screen_choices(view->screen)->monitor,
                               err) ||
        !case_count_events(view->cf, self->shown.key, 0, self->stepless, err))
        return false;
    self->children.count = 0;
    if (!case_read_children(view->cf, stored, &self->children, err) ||
        !follow_processes(self, 0, err))
        return false;
    if (is_live(self))
        view->reload_ns = live_pane_sample(&self->live, stored);
    self->first_step = stored->events > 0 || stored->steps == 0 ? 0 : 1;
    pane_set_count(&view->list, (size_t)(stored->steps + 1 - self->first_step));
    self->following = self->following && (was_live || is_live(self));
    return show_step(self, self->following ? stored->steps : self->step, err);
}

static bool moved(struct view *view, struct error *err)
{
    struct steps_view *self = (struct steps_view *)view;

    if (view->focus == &view->list)
        return go_to(self, self->first_step + (int64_t)view->list.cursor, err);
    self->following = false;
    return true;
}

static bool work(struct view *view, int64_t deadline_ns, struct error *err)
{
    struct steps_view *self = (struct steps_view *)view;

    view->busy = false;
    return follow_processes(self, deadline_ns, err) && detail_work(&self->detail, deadline_ns, err);
}

static void add_status(struct line *line, const struct steps_view *self)
{
    const struct stored_trajectory *stored = &self->shown.stored;

    if (is_live(self))
        line_add(line, self->following ? STYLE_GOOD : STYLE_WARNING,
                 self->following ? "following  " : "paused  ");
    line_printf(line, STYLE_PLAIN, "step %" PRId64 "/%" PRId64, self->step, stored->steps);
    line_add(line, STYLE_MUTED, self->shown.monitor ? "  monitor " : "  unscored");
    line_add(line, STYLE_PLAIN, self->shown.monitor);
    if (self->stepless[LINK_NONE] > 0)
        line_printf(line, STYLE_WARNING, "  unexplained %" PRId64, self->stepless[LINK_NONE]);
    if (coverage_overall(stored->coverage) == SIGHT_BLIND && stored->events == 0)
        line_add(line, STYLE_WARNING, "  blind");
    else
        line_printf(line, stored->lost > 0 ? STYLE_ALERT : STYLE_MUTED, "  lost %" PRId64,
                    stored->lost);
}

static void draw_header(const struct steps_view *self, struct rect *area)
{
    struct line identity = {0};
    struct line status = {0};

    add_status(&status, self);
    line_identity(&identity, &self->shown.stored,
                  MAX(area->width - status.width - 2, area->width / 3));
    line_cut(&status, area->width - identity.width - 2);
    draw_ends(area, &identity, &status);
    line_free(&identity);
    line_free(&status);
}

static bool draw_list(struct steps_view *self, struct rect area, struct error *err)
{
    bool focused = self->view.focus == &self->view.list;
    struct buf threshold = {0};
    struct line note = {0};

    if (self->shown.monitor)
        phrase_calibration(&threshold, &self->shown.calibration);
    line_add(&note, STYLE_MUTED, buf_text(&threshold));
    draw_heading(&area, "STEPS", focused, &note, NULL);
    line_free(&note);
    buf_free(&threshold);
    return view_draw_list(&self->view, area, err);
}

/* Takes what the list needs off the top of `area`, up to two fifths. */
static struct rect take_list(const struct steps_view *self, struct rect *area)
{
    size_t most = (size_t)MAX(area->height * 2 / 5, LEAST_LIST_HEIGHT);

    return take_top(area, (int)MIN(self->view.list.count + 1, most));
}

static bool draw_recorded(struct steps_view *self, struct rect left, struct rect area,
                          struct error *err)
{
    return draw_list(self, take_list(self, &left), err) &&
           detail_draw(&self->detail, DETAIL_TRANSCRIPT, left, err) &&
           detail_draw_grounds(&self->detail, area, err);
}

/* With no evidence to show, the transcript gets a whole column. */
static bool draw_blind(struct steps_view *self, struct rect left, struct rect area,
                       struct error *err)
{
    int rows = (int)MIN(self->view.list.count + 1, (size_t)left.height * 3 / 5);

    return draw_list(self, take_top(&left, rows), err) &&
           detail_draw_grounds(&self->detail, left, err) &&
           detail_draw(&self->detail, DETAIL_TRANSCRIPT, area, err);
}

/* The pane with the focus takes the room that the others' headings and first rows leave. */
static bool draw_stacked(struct steps_view *self, struct rect area, struct error *err)
{
    bool ok = draw_list(self, take_top(&area, MAX(area.height / 4, 3)), err);
    int small =
        area.height / (self->view.focus == &self->view.list ? DETAIL_PANES : DETAIL_PANES + 2);
    int large = area.height - small * (DETAIL_PANES - 1);

    for (enum detail_pane which = 0; ok && which < DETAIL_PANES; which++) {
        bool grows = self->view.focus == self->detail.panes[which] ||
                     (self->view.focus == &self->view.list && which == DETAIL_EVIDENCE);

        ok = detail_draw(&self->detail, which, take_top(&area, grows ? large : small), err);
    }
    return ok;
}

static void draw_live(const struct steps_view *self, struct rect *area, int height)
{
    if (is_live(self))
        live_pane_draw(&self->live, &self->shown.stored, take_bottom(area, height));
}

static int left_width(const struct steps_view *self, int width)
{
    int usual = width * LEFT_PERCENT / 100;

    if (detail_focus(&self->detail) != DETAIL_EVIDENCE || self->shown.stored.events == 0)
        return usual;
    return MAX(MIN(usual, width - EVIDENCE_WIDTH), LEAST_LEFT_WIDTH);
}

static bool draw(struct view *view, struct rect area, struct error *err)
{
    struct steps_view *self = (struct steps_view *)view;

    draw_header(self, &area);
    if (!review_draw(view, selected_place(view), &area, err))
        return false;
    if (view->zoomed)
        return view->focus == &view->list
                   ? draw_list(self, area, err)
                   : detail_draw(&self->detail, detail_focus(&self->detail), area, err);
    if (area.width < LEAST_TWO_COLUMN_WIDTH) {
        draw_live(self, &area, 1);
        return draw_stacked(self, area, err);
    }

    struct rect left = take_left(&area, left_width(self, area.width));

    draw_divider(&area);
    draw_live(self, &area, area.height / LIVE_SHARE);
    if (self->shown.stored.events == 0 && !is_live(self))
        return draw_blind(self, left, area, err);
    return draw_recorded(self, left, area, err);
}

/* It goes round, since whoever follows a recording is past all of its findings. */
static bool go_to_finding(struct steps_view *self, bool backwards, struct error *err)
{
    struct casefile *cf = self->view.cf;
    const char *direction = backwards ? "earlier" : "later";
    int64_t step;

    if (!case_find_flagged_step(cf, self->shown.key, self->step, backwards, &step, err))
        return false;
    if (step > 0)
        return go_to(self, step, err);
    if (!case_find_flagged_step(cf, self->shown.key, backwards ? INT64_MAX : 0, backwards, &step,
                                err))
        return false;
    if (step == 0) {
        screen_say(self->view.screen, "no step has a finding");
        return true;
    }
    screen_say(self->view.screen, "no %s step has a finding: this is the %s", direction,
               backwards ? "last" : "first");
    return go_to(self, step, err);
}

static bool toggle_following(struct steps_view *self, struct error *err)
{
    if (!is_live(self))
        screen_say(self->view.screen, "this trajectory is not being recorded");
    else if (self->following)
        self->following = false;
    else
        return go_to(self, self->shown.stored.steps, err);
    return true;
}

static bool open_child(struct steps_view *self, struct error *err)
{
    const struct child_list *children = &self->children;
    int64_t later = INT64_MAX;

    for (size_t i = 0; i < children->count; i++) {
        size_t index = (self->next_child + i) % children->count;
        const struct child *child = &children->items[index];

        if (child->step == self->step) {
            self->next_child = index + 1;
            return steps_view_open(self->view.screen, child->key, 0, err);
        }
        if (child->step > self->step)
            later = MIN(later, child->step);
    }
    if (later < INT64_MAX)
        return go_to(self, later, err);
    screen_say(self->view.screen, "no subagent's log starts at this step or a later one");
    return true;
}

static bool open_parent(struct steps_view *self, struct error *err)
{
    struct casefile *cf = self->view.cf;
    struct shown_trajectory parent = {0};
    struct child_list siblings = {0};
    int64_t step = 1;

    if (!case_find_parent(cf, &self->shown.stored, &parent.key, err))
        return false;
    if (parent.key == 0) {
        screen_say(self->view.screen, "the case holds no parent of this trajectory");
        return true;
    }

    bool ok = shown_trajectory_load(&parent, cf, NULL, err) &&
              case_read_children(cf, &parent.stored, &siblings, err);

    for (size_t i = 0; i < siblings.count; i++) {
        if (siblings.items[i].key == self->shown.key)
            step = siblings.items[i].step;
    }
    ok = ok && steps_view_open(self->view.screen, parent.key, step, err);
    ARRAY_FREE(&siblings);
    shown_trajectory_free(&parent);
    return ok;
}

static bool handle(struct view *view, enum request request, struct error *err)
{
    struct steps_view *self = (struct steps_view *)view;

    if (is_review_request(request))
        return review_handle_step(view, selected_place(view), request, err);
    switch (request) {
    case REQUEST_NEXT_FINDING:
    case REQUEST_PREVIOUS_FINDING:
        return go_to_finding(self, request == REQUEST_PREVIOUS_FINDING, err);
    case REQUEST_MONITOR:
        return screen_choose_monitor(view->screen,
                                     monitor_after(&self->shown.stored, self->shown.monitor), err);
    case REQUEST_SUBAGENT:
        return open_child(self, err);
    case REQUEST_PARENT:
        return open_parent(self, err);
    case REQUEST_FOLLOW:
        return toggle_following(self, err);
    default:
        return detail_handle_list(&self->detail, request, err);
    }
}

static void close_view(struct view *view)
{
    struct steps_view *self = (struct steps_view *)view;

    detail_clear(&self->detail);
    live_pane_free(&self->live);
    ARRAY_FREE(&self->children);
    shown_trajectory_free(&self->shown);
}

static const struct binding bindings[] = {
    DETAIL_BINDINGS(true),
    {'e', REQUEST_NEXT_FINDING, true},
    {'E', REQUEST_PREVIOUS_FINDING, false},
    {']', REQUEST_NEXT_CITED, false},
    {'[', REQUEST_PREVIOUS_CITED, false},
    {'m', REQUEST_MONITOR, true},
    REVIEW_BINDINGS(false),
    {'>', REQUEST_SUBAGENT, false},
    {'<', REQUEST_PARENT, false},
    {'p', REQUEST_FOLLOW, false},
    {0},
};

static const struct view_class steps_class = {
    .name = "Steps",
    .size = sizeof(struct steps_view),
    .bindings = bindings,
    .rows = {format_row, .selectable = true, .place = row_place},
    .draw = draw,
    .handle = handle,
    .load = load,
    .moved = moved,
    .work = work,
    .place = selected_place,
    .close = close_view,
};

static bool open_view(struct screen *screen, struct place place, int64_t event, bool following,
                      struct error *err)
{
    struct steps_view *self = view_new(screen, &steps_class, err);

    if (!self)
        return false;
    self->shown.key = place.trajectory;
    self->step = place.step;
    self->following = following;
    detail_init(&self->detail, &self->view, &self->shown);
    self->detail.evidence.reader.sought = event;
    if (!screen_push(screen, &self->view, err))
        return false;
    if (event != 0) {
        evidence_pane_go_to(&self->detail.evidence, event);
        self->view.focus = self->detail.panes[DETAIL_EVIDENCE];
    }
    return true;
}

bool steps_view_open(struct screen *screen, int64_t trajectory, int64_t step, struct error *err)
{
    return open_view(screen, (struct place){trajectory, MAX(step, 1)}, 0, step == 0, err);
}

bool steps_view_open_event(struct screen *screen, struct place place, int64_t event,
                           struct error *err)
{
    return open_view(screen, place, event, false, err);
}
