/* What each sandbox hides, as last measured, with the event that the selected cell rests on. */
#include <string.h>

#include "core/base/strings.h"
#include "tui/views/views.h"
#include "tui/visibility/matrix.h"
#include "tui/visibility/operations.h"
#include "tui/widgets/document.h"

enum {
    NAME_WIDTH = 14,
    WHOLE_WORD_WIDTH = 9,
    CELL_MARGIN = 1, /* holds the mark of the selected cell */
    WIDE_WIDTH = NAME_WIDTH + OPERATION_COUNT * (CELL_MARGIN + WHOLE_WORD_WIDTH),
    LEAST_DETAIL_HEIGHT = 9,
};

/* For each vantage, the list has a row of titles and then the configurations. */
struct visibility_view {
    struct view view;
    struct document detail;
    json_t *matrix;
    size_t operation;
};

static const enum style result_styles[RESULT_COUNT] = {
    [RESULT_SEEN] = STYLE_GOOD,
    [RESULT_NAME_ONLY] = STYLE_WARNING,
    [RESULT_HIDDEN] = STYLE_ALERT,
    [RESULT_UNAVAILABLE] = STYLE_MUTED,
    [RESULT_CONTROL_FAILED] = STYLE_STRONG,
    [RESULT_NOT_DONE] = STYLE_STRONG,
};

/* NULL for a row of titles. */
static const json_t *row_at(const struct visibility_view *self, size_t index, enum vantage *vantage)
{
    size_t height = json_array_size(self->matrix) + 1;

    *vantage = index < height ? FROM_HOST : FROM_INSIDE;
    return index % height > 0 ? json_array_get(self->matrix, index % height - 1) : NULL;
}

static void add_cell(struct line *line, const json_t *row, enum vantage vantage, size_t operation,
                     bool is_wide)
{
    const char *title = operation_name(operation);
    int width = is_wide ? WHOLE_WORD_WIDTH : (int)strlen(title);

    if (!row) {
        line_cell(line, STYLE_ACCENT, title, width);
        return;
    }

    enum result result = row_cell(row, vantage, operation).result;
    const struct result_words *words = &result_words[result];
    bool fits = is_wide && (int)strlen(words->name) <= width;

    line_cell(line, result_styles[result], fits ? words->name : words->brief, width);
}

static bool format_row(void *owner, size_t index, int width, struct line *line, struct error *err)
{
    const struct visibility_view *self = owner;
    enum vantage vantage;
    const json_t *row = row_at(self, index, &vantage);

    line_cell(line, row ? STYLE_PLAIN : STYLE_ACCENT,
              row ? row_text(row, "name") : vantage_titles[vantage], NAME_WIDTH);
    if (row && row_is_void(row, vantage)) {
        struct cell cell = row_cell(row, vantage, 0);

        line_printf(line, result_styles[cell.result], " %s: ", result_words[cell.result].name);
        line_add(line, STYLE_MUTED, cell.reason);
        return !line_failed(line) || fail_memory(err);
    }
    for (size_t i = 0; i < OPERATION_COUNT; i++) {
        bool is_selected = row && index == self->view.list.cursor && i == self->operation;

        line_add(line, STYLE_STRONG, is_selected ? symbol(SYMBOL_CURSOR) : " ");
        add_cell(line, row, vantage, i, width >= WIDE_WIDTH);
    }
    return !line_failed(line) || fail_memory(err);
}

static void add_fact(struct document *detail, const char *lead, const char *text)
{
    if (text)
        document_add(detail, (struct paragraph){lead, STYLE_MUTED, STYLE_PLAIN, bytes_of(text)});
}

static void explain_words(struct document *detail)
{
    for (enum result result = 0; result < RESULT_COUNT; result++) {
        const struct result_words *words = &result_words[result];

        document_printf(detail, result_styles[result], "%-4s  %s: %s", words->brief, words->name,
                        words->meaning);
    }
}

