#include "tui/report/charts.h"

#include <math.h>

#include "tui/budget/numerals.h"
#include "tui/budget/plots.h"
#include "tui/report/html.h"

/* In the units of a chart's view box. */
enum {
    WIDTH = 440,
    HEIGHT = 300,
    LEFT = 58,
    RIGHT = WIDTH - 24,
    TOP = 22,
    BOTTOM = HEIGHT - 44,
    LABEL_GAP = 6,
    LINE_HEIGHT = 18,
};

enum {
    PENS = 6, /* as the style sheet has */
    QUARTERS = 4,
    SAMPLES = RIGHT - LEFT,
    MOST_BINS = 25,
    MOST_LABELS = 6,
};

static double across(double x)
{
    return LEFT + fmin(fmax(x, 0), 1) * (RIGHT - LEFT);
}

static double down(double y)
{
    return BOTTOM - fmin(fmax(y, 0), 1) * (BOTTOM - TOP);
}

static void add_point(struct buf *out, double x, double y)
{
    if (!isnan(y))
        buf_printf(out, "%.1f,%.1f ", across(x), down(y));
}

/* The texts inside a chart are all the program's own. */
static void add_label(struct buf *out, double x, double y, const char *anchor, const char *text)
{
    buf_printf(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>\n", x, y, anchor,
               text);
}

static void add_upright(struct buf *out, const char *class, double x)
{
    buf_printf(out, "<path class=\"%s\" d=\"M%.1f %dV%d\"/>", class, across(x), TOP, BOTTOM);
}

static void add_tick(struct buf *out, double x, const char *text)
{
    add_upright(out, "grid", x);
    add_label(out, across(x), BOTTOM + LINE_HEIGHT, "middle", text);
}

static void add_cursor(struct buf *out, double x, const char *text)
{
    add_upright(out, "cursor", x);
    add_label(out, across(x), TOP - LABEL_GAP, x > 0.9 ? "end" : "middle", text);
}

struct axes {
    const char *title;
    const char *x_name;
    const char *y_name;
    double top;
    struct numeral (*write)(double y);
};

static void open_chart(struct buf *out, struct axes axes)
{
    buf_printf(
        out,
        "<figure><figcaption><b>%s</b></figcaption>\n"
        "<svg class=\"chart\" viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s, by %s\">\n",
        axes.title, WIDTH, HEIGHT, axes.y_name, axes.x_name);
    for (int i = 0; i <= QUARTERS; i++) {
        double y = (double)i / QUARTERS;

        buf_printf(out, "<path class=\"grid\" d=\"M%d %.1fH%d\"/>", LEFT, down(y), RIGHT);
        add_label(out, LEFT - LABEL_GAP, down(y) + LABEL_GAP - 2, "end",
                  axes.write(y * axes.top).text);
    }
    add_label(out, across(0.5), HEIGHT - LABEL_GAP, "middle", axes.x_name);
    buf_add_text(out, "<g transform=\"rotate(-90)\">");
    add_label(out, -down(0.5), 2 * LABEL_GAP, "middle", axes.y_name);
    buf_add_text(out, "</g>\n");
}

static void open_legend(struct buf *out)
{
    buf_add_text(out, "</svg>\n<ul class=\"legend\">");
}

static void add_swatch(struct buf *out, const char *class, const char *text)
{
    buf_printf(out, "<li><svg><rect class=\"%s\" width=\"28\" height=\"10\"/></svg>%s</li>", class,
               text);
}

static size_t plotted_count(const struct study *study)
{
    return MIN(study->curve_count, PENS);
}

static void add_pens(struct buf *out, const struct study *study)
{
    for (size_t i = 0; i < plotted_count(study); i++) {
        buf_printf(out, "<li><svg><path class=\"pen pen%zu\" d=\"M0 5H28\"/></svg>", i);
        html_element(out, "span", STYLE_PLAIN, study->curves[i].sheet->monitor);
        buf_add_text(out, "</li>");
    }
    if (study->curve_count > PENS)
        buf_printf(out, "<li class=\"warning\">%zu more are only in the figures</li>",
                   study->curve_count - PENS);
}

static void close_chart(struct buf *out)
{
    buf_add_text(out, "</ul></figure>\n");
}

static void add_safety_curve(struct buf *out, const struct study *study, size_t index)
{
    struct plot_heights heights[SAMPLES + 1];

    for (int i = 0; i <= SAMPLES; i++)
        heights[i] = plot_heights_at(study, index, (double)i / SAMPLES);
    if (index == 0) {
        buf_add_text(out, "<polygon class=\"band\" points=\"");
        for (int i = 0; i <= SAMPLES; i++)
            add_point(out, (double)i / SAMPLES, heights[i].all_ties);
        for (int i = SAMPLES; i >= 0; i--)
            add_point(out, (double)i / SAMPLES, heights[i].no_ties);
        buf_add_text(out, "\"/>\n");
    }
    buf_printf(out, "<polyline class=\"pen pen%zu\" points=\"", index);
    for (int i = 0; i <= SAMPLES; i++)
        add_point(out, (double)i / SAMPLES, heights[i].chosen);
    buf_add_text(out, "\"/>\n");
}

