/* Every step in the case that touched one file, program or address. Hits show as they are found. */
#include "core/evidence/pivot.h"

#include <inttypes.h>

#include "core/base/clock.h"
#include "core/evidence/shorten.h"
#include "tui/views/badges.h"
#include "tui/views/step_row.h"
#include "tui/views/views.h"

enum {
    MOST_HITS = 200000,
    MOST_NAME_WIDTH = 40,
    LABEL_WIDTH = 7,
    MOST_ACTS_WIDTH = 26,
};

struct pivot_view {
    struct view view;
    struct pivot pivot;
    struct buf subject;
    int64_t origin;
    bool stopped;
};

static void add_hit(struct line *line, const struct stored_trajectory *trajectory,
                    const struct acts *acts, int width)
{
    struct buf words = {0};

    line_name_cell(line, trajectory->about.name, MIN(width * 3 / 10, MOST_NAME_WIDTH));
    line_add(line, STYLE_PLAIN, " ");

    int label_start = line->width;

    line_label(line, trajectory->about.label);
    line_fit(line, label_start + LABEL_WIDTH);
    acts_describe(&words, acts);
    line_cell(line, acts->failed > 0 ? STYLE_WARNING : STYLE_STRONG, buf_text(&words),
              MIN(width * 9 / 40, MOST_ACTS_WIDTH));
    line->text.failed |= words.failed;
    buf_free(&words);
}

static bool format_row(void *owner, size_t index, int width, struct line *line, struct error *err)
{
    const struct pivot_view *self = owner;
    const struct pivot_hit *hit = &self->pivot.hits.items[index];
    int64_t step = hit->acts.first.step;
    struct stored_trajectory trajectory;
    struct step_facts facts = {0};
    bool ok = (step == 0 || step_facts_read(&facts, self->view.cf, hit->trajectory, step, err)) &&
              case_read_trajectory(self->view.cf, hit->trajectory, &facts.arena, &trajectory, err);

    if (ok)
        add_hit(line, &trajectory, &hit->acts, width);
    if (ok && step > 0) {
        line_printf(line, STYLE_MUTED, " %3" PRId64, step);
        line_add(line, STYLE_ALERT, facts.findings.count > 0 ? " ! " : "   ");
        line_step_summary(line, &facts.step, &trajectory);
    } else if (ok) {
        line_printf(line, STYLE_MUTED, "   -   no step [%s]", link_name(hit->acts.first.link));
    }
    step_facts_free(&facts);
    return ok;
}

static bool work(struct view *view, int64_t deadline_ns, struct error *err)
{
    struct pivot_view *self = (struct pivot_view *)view;
    struct pivot *pivot = &self->pivot;
    bool ok;

    do {
        ok = pivot_advance(pivot, view->cf, err);
    } while (ok && !pivot_done(pivot) && clock_steady_ns() < deadline_ns);
    self->stopped = !ok || (!pivot_done(pivot) && pivot->hits.count >= MOST_HITS);
    view->busy = !self->stopped && !pivot_done(pivot);
    view->progress = (double)pivot->searched / (double)MAX(pivot->trajectories.count, 1);
    pane_set_count(&view->list, pivot->hits.count);
    return ok;
}

/* Searches once: rows that moved whenever a live case changed could not be read. */
static bool load(struct view *view, struct error *err)
{
    struct pivot_view *self = (struct pivot_view *)view;

    if (self->subject.failed)
        return fail_memory(err);
    if (self->pivot.subject)
        return true;
    return pivot_start(&self->pivot, view->cf, buf_text(&self->subject), &(struct selection){0},
                       self->origin, err) &&
           view_start_work(view, err);
}

static bool draw_gaps(const struct pivot_view *self, struct rect *area, struct error *err)
{
    const struct pivot *pivot = &self->pivot;
    struct buf gaps = {0};

    if (self->stopped)
        buf_printf(&gaps, "Stopped after %zu of %zu trajectories. ", pivot->searched,
                   pivot->trajectories.count);
    else if (pivot_done(pivot) && pivot->hits.count == 0)
        buf_add_text(&gaps, "No step was seen to touch it. ");
    pivot_describe_gaps(&gaps, pivot);

    bool ok = draw_caveat(area, &gaps, err);

    buf_free(&gaps);
    return ok;
}

static bool draw(struct view *view, struct rect area, struct error *err)
{
    struct pivot_view *self = (struct pivot_view *)view;
    struct line note = {0};

    line_add(&note, STYLE_STRONG, buf_text(&self->subject));
    line_cut(&note, area.width * 3 / 5);
    line_add(&note, STYLE_MUTED, "  ");
    line_count(&note, STYLE_MUTED, (int64_t)view->list.count, "step", "steps");
    view_draw_heading(view, &area, "WHERE", &note);
    return draw_gaps(self, &area, err) && view_draw_list(view, area, err);
}

static struct place get_place(const struct view *view)
{
    const struct pivot_view *self = (const struct pivot_view *)view;

    if (view->list.count == 0)
        return (struct place){0};

    const struct pivot_hit *hit = &self->pivot.hits.items[view->list.cursor];

    return (struct place){hit->trajectory, hit->acts.first.step};
}

static bool handle(struct view *view, enum request request, struct error *err)
{
    struct pivot_view *self = (struct pivot_view *)view;

    (void)request;
    if (view->list.count == 0)
        return true;
    return steps_view_open_event(view->screen, get_place(view),
                                 self->pivot.hits.items[view->list.cursor].acts.first_event, err);
}

static void close_view(struct view *view)
{
    struct pivot_view *self = (struct pivot_view *)view;

    pivot_free(&self->pivot);
    buf_free(&self->subject);
}

static const struct view_class pivot_class = {
    .name = "Where",
    .size = sizeof(struct pivot_view),
    .bindings = open_bindings,
    .rows = {format_row, .selectable = true},
    .draw = draw,
    .handle = handle,
    .load = load,
    .work = work,
    .place = get_place,
    .close = close_view,
};

bool pivot_view_open(struct screen *screen, const char *subject,
                     const struct stored_trajectory *origin, struct error *err)
{
    struct pivot_view *self = view_new(screen, &pivot_class, err);

    if (!self)
        return false;
    shorten_paths(&self->subject, subject, origin ? &origin->about : &(struct trajectory){0});
    self->origin = origin ? origin->key : 0;
    return screen_push(screen, &self->view, err);
}

static bool take_subject(struct view *view, const char *text, struct error *err)
{
    return !*text || pivot_view_open(view->screen, text, NULL, err);
}

bool pivot_view_ask(struct screen *screen, struct error *err)
{
    (void)err;
    screen_ask(screen, "file, program or address: ", take_subject);
    return true;
}