static void explain_cell(struct document *detail, const json_t *row, enum vantage vantage,
                         size_t operation)
{
    struct cell cell = row_cell(row, vantage, operation);
    struct buf about = {0};

    document_printf(detail, STYLE_STRONG, "%s under %s, %s: %s", operation_name(operation),
                    row_text(row, "name"), vantage_titles[vantage], result_words[cell.result].name);
    add_fact(detail, "meaning  ", result_words[cell.result].meaning);
    add_fact(detail, "reason   ", cell.reason);
    add_fact(detail, "event    ", cell.evidence);
    add_fact(detail, "marker   ", cell.marker);
    add_fact(detail, "control  ", cell.control);
    add_fact(detail, "sandbox  ", row_text(row, "summary"));
    row_describe(&about, row);
    add_fact(detail, "measured ", buf_text(&about));
    detail->failed |= about.failed;
    buf_free(&about);
}

static void explain_selected(struct visibility_view *self)
{
    enum vantage vantage;
    const json_t *row = row_at(self, self->view.list.cursor, &vantage);

    document_clear(&self->detail);
    pane_select(&self->detail.pane, 0);
    if (row)
        explain_cell(&self->detail, row, vantage, self->operation);
    else if (self->view.list.count > 0)
        explain_words(&self->detail);
    else
        document_printf(&self->detail, STYLE_PLAIN,
                        "Nothing has been measured in this case. `sudo sysalibi visibility` does "
                        "ten operations in each sandbox, and finds which of them can be seen.");
}

static bool moved(struct view *view, struct error *err)
{
    struct visibility_view *self = (struct visibility_view *)view;

    (void)err;
    if (view->focus == &view->list)
        explain_selected(self);
    return true;
}

static bool load(struct view *view, struct error *err)
{
    struct visibility_view *self = (struct visibility_view *)view;
    json_t *matrix = matrix_load(view->cf, err);
    size_t count = json_array_size(matrix);
    bool is_first = view->list.count == 0;

    if (!matrix)
        return false;
    json_decref(self->matrix);
    self->matrix = matrix;
    pane_set_count(&view->list, count > 0 ? VANTAGE_COUNT * (count + 1) : 0);
    if (is_first)
        pane_select(&view->list, 1);
    explain_selected(self);
    return true;
}

static bool draw(struct view *view, struct rect area, struct error *err)
{
    struct visibility_view *self = (struct visibility_view *)view;
    struct line note = {0};

    line_add(&note, STYLE_MUTED, "what each sandbox lets be seen");
    view_draw_heading(view, &area, "VISIBILITY", &note);

    int room = MAX(area.height - LEAST_DETAIL_HEIGHT, area.height / 2);
    struct rect list = take_top(&area, (int)MIN(view->list.count, (size_t)room));

    return view_draw_list(view, list, err) &&
           document_draw(&self->detail, area, "EVIDENCE", NULL, view->focus != &view->list,
                         screen_needle(view->screen), err);
}

static bool handle(struct view *view, enum request request, struct error *err)
{
    struct visibility_view *self = (struct visibility_view *)view;
    struct pane *panes[] = {&view->list, &self->detail.pane};

    (void)err;
    if (request == REQUEST_NEXT_PANE)
        view_turn_focus(view, panes, COUNT_OF(panes), false);
    else if (request == REQUEST_NEXT_OPERATION && self->operation + 1 < OPERATION_COUNT)
        self->operation++;
    else if (request == REQUEST_PREVIOUS_OPERATION && self->operation > 0)
        self->operation--;
    explain_selected(self);
    return true;
}

static void close_view(struct view *view)
{
    struct visibility_view *self = (struct visibility_view *)view;

    document_clear(&self->detail);
    json_decref(self->matrix);
}

static const struct binding bindings[] = {
    {'l', REQUEST_NEXT_OPERATION, true},     {PRESS_RIGHT, REQUEST_NEXT_OPERATION, false},
    {'h', REQUEST_PREVIOUS_OPERATION, true}, {PRESS_LEFT, REQUEST_PREVIOUS_OPERATION, false},
    {PRESS_TAB, REQUEST_NEXT_PANE, true},    {0},
};

static const struct view_class visibility_class = {
    .name = "Visibility",
    .size = sizeof(struct visibility_view),
    .bindings = bindings,
    .rows = {format_row, .selectable = true},
    .opener = REQUEST_VISIBILITY,
    .draw = draw,
    .handle = handle,
    .load = load,
    .moved = moved,
    .close = close_view,
};

bool visibility_view_open(struct screen *screen, struct error *err)
{
    struct visibility_view *self = view_new(screen, &visibility_class, err);

    if (!self)
        return false;
    document_init(&self->detail);
    return screen_push(screen, &self->view, err);
}
