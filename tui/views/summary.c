/* What one trajectory did in all: its hosts, its changed files and its programs. */
#include "core/evidence/summary.h"

#include "core/base/clock.h"
#include "tui/views/badges.h"
#include "tui/views/views.h"

enum {
    STEPS_WIDTH = 10,
    MOST_ACTS_WIDTH = 32,
};

struct summary_view {
    struct view view;
    struct summary summary;
    int64_t key;
    struct stored_trajectory stored;
    struct arena arena;
};

/* Each section is a heading, for which this gives NULL, and then its entries. */
static const struct summary_entry *entry_at(const struct summary *summary, size_t index,
                                            enum summary_section *section)
{
    for (*section = 0; index > summary->sections[*section].count; ++*section)
        index -= summary->sections[*section].count + 1;
    return index > 0 ? &summary->sections[*section].items[index - 1] : NULL;
}

static void add_heading(struct line *line, const struct summary_view *self,
                        enum summary_section section)
{
    enum sight sight = summary_sight(&self->stored, section);
    size_t count = self->summary.sections[section].count;

    line_printf(line, STYLE_ACCENT, "%s: ", summary_title(section));
    if (count > 0 || sight != SIGHT_BLIND)
        line_printf(line, STYLE_STRONG, "%zu ", count);
    if (sight != SIGHT_SEEN)
        line_add(line, STYLE_WARNING, sight == SIGHT_BLIND ? "blind" : "partly seen");
}

static void add_entry(struct line *line, const struct summary_view *self,
                      const struct summary_entry *entry, int width)
{
    struct buf words = {0};

    buf_add_text(&words, "  ");
    summary_describe_steps(&words, entry);
    line_cell(line, STYLE_MUTED, buf_text(&words), STEPS_WIDTH);
    line->text.failed |= words.failed;
    buf_clear(&words);
    acts_describe(&words, &entry->acts);
    line_cell(line, entry->acts.failed > 0 ? STYLE_WARNING : STYLE_MUTED, buf_text(&words),
              MIN(width / 4, MOST_ACTS_WIDTH));
    line_add(line, STYLE_PLAIN, " ");
    line_add_path(line, STYLE_PLAIN, entry->subject, &self->stored.about, width - line->width);
    if (entry->host)
        line_printf(line, STYLE_PLAIN, " (%s)", entry->host);
    if (entry->bytes > 0) {
        line_add(line, STYLE_MUTED, ", sent ");
        line_count(line, STYLE_MUTED, entry->bytes, "byte", "bytes");
    }
    line->text.failed |= words.failed;
    buf_free(&words);
}

static bool format_row(void *owner, size_t index, int width, struct line *line, struct error *err)
{
    const struct summary_view *self = owner;
    enum summary_section section;
    const struct summary_entry *entry = entry_at(&self->summary, index, &section);

    if (entry)
        add_entry(line, self, entry, width);
    else
        add_heading(line, self, section);
    return !line_failed(line) || fail_memory(err);
}

static bool work(struct view *view, int64_t deadline_ns, struct error *err)
{
    struct summary_view *self = (struct summary_view *)view;
    struct summary *summary = &self->summary;
    size_t rows = SUMMARY_SECTIONS;
    bool ok;

    do {
        ok = summary_advance(summary, view->cf, &self->stored, err);
        view->busy = ok && !summary_done(summary, &self->stored);
    } while (view->busy && clock_steady_ns() < deadline_ns);
    view->progress = (double)summary->events_read / (double)MAX(self->stored.events, 1);
    for (enum summary_section section = 0; section < SUMMARY_SECTIONS; section++)
        rows += summary->sections[section].count;
    pane_set_count(&view->list, rows);
    return ok;
}

/* A live run's links can still move, so it is read again from the start once it has ended. */
static bool load(struct view *view, struct error *err)
{
    struct summary_view *self = (struct summary_view *)view;
    struct stored_trajectory fresh;
    struct arena arena = {0};

    if (!case_read_trajectory(view->cf, self->key, &arena, &fresh, err)) {
        arena_free(&arena);
        return false;
    }
    if (fresh.state != self->stored.state)
        summary_free(&self->summary);
    arena_free(&self->arena);
    self->arena = arena;
    self->stored = fresh;
    return view_start_work(view, err);
}

static bool draw(struct view *view, struct rect area, struct error *err)
{
    struct summary_view *self = (struct summary_view *)view;
    struct line note = {0};
    struct buf gaps = {0};

    line_identity(&note, &self->stored, area.width * 3 / 5);
    view_draw_heading(view, &area, "SUMMARY", &note);
    summary_describe_gaps(&gaps, &self->summary, &self->stored);

    bool ok = draw_caveat(&area, &gaps, err) && view_draw_list(view, area, err);

    buf_free(&gaps);
    return ok;
}

static bool handle(struct view *view, enum request request, struct error *err)
{
    struct summary_view *self = (struct summary_view *)view;
    enum summary_section section;
    const struct summary_entry *entry = entry_at(&self->summary, view->list.cursor, &section);

    if (entry && request == REQUEST_PIVOT)
        return pivot_view_open(view->screen, entry->subject, &self->stored, err);
    if (entry)
        return steps_view_open_event(view->screen,
                                     (struct place){self->key, entry->acts.first.step},
                                     entry->acts.first_event, err);
    return request != REQUEST_PIVOT || pivot_view_ask(view->screen, err);
}

static struct place get_place(const struct view *view)
{
    return (struct place){((const struct summary_view *)view)->key, 0};
}

static void close_view(struct view *view)
{
    struct summary_view *self = (struct summary_view *)view;

    summary_free(&self->summary);
    arena_free(&self->arena);
}

static const struct binding bindings[] = {
    {PRESS_ENTER, REQUEST_OPEN, true},
    {'w', REQUEST_PIVOT, true},
    {0},
};

static const struct view_class summary_class = {
    .name = "Summary",
    .size = sizeof(struct summary_view),
    .bindings = bindings,
    .rows = {format_row, .selectable = true},
    .opener = REQUEST_SUMMARY,
    .draw = draw,
    .handle = handle,
    .load = load,
    .work = work,
    .place = get_place,
    .close = close_view,
};

bool summary_view_open(struct screen *screen, struct place place, struct error *err)
{
    struct summary_view *self = view_new(screen, &summary_class, err);

    if (!self)
        return false;
    self->key = place.trajectory;
    return screen_push(screen, &self->view, err);
}
