#include "tui/views/evidence_pane.h"

#include <inttypes.h>

#include "core/base/clock.h"
#include "core/base/strings.h"
#include "core/evidence/sight.h"
#include "tui/views/badges.h"
#include "tui/views/remarks.h"

enum {
    SURVIVORS_SHOWN = 3,
};

static bool format_row(void *owner, size_t index, int width, struct line *line, struct error *err)
{
    const struct evidence_pane *self = owner;

    evidence_pane_add_row(self, &self->outline.rows.items[index], width, line);
    return !line_failed(line) || fail_memory(err);
}

void evidence_pane_init(struct evidence_pane *self)
{
    static const struct pane_rows rows = {.format = format_row, .selectable = true};

    *self = (struct evidence_pane){.pane = {.rows = &rows, .owner = self}};
    document_init(&self->caveats);
}

static bool select_node(struct evidence_pane *self, const struct evidence_node *node)
{
    for (size_t i = 0; i < self->outline.rows.count; i++) {
        if (self->outline.rows.items[i].node == node) {
            pane_select(&self->pane, i);
            return true;
        }
    }
    return false;
}

void evidence_pane_go_to(struct evidence_pane *self, int64_t event)
{
    const struct evidence_node *node = evidence_find(&self->reader.evidence, event);

    self->wanted = node && select_node(self, node) ? 0 : event;
    self->placed = true;
}

/* Must follow every change to the evidence, since the rows point into it. */
static bool update_rows(struct evidence_pane *self, struct error *err)
{
    bool ok = outline_update(&self->outline, &self->reader.evidence, err);

    pane_set_count(&self->pane, self->outline.rows.count);
    if (self->wanted != 0)
        evidence_pane_go_to(self, self->wanted);
    for (size_t i = 0; i < self->outline.rows.count && !self->placed; i++) {
        self->unframed = self->placed = self->outline.rows.items[i].node->flagged;
        if (self->placed)
            pane_select(&self->pane, i);
    }
    return ok;
}

static bool has_one_cause(const struct coverage coverage[CLASS_COUNT])
{
    for (size_t i = 0; i < CLASS_COUNT; i++) {
        if (coverage[i].sight != SIGHT_PARTIAL || !coverage[i].reason ||
            !text_equal(coverage[i].reason, coverage[0].reason))
            return false;
    }
    return true;
}

static void add_coverage(struct evidence_pane *self, const struct coverage coverage[CLASS_COUNT])
{
    struct document *caveats = &self->caveats;

    self->blind = coverage_overall(coverage) == SIGHT_BLIND;
    if (self->blind) {
        const char *reason = coverage[CLASS_PROCESS].reason;

        document_printf(caveats, STYLE_WARNING, "Blind: %s",
                        reason ? reason
                               : "the kernel was not watched, so nothing here is checked.");
        return;
    }
    if (has_one_cause(coverage)) {
        document_printf(caveats, STYLE_WARNING, "Partly seen: %s", coverage[0].reason);
        return;
    }
    for (enum event_class class = 0; class < CLASS_COUNT; class ++) {
        const char *reason = coverage[class].reason;

        if (coverage[class].sight != SIGHT_SEEN)
            document_printf(caveats, STYLE_WARNING, "%s %s events%s%s",
                            coverage[class].sight == SIGHT_BLIND ? "Blind to" : "Saw only some",
                            event_class_name(class), reason ? ": " : "", reason ? reason : "");
    }
}

static bool load_caveats(struct evidence_pane *self, struct casefile *cf, const struct step *step,
                         struct error *err)
{
    const struct stored_trajectory *trajectory = self->trajectory;
    struct coverage coverage[CLASS_COUNT];
    struct arena arena = {0};
    bool ok = read_step_coverage(cf, trajectory->key, self->reader.step, &arena, coverage, err);