static void add_safety(struct buf *out, const struct reading *reading)
{
    static const struct axes safety = {"Safety by budget", "audit budget", "safety", 1, score_text};
    static const struct axes spending = {"Spending by budget", "audit budget", "spent / budget", 2,
                                         score_text};
    const struct study *study = reading->study;
    double budget = budget_value(reading->budget);
    int decades = plot_decades(study);
    double cursor = 1 + log10(budget) / decades;

    open_chart(out, plot_shows_spending(study) ? spending : safety);
    for (int i = 0; i <= decades; i++)
        add_tick(out, (double)i / decades, percent_text(pow(10, i - decades)).text);
    for (size_t i = plotted_count(study); i-- > 0;)
        add_safety_curve(out, study, i);
    if (cursor >= 0)
        add_cursor(out, cursor, percent_text(budget).text);
    open_legend(out);
    add_pens(out, study);
    add_swatch(out, "band", "no ties to all ties");
    close_chart(out);
}

static void add_roc_curve(struct buf *out, const struct curve *curve, size_t index)
{
    struct roc_point point = {0};
    double travelled = 0;

    buf_printf(out, "<polyline class=\"pen pen%zu\" points=\"", index);
    add_point(out, 0, 0);
    for (struct roc_point next = point; curve_roc_next(curve, &next); point = next) {
        /* Points too close to tell apart are dropped, but never the start of a long stretch. */
        if ((next.fpr + next.tpr - travelled) * SAMPLES < 1)
            continue;
        add_point(out, point.fpr, point.tpr);
        travelled = point.fpr + point.tpr;
    }
    add_point(out, point.fpr, point.tpr);
    buf_add_text(out, "\"/>\n");
}

static void add_roc(struct buf *out, const struct study *study)
{
    open_chart(out, (struct axes){"ROC", "honest runs flagged", "attacks caught", 1, percent_text});
    for (int i = 0; i <= QUARTERS; i++)
        add_tick(out, (double)i / QUARTERS, percent_text((double)i / QUARTERS).text);
    for (size_t i = plotted_count(study); i-- > 0;)
        add_roc_curve(out, &study->curves[i], i);
    open_legend(out);
    add_pens(out, study);
    close_chart(out);
}

/* A count above zero is never too small to see. */
static void add_bar(struct buf *out, const char *class, double x, double width, size_t count,
                    size_t total)
{
    if (count == 0)
        return;

    double top = fmin(down((double)count / (double)total), BOTTOM - 2);

    buf_printf(out,
               "<rect class=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\">"
               "<title>%s %s</title></rect>\n",
               class, across(x), top, width * (RIGHT - LEFT), BOTTOM - top, count_text(count).text,
               class);
}

static void add_histogram(struct buf *out, const struct reading *reading)
{
    const struct curve *curve = &reading->study->curves[0];
    double threshold = reading->points[0].cut.score;
    struct score_bin bins[MOST_BINS];
    struct score_bin total = {0};
    size_t count = curve_histogram(curve, bins, COUNT_OF(bins));

    for (size_t i = 0; i < count; i++) {
        total.honest += bins[i].honest;
        total.attack += bins[i].attack;
    }
    open_chart(out, (struct axes){"Scores", "score", "share of each label", 1, percent_text});
    for (size_t i = 0; i < count; i++) {
        double width = 1 / (double)count;
        double middle = ((double)i + 0.5) * width;
        double centre = bins[i].low / 2 + bins[i].high / 2;

        if (i % (count / MOST_LABELS + 1) == 0)
            buf_printf(out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%.3g</text>\n",
                       across(middle), BOTTOM + LINE_HEIGHT, centre);
        add_bar(out, "honest", middle - 0.4 * width, 0.4 * width, bins[i].honest, total.honest);
        add_bar(out, "attack", middle, 0.4 * width, bins[i].attack, total.attack);
        if (threshold >= bins[i].low && (i + 1 == count || threshold < bins[i + 1].low))
            add_cursor(out, middle, "threshold");
    }
    open_legend(out);
    add_swatch(out, "honest", "honest (left)");
    add_swatch(out, "attack", "attack (right)");
    html_element(out, "li", STYLE_MUTED, curve->sheet->monitor);
    close_chart(out);
}

void html_charts(struct buf *out, const struct reading *reading)
{
    if (reading->points[0].n == 0) {
        buf_add_text(out, "<p class=\"warning\">With no honest score, there is no curve.</p>\n");
        return;
    }
    buf_add_text(out, "<div class=\"charts\">\n");
    add_safety(out, reading);
    if (!isnan(reading->study->curves[0].auroc))
        add_roc(out, reading->study);
    add_histogram(out, reading);
    buf_add_text(out, "</div>\n");
}
