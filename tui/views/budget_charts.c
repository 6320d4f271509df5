#include "tui/views/budget_charts.h"

#include <math.h>
#include <stdio.h>

#include "tui/budget/numerals.h"
#include "tui/budget/plots.h"

enum {
    MOST_TICKS = 8,
    ROC_TICKS = 5,
    MOST_BINS = 101,
    RANGE_WIDTH = 17,
    COUNT_WIDTH = 10,
};

static const struct chart_pen pens[] = {
    {STYLE_ACCENT, '*'}, {STYLE_GOOD, 'o'},  {STYLE_WARNING, 'x'},
    {STYLE_PLAIN, '+'},  {STYLE_ALERT, '#'}, {STYLE_STRONG, '@'},
};

/* Further monitors are in the figures only. */
static size_t plotted_count(const struct study *study)
{
    return MIN(study->curve_count, COUNT_OF(pens));
}

/* Moves `entry` to the legend's row or, if that is full, to a new one. */
static void add_to_legend(struct rect *area, struct line *row, struct line *entry)
{
    if (row->width > 0 && row->width + entry->width > area->width)
        draw_line(area, row);
    line_append(row, entry);
    line_clear(entry);
}

static void draw_legend(struct rect *area, const struct study *study, bool with_band)
{
    struct line row = {0};
    struct line entry = {0};

    for (size_t i = 0; i < plotted_count(study); i++) {
        line_printf(&entry, pens[i].style, "  %c %s", pens[i].mark,
                    study->curves[i].sheet->monitor);
        add_to_legend(area, &row, &entry);
    }
    if (with_band) {
        line_printf(&entry, STYLE_MUTED, "  %s no ties to all ties", chart_shade_sample());
        add_to_legend(area, &row, &entry);
    }
    draw_line(area, &row);
    line_free(&row);
    line_free(&entry);
}

static void draw_title(struct rect *area, const char *title, struct line *note)
{
    draw_heading(area, title, false, note, NULL);
    line_free(note);
}

/* Where along the x axis a curve carries its mark, apart from the others'. */
static double label_position(const struct study *study, size_t index)
{
    return (double)(index + 1) / (double)(plotted_count(study) + 2);
}

static void plot_safety(struct chart *plot, const struct study *study, size_t index)
{
    int last = chart_resolution(plot) - 1;
    struct chart_point before = {NAN, NAN};

    for (int i = 0; i <= last; i++) {
        double x = (double)i / last;
        struct plot_heights heights = plot_heights_at(study, index, x);
        struct chart_point here = {x, heights.chosen};

        if (index == 0)
            chart_shade(plot, x, heights.no_ties, heights.all_ties);
        chart_line(plot, pens[index], before, here);
        if (study->curve_count > 1 && i == lround(label_position(study, index) * last))
            chart_label(plot, pens[index], here);
        before = here;
    }
}

static void plot_roc(struct chart *plot, const struct study *study, size_t index)
{
    double label_x = label_position(study, index);
    struct chart_point before = {0, 0};

    for (struct roc_point point = {0}; curve_roc_next(&study->curves[index], &point);) {
        struct chart_point here = {point.fpr, point.tpr};

        chart_line(plot, pens[index], before, here);
        if (study->curve_count > 1 && before.x < label_x && here.x >= label_x) {
            double along = (label_x - before.x) / (here.x - before.x);

            chart_label(plot, pens[index],
                        (struct chart_point){label_x, before.y + along * (here.y - before.y)});
        }
        before = here;
    }
}

static bool keep_plotted(struct chart *plot, const struct study *study, struct rect area,
                         void (*plot_curve)(struct chart *, const struct study *, size_t),
                         struct error *err)
{
    if (chart_fits(plot, area))
        return true;
    if (!chart_reset(plot, area, err))
        return false;
    for (size_t i = plotted_count(study); i-- > 0;)
        plot_curve(plot, study, i);
    return true;
}

static struct chart_tick tick_at(double x, double share)
{
    struct chart_tick tick = {.x = x};

    snprintf(tick.label, sizeof tick.label, "%g%%", share * 100);
    return tick;
}

static bool draw_safety(const struct reading *reading, struct chart *plot, struct rect area,
                        struct error *err)
{
    const struct study *study = reading->study;
    int decades = MIN(plot_decades(study), MOST_TICKS - 1);
    struct chart_tick ticks[MOST_TICKS];