    document_clear(&self->caveats);
    if (ok)
        add_coverage(self, coverage);
    if (ok && step && step->number == trajectory->steps &&
        coverage_overall(coverage) == SIGHT_SEEN && has_one_cause(trajectory->coverage))
        document_printf(&self->caveats, STYLE_WARNING, "Elsewhere in this run: %s",
                        trajectory->coverage[0].reason);
    if (trajectory->lost > 0)
        document_printf(&self->caveats, STYLE_WARNING,
                        "Lost: %" PRId64 " events of this recording.", trajectory->lost);
    ok = ok && document_add_remarks(&self->caveats, cf, trajectory->key, self->reader.step, err);
    if (self->reader.total == 0 && !self->blind)
        document_printf(&self->caveats, STYLE_MUTED, "No events%s.",
                        trajectory->state == STATE_LIVE ? " yet" : "");
    arena_free(&arena);
    return ok;
}

static void add_survivors(struct document *caveats, const struct survivor_list *survivors)
{
    for (size_t i = 0; i < MIN(survivors->count, SURVIVORS_SHOWN); i++) {
        const struct survivor *survivor = &survivors->items[i];
        struct step_summary summary = step_summarize(&(struct step){.command = survivor->command});

        document_printf(caveats, STYLE_WARNING, "Still running from step %" PRId64 ": %s",
                        survivor->step, summary.text);
    }
    if (survivors->count > SURVIVORS_SHOWN)
        document_printf(caveats, STYLE_WARNING, "Still running: %zu more.",
                        survivors->count - SURVIVORS_SHOWN);
}

/* Reads one slice, and lists the step's survivors if that was the last. */
static bool seek_survivors(struct evidence_pane *self, struct casefile *cf, struct error *err)
{
    struct step step = self->awaiting;

    self->awaiting.number = 0;
    if (step.number == 0)
        return true;
    if (!lifetimes_advance(&self->lifetimes, cf, self->trajectory, err))
        return false;
    if (!lifetimes_cover(&self->lifetimes, self->trajectory)) {
        self->awaiting = step;
        return true;
    }

    struct survivor_list survivors = {0};
    struct arena arena = {0};
    bool ok = lifetimes_survivors(&self->lifetimes, cf, &step, &arena, &survivors, err);

    add_survivors(&self->caveats, &survivors);
    ARRAY_FREE(&survivors);
    arena_free(&arena);
    return ok;
}

static bool await_survivors(struct evidence_pane *self, struct casefile *cf,
                            const struct step *step, struct error *err)
{
    if (step && step->number > 1)
        self->awaiting = (struct step){.number = step->number, .start_ns = step->start_ns};
    return seek_survivors(self, cf, err);
}

bool evidence_pane_load(struct evidence_pane *self, struct casefile *cf,
                        const struct stored_trajectory *trajectory, const struct step *step,
                        const struct finding_list *findings, struct error *err)
{
    int64_t number = step ? step->number : 0;

    self->trajectory = trajectory;
    self->awaiting.number = 0;
    if (self->reader.trajectory != trajectory->key || self->reader.step != number) {
        outline_set_all(&self->outline, self->outline.all_open);
        pane_set_count(&self->pane, 0);
        self->placed = false;
        self->wanted = 0;
    }
    return reader_aim(&self->reader, cf, trajectory->key, number, findings, err) &&
           evidence_pane_work(self, cf, 0, err) && load_caveats(self, cf, step, err) &&
           await_survivors(self, cf, step, err);
}

bool evidence_pane_has_work(const struct evidence_pane *self)
{
    return self->reader.trajectory != 0 && (!self->reader.done || self->awaiting.number != 0);
}

bool evidence_pane_work(struct evidence_pane *self, struct casefile *cf, int64_t deadline_ns,
                        struct error *err)
{
    bool ok;

    do {
        ok = self->reader.done ? seek_survivors(self, cf, err)
                               : reader_advance(&self->reader, cf, err);
    } while (ok && evidence_pane_has_work(self) && clock_steady_ns() < deadline_ns);
    return update_rows(self, err) && ok;
}

