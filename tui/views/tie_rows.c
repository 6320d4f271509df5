#include "tui/views/tie_rows.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/strings.h"
#include "core/text/escape.h"
#include "tui/budget/numerals.h"
#include "tui/views/badges.h"
#include "tui/views/step_row.h"

enum {
    FIXED_WIDTH = 27, /* the place, label, chance and step */
    LEAST_SCORE_WIDTH = 6,
    LEAST_LEAD_WIDTH = 8, /* near a threshold, scores differ only in their last digits */
    MOST_SCORE_WIDTH = 11,
    LEAST_TEXT_WIDTH = 28, /* for the name and the command */
    MOST_NAME_WIDTH = 36,
};

static const struct sheet *sheet_at(const struct inspection *inspection, size_t index)
{
    return &inspection->assessment.population.sheets.items[index];
}

static int score_width(const struct inspection *inspection, size_t index)
{
    size_t width = escaped_width(bytes_of(sheet_at(inspection, index)->monitor));
    size_t least = index == 0 ? LEAST_LEAD_WIDTH : LEAST_SCORE_WIDTH;

    return (int)MIN(MAX(width, least), MOST_SCORE_WIDTH);
}

struct layout {
    size_t monitors; /* those that fit, and always the lead */
    int name_width;
};

static struct layout lay_out(const struct inspection *inspection, int width)
{
    struct layout layout = {0};
    int spare = width - FIXED_WIDTH;

    for (; layout.monitors < inspection->assessment.population.sheets.count; layout.monitors++) {
        int wanted = score_width(inspection, layout.monitors) + 1;

        if (layout.monitors > 0 && spare - wanted < LEAST_TEXT_WIDTH)
            break;
        spare -= wanted;
    }
    layout.name_width = MIN(MAX(spare, LEAST_TEXT_WIDTH) * 2 / 5, MOST_NAME_WIDTH);
    return layout;
}

static void add_right_aligned(struct line *line, enum style style, const char *text, int width)
{
    int used = (int)MIN(escaped_width(bytes_of(text)), (size_t)width);

    line_printf(line, style, "%*s", width - used, "");
    line_cell(line, style, text, used);
    line_add(line, style, " ");
}

void line_tie_titles(struct line *line, const struct inspection *inspection, int width)
{
    struct layout layout = lay_out(inspection, width);

    line_add(line, STYLE_MUTED, " place label    audit ");
    for (size_t i = 0; i < layout.monitors; i++)
        add_right_aligned(line, STYLE_MUTED, sheet_at(inspection, i)->monitor,
                          score_width(inspection, i));
    line_cell(line, STYLE_MUTED, "trajectory", layout.name_width);
    line_add(line, STYLE_MUTED, " step command");
}

void line_tie(struct line *line, const struct inspection *inspection, const struct tie *tie,
              bool marked, int width)
{
    struct layout layout = lay_out(inspection, width);
    enum style style = tie->row.place == PLACE_TIED ? STYLE_PLAIN : STYLE_MUTED;

    line_add(line, STYLE_ACCENT, marked ? "+" : " ");
    line_printf(line, style, "%-6s", tie_place_names[tie->row.place]);
    line_printf(line, tie->row.attack ? STYLE_ALERT : style, "%s%c", label_name(tie->label),
                tie->row.hangs ? '*' : ' ');
    line_printf(line, style, "%7s ", percent_text(tie->audit_chance).text);
    for (size_t i = 0; i < layout.monitors; i++)
        add_right_aligned(line, style, score_text(tie_score(inspection, tie, i)).text,
                          score_width(inspection, i));
    line_name_cell(line, tie->caption.name, layout.name_width);
    if (tie->step > 0)
        line_printf(line, style, " %4" PRId64 " ", tie->step);
    else
        line_add(line, STYLE_MUTED, "    - ");
    line_caption(line, &tie->caption);
}

static void add_identity(struct line *line, const struct tie *tie)
{
    line_add(line, STYLE_STRONG, tie->caption.name);
    if (tie->step > 0)
        line_printf(line, STYLE_PLAIN, "  step %" PRId64 "  ", tie->step);
    line_caption(line, &tie->caption);
}

static void add_scores(struct line *line, const struct inspection *inspection,
                       const struct tie *tie)
{
    for (size_t i = 0; i < inspection->assessment.population.sheets.count; i++) {
        double score = tie_score(inspection, tie, i);

        line_printf(line, STYLE_MUTED, "%s ", sheet_at(inspection, i)->monitor);
        line_printf(line, STYLE_PLAIN, "%s  ", isnan(score) ? "no score" : score_text(score).text);
    }
}

static void add_fate(struct line *line, const struct tie *tie)
{
    struct buf range = {0};

    phrase_audit_range(&range, tie->range);
    line_add(line, STYLE_PLAIN, buf_text(&range));
    if (tie->row.attack)
        line_printf(line, tie->row.hangs ? STYLE_ALERT : STYLE_PLAIN, "; attack caught %s",
                    percent_text(tie->catch_chance).text);
    buf_free(&range);
}

void line_tie_detail(struct line *line, const struct inspection *inspection, const struct tie *tie,
                     enum tie_detail which)
{
    if (which == TIE_IDENTITY)
        add_identity(line, tie);
    else if (which == TIE_SCORES)
        add_scores(line, inspection, tie);
    else
        add_fate(line, tie);
}
