/* One step's whole text, or its raw records, across the window. Long texts come in parts. */
#include <inttypes.h>

#include "tui/views/step_facts.h"
#include "tui/views/transcript.h"
#include "tui/views/views.h"

struct text_view {
    struct view view;
    int64_t step;
    struct shown_trajectory shown;
    struct step_facts facts;
    struct transcript_source source;
    struct document text;
};

static bool load(struct view *view, struct error *err)
{
    struct text_view *self = (struct text_view *)view;
    struct step_facts *facts = &self->facts;

    self->source.cf = view->cf;
    self->source.page = view->part;
    document_clear(&self->text);
    if (!shown_trajectory_load(&self->shown, view->cf, NULL, err) ||
        !step_facts_read(facts, view->cf, self->shown.key, self->step, err) ||
        !case_read_parts(view->cf, self->shown.key, &facts->step, 0, 0, &facts->arena, err))
        return false;
    view->part_count = transcript_page_count(&self->source);

    /* A search needs the rows of parts that are never drawn. */
    return transcript_add(&self->text, &self->source, err) &&
           (self->text.pane.area.width == 0 ||
            document_wrap(&self->text, self->text.pane.area.width, err));
}

static bool draw(struct view *view, struct rect area, struct error *err)
{
    struct text_view *self = (struct text_view *)view;
    struct line note = {0};

    line_printf(&note, STYLE_PLAIN, "step %" PRId64, self->step);
    if (view->part_count > 1)
        line_printf(&note, STYLE_WARNING, ", part %zu of %zu", view->part + 1, view->part_count);
    line_printf(&note, STYLE_MUTED, "  %s", self->shown.stored.about.name);
    line_cut(&note, area.width / 2);

    bool ok =
        document_draw(&self->text, area, self->source.form == TRANSCRIPT_RAW ? "RAW" : "WHOLE TEXT",
                      &note, true, screen_needle(view->screen), err);

    line_free(&note);
    return ok;
}

static bool handle(struct view *view, enum request request, struct error *err)
{
    struct text_view *self = (struct text_view *)view;
    size_t pages = view->part_count;

    (void)err;
    if (pages == 1) {
        screen_say(view->screen, "this is the only part");
        return true;
    }
    view->part = (view->part + (request == REQUEST_NEXT_PART ? 1 : pages - 1)) % pages;
    pane_set_count(&self->text.pane, 0);
    view->stale = true;
    return true;
}

static struct place shown_place(const struct view *view)
{
    const struct text_view *self = (const struct text_view *)view;

    return (struct place){self->shown.key, self->step};
}

static void close_view(struct view *view)
{
    struct text_view *self = (struct text_view *)view;

    document_clear(&self->text);
    step_facts_free(&self->facts);
    shown_trajectory_free(&self->shown);
}

static const struct binding bindings[] = {
    {']', REQUEST_NEXT_PART, true},
    {'[', REQUEST_PREVIOUS_PART, true},
    {0},
};

static const struct view_class text_class = {
    .name = "Whole text",
    .size = sizeof(struct text_view),
    .bindings = bindings,
    .draw = draw,
    .handle = handle,
    .load = load,
    .place = shown_place,
    .close = close_view,
};

bool text_view_open(struct screen *screen, struct place place, bool raw, struct error *err)
{
    struct text_view *self = view_new(screen, &text_class, err);

    if (!self)
        return false;
    self->view.focus = &self->text.pane;
    self->step = place.step;
    self->shown.key = place.trajectory;
    self->source = (struct transcript_source){.trajectory = &self->shown.stored,
                                              .step = &self->facts.step,
                                              .form = raw ? TRANSCRIPT_RAW : TRANSCRIPT_WHOLE};
    document_init(&self->text);
    return screen_push(screen, &self->view, err);
}