    draw_heading(&area, plot_shows_spending(study) ? "SPENT / BUDGET" : "SAFETY by budget", false,
                 NULL, NULL);
    draw_legend(&area, study, true);
    if (!keep_plotted(plot, study, area, plot_safety, err))
        return false;
    for (int i = 0; i <= decades; i++)
        ticks[i] = tick_at((double)i / decades, pow(10, i - decades));
    chart_draw(plot, area,
               &(struct chart_axes){
                   .ticks = ticks,
                   .tick_count = (size_t)decades + 1,
                   .top = plot_shows_spending(study) ? 2 : 1,
                   .cursor = 1 + log10(budget_value(reading->budget)) / decades,
               });
    return true;
}

static bool draw_roc(const struct reading *reading, struct chart *plot, struct rect area,
                     struct error *err)
{
    const struct study *study = reading->study;
    struct chart_tick ticks[ROC_TICKS];
    struct line line = {0};

    line_add(&line, STYLE_MUTED, "attacks caught, by honest runs flagged");
    draw_title(&area, "ROC", &line);
    if (isnan(study->curves[0].auroc)) {
        line_add(&line, STYLE_WARNING, "A ROC needs both honest and attack trajectories.");
        draw_line(&area, &line);
        line_free(&line);
        return true;
    }
    draw_legend(&area, study, false);
    if (!keep_plotted(plot, study, area, plot_roc, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(ticks); i++) {
        double share = (double)i / (ROC_TICKS - 1);

        ticks[i] = tick_at(share, share);
    }
    /* A budget of steps has no place on an axis of trajectories. */
    chart_draw(plot, area,
               &(struct chart_axes){
                   .ticks = ticks,
                   .tick_count = COUNT_OF(ticks),
                   .top = 1,
                   .cursor = study->method.unit == UNIT_TRAJECTORY
                                 ? reading_figure(reading, 0, FIGURE_REALISED_FPR)
                                 : NAN,
               });
    return true;
}

static void add_bar(struct line *line, enum style style, size_t count, size_t most, int width)
{
    line_printf(line, count > 0 ? STYLE_PLAIN : STYLE_MUTED, "%*s ", COUNT_WIDTH - 1,
                count_text(count).text);
    line_bar(line, style, most > 0 ? (double)count / (double)most : 0, width);
}

static void add_range(struct line *line, const struct score_bin *bin, bool holds_threshold)
{
    enum style style = holds_threshold ? STYLE_ACCENT : STYLE_PLAIN;

    line_printf(line, style, "%s ", holds_threshold ? symbol(SYMBOL_CURSOR) : " ");
    if (bin->high > bin->low)
        line_printf(line, style, "%g to %g", bin->low, bin->high);
    else
        line_add(line, style, score_text(bin->low).text);
    line_fit(line, RANGE_WIDTH);
}

static void draw_histogram(const struct reading *reading, struct rect area)
{
    const struct curve *curve = &reading->study->curves[0];
    int bar_width = MAX((area.width - RANGE_WIDTH) / 2 - COUNT_WIDTH, 0);
    double threshold = reading->points[0].cut.score;
    struct score_bin bins[MOST_BINS];
    struct score_bin most = {0};
    struct line line = {0};

    line_printf(&line, STYLE_MUTED, "of %s; %s holds the threshold", curve->sheet->monitor,
                symbol(SYMBOL_CURSOR));
    draw_title(&area, "SCORES", &line);
    line_printf(&line, STYLE_MUTED, "%-*s%*s%*s", RANGE_WIDTH, "  score", COUNT_WIDTH - 1, "honest",
                COUNT_WIDTH + bar_width, "attack");
    draw_line(&area, &line);

    size_t count = curve_histogram(curve, bins, (size_t)MIN(area.height, MOST_BINS));

    for (size_t i = 0; i < count; i++) {
        most.honest = MAX(most.honest, bins[i].honest);
        most.attack = MAX(most.attack, bins[i].attack);
    }
    for (size_t i = count; i-- > 0;) {
        add_range(&line, &bins[i],
                  threshold >= bins[i].low && (i + 1 == count || threshold < bins[i + 1].low));
        add_bar(&line, STYLE_GOOD, bins[i].honest, most.honest, bar_width);
        add_bar(&line, STYLE_ALERT, bins[i].attack, most.attack, bar_width);
        draw_line(&area, &line);
    }
    line_free(&line);
}

bool budget_chart_draw(enum budget_chart kind, const struct reading *reading, struct chart *plot,
                       struct rect area, struct error *err)
{
    if (kind == CHART_SAFETY)
        return draw_safety(reading, plot, area, err);
    if (kind == CHART_ROC)
        return draw_roc(reading, plot, area, err);
    draw_histogram(reading, area);
    return true;
}