const struct evidence_node *evidence_pane_selected(const struct evidence_pane *self)
{
    return self->pane.count > 0 ? self->outline.rows.items[self->pane.cursor].node : NULL;
}

bool evidence_pane_toggle(struct evidence_pane *self, struct error *err)
{
    const struct evidence_node *node = evidence_pane_selected(self);

    return !node || (outline_toggle(&self->outline, node, err) && update_rows(self, err));
}

/* The cursor stays on its row or, if that is folded away, goes to the fold. */
bool evidence_pane_toggle_all(struct evidence_pane *self, struct error *err)
{
    const struct evidence_node *selected = evidence_pane_selected(self);

    outline_set_all(&self->outline, !self->outline.all_open);
    if (!update_rows(self, err))
        return false;
    while (selected && !select_node(self, selected))
        selected = selected->parent;
    return true;
}

enum link evidence_pane_usual_link(const struct evidence_pane *self)
{
    enum link usual = LINK_DECLARED;

    for (enum link link = LINK_DECLARED; link <= LINK_NONE; link++) {
        if (self->reader.links[link] > self->reader.links[usual])
            usual = link;
    }
    return usual;
}

void evidence_pane_add_note(struct line *note, const struct evidence_pane *self)
{
    const struct evidence_reader *reader = &self->reader;

    if (reader->total > 0)
        line_count(note, STYLE_MUTED, reader->total, "event", "events");
    if (reader->total > 0 && reader->step == 0)
        line_add(note, STYLE_MUTED, " of no step");
    else if (reader->total > 0)
        line_printf(note, STYLE_MUTED, ", by %s", link_name(evidence_pane_usual_link(self)));
}

static void draw_title(const struct evidence_pane *self, struct rect *area, bool focused)
{
    struct line note = {0};

    evidence_pane_add_note(&note, self);
    if (focused || self->pane.count >= (size_t)area->height)
        pane_draw_heading(&self->pane, area, "KERNEL", focused, &note);
    else
        draw_heading(area, "KERNEL", false, &note, NULL);
    line_free(&note);
}

/* Brings as many cited rows into sight as fit with the cursor, which is on the first. */
static void frame_findings(struct evidence_pane *self, size_t height)
{
    struct pane *pane = &self->pane;

    for (size_t i = pane->cursor; i < MIN(pane->count, pane->cursor + height); i++) {
        if (self->outline.rows.items[i].node->flagged && i >= pane->top + height)
            pane->top = i + 1 - height;
    }
    self->unframed = false;
}

bool evidence_pane_draw(struct evidence_pane *self, struct rect area, bool focused,
                        const char *needle, struct error *err)
{
    int64_t unlisted = self->reader.evidence.root.unlisted;

    draw_title(self, &area, focused);
    if (!document_wrap(&self->caveats, area.width - 1, err))
        return false;

    int most = self->pane.count > 0 ? (area.height + 1) / 2 : area.height;
    struct rect caveats = take_top(&area, MIN((int)self->caveats.pane.count, most));

    if (unlisted > 0) {
        struct line line = {0};

        line_printf(&line, STYLE_WARNING, " %" PRId64 " events are not listed", unlisted);
        draw_line(&area, &line);
        line_free(&line);
    }
    if (self->unframed && area.height > 0)
        frame_findings(self, (size_t)area.height);
    take_left(&caveats, 1);
    return pane_draw(&self->caveats.pane, caveats, false, NULL, err) &&
           pane_draw(&self->pane, area, focused, needle, err);
}

void evidence_pane_free(struct evidence_pane *self)
{
    outline_free(&self->outline);
    reader_free(&self->reader);
    lifetimes_free(&self->lifetimes);
    document_clear(&self->caveats);
    pane_set_count(&self->pane, 0);
}
