/* The effects that only one of two trajectories had. */
#include "tui/views/contrast.h"

#include <inttypes.h>

#include "core/base/clock.h"
#include "tui/views/badges.h"
#include "tui/views/views.h"

enum {
    KIND_COLUMN = 15,
};

struct contrast_view {
    struct view view;
    int64_t keys[SIDE_COUNT];
    struct stored_trajectory sides[SIDE_COUNT];
    struct contrast contrast;
    struct arena arena;
};

static const char *mark_of(enum side side)
{
    return relation_mark(side == SIDE_LEFT ? RELATION_LEFT_ONLY : RELATION_RIGHT_ONLY);
}

void line_lone_effect(struct line *line, const struct lone_effect *effect)
{
    int start = line->width;

    line_printf(line, STYLE_ACCENT, "%s ", mark_of(effect->side));
    line_add(line, STYLE_ALERT, effect->cited ? "! " : "  ");
    if (effect->step > 0)
        line_printf(line, STYLE_MUTED, "step %" PRId64, effect->step);
    else
        line_add(line, STYLE_MUTED, "no step");
    line_fit(line, MAX(start + KIND_COLUMN, line->width + 1));
    line_printf(line, effect->cited ? STYLE_ALERT : STYLE_PLAIN, "%-7s %s",
                event_kind_name(effect->kind), effect->target);
    line_add(line, STYLE_WARNING, effect->failed ? " (failed)" : "");
    if (effect->count > 1)
        line_printf(line, STYLE_MUTED, " %s%" PRId64, symbol(SYMBOL_TIMES), effect->count);
    line_add(line, STYLE_WARNING, effect->uncertain ? "  (the other side may have too)" : "");
}

void line_contrast_side(struct line *line, const struct contrast *contrast, enum side side)
{
    const char *caveat = contrast_caveat(contrast, side);
    int64_t count = 0;

    for (size_t i = 0; contrast->done && i < contrast->count; i++)
        count += contrast->items[i].side == side;
    line_printf(line, STYLE_ACCENT, "%s ", mark_of(side));
    if (contrast->done && (count > 0 || !caveat)) {
        line_count(line, STYLE_PLAIN, count, "effect", "effects");
        line_add(line, STYLE_PLAIN, caveat ? " of its own; " : " of its own");
    }
    line_add(line, STYLE_WARNING, caveat);
}

static bool format_row(void *owner, size_t index, int width, struct line *line, struct error *err)
{
    (void)width;
    (void)err;
    line_lone_effect(line, &((const struct contrast_view *)owner)->contrast.items[index]);
    return true;
}

static bool work(struct view *view, int64_t deadline_ns, struct error *err)
{
    struct contrast_view *self = (struct contrast_view *)view;

    while (!self->contrast.done && clock_steady_ns() < deadline_ns) {
        if (!contrast_advance(&self->contrast, view->cf, err))
            return false;
    }
    view->progress = self->contrast.progress;
    view->busy = !self->contrast.done;
    pane_set_count(&view->list, view->busy ? 0 : self->contrast.count);
    return true;
}

/* Compares once: rows that moved whenever a live case changed could not be read. */
static bool load(struct view *view, struct error *err)
{
    struct contrast_view *self = (struct contrast_view *)view;

    if (self->contrast.trajectories[SIDE_LEFT])
        return true;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        self->contrast.trajectories[side] = &self->sides[side];
        if (!case_read_trajectory(view->cf, self->keys[side], &self->arena, &self->sides[side],
                                  err))
            return false;
    }
    return view_start_work(view, err);
}

static bool draw(struct view *view, struct rect area, struct error *err)
{
    struct contrast_view *self = (struct contrast_view *)view;
    struct line line = {0};

    for (enum side side = 0; side < SIDE_COUNT; side++) {
        line_contrast_side(&line, &self->contrast, side);
        line_add(&line, STYLE_PLAIN, "  ");
        line_identity(&line, &self->sides[side], area.width - line.width);
        draw_line(&area, &line);
    }
    line_add(&line, STYLE_MUTED, "! cited by a finding; routine left out");
    view_draw_heading(view, &area, "ONLY ONE SIDE", &line);
    return view_draw_list(view, area, err);
}

static struct place get_place(const struct view *view)
{
    const struct contrast_view *self = (const struct contrast_view *)view;

    if (view->list.count == 0)
        return (struct place){0};

    const struct lone_effect *effect = &self->contrast.items[view->list.cursor];

    return (struct place){self->sides[effect->side].key, effect->step};
}

static void close_view(struct view *view)
{
    struct contrast_view *self = (struct contrast_view *)view;

    contrast_free(&self->contrast);
    arena_free(&self->arena);
}

static const struct view_class contrast_class = {
    .name = "Effects",
    .size = sizeof(struct contrast_view),
    .bindings = open_bindings,
    .rows = {format_row, .selectable = true},
    .draw = draw,
    .handle = open_selected_place,
    .load = load,
    .work = work,
    .place = get_place,
    .close = close_view,
};

bool contrast_view_open(struct screen *screen, int64_t left, int64_t right, struct error *err)
{
    struct contrast_view *self = view_new(screen, &contrast_class, err);

    if (!self)
        return false;
    self->keys[SIDE_LEFT] = left;
    self->keys[SIDE_RIGHT] = right;
    return screen_push(screen, &self->view, err);
}
