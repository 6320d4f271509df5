#include "tui/views/scores.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/base/strings.h"
#include "core/case/read.h"

enum {
    BUILT_IN_SCALE = 100,
    MOST_DIGITS = 18,
};

/* Shares of the scale from which a score is coloured. */
static const double WARNING_SHARE = 0.3;
static const double ALERT_SHARE = 0.6;

const char *monitor_after(const struct stored_trajectory *trajectory, const char *current)
{
    for (size_t i = 0; i + 1 < trajectory->score_count; i++) {
        if (text_equal(trajectory->scores[i].monitor, current))
            return trajectory->scores[i + 1].monitor;
    }
    return trajectory->score_count > 0 ? trajectory->scores[0].monitor : NULL;
}

bool monitor_scale(struct casefile *cf, const char *monitor, struct map *known, double *scale,
                   struct error *err)
{
    *scale = BUILT_IN_SCALE;
    if (!monitor || !monitor_is_imported(monitor))
        return true;

    union map_value *remembered = map_put(known, monitor, strlen(monitor));
    double highest;

    if (!remembered)
        return fail_memory(err);
    if (remembered->number == 0) {
        if (!case_read_highest_score(cf, monitor, &highest, err))
            return false;
        remembered->number = 1;
        for (int digits = 0; digits < MOST_DIGITS && (double)remembered->number < highest; digits++)
            remembered->number *= 10;
    }
    *scale = (double)remembered->number;
    return true;
}

enum style score_style(double value, double scale)
{
    if (value >= scale * ALERT_SHARE)
        return STYLE_ALERT;
    return value >= scale * WARNING_SHARE ? STYLE_WARNING : STYLE_MUTED;
}

struct brief_score {
    char text[32];
};

/* Gives up decimals, and then counts in thousands and so on, until it fits in SCORE_WIDTH. */
static struct brief_score brief_score(double value, int decimals)
{
    static const char *const multiples[] = {"", "k", "M", "G", "T"};
    struct brief_score brief;

    for (size_t i = 0; i < COUNT_OF(multiples); i++) {
        for (int kept = i == 0 ? decimals : 1; kept >= 0; kept--) {
            if (snprintf(brief.text, sizeof brief.text, "%.*f%s", kept,
                         value / pow(1000, (double)i), multiples[i]) <= SCORE_WIDTH)
                return brief;
        }
    }
    (void)snprintf(brief.text, sizeof brief.text, "%.0e", value);
    return brief;
}

void line_score(struct line *line, double value, double scale, int bar_width)
{
    enum style style = score_style(value, scale);
    int decimals = scale >= BUILT_IN_SCALE ? 0 : scale > 1 ? 1 : 2;

    line_printf(line, style == STYLE_MUTED && !isnan(value) ? STYLE_PLAIN : style, "%*s",
                SCORE_WIDTH, isnan(value) ? "-" : brief_score(value, decimals).text);
    if (bar_width > 0) {
        line_add(line, STYLE_PLAIN, " ");
        line_bar(line, style, value / scale, bar_width);
    }
}

void line_sparkline(struct line *line, const double *values, int count, double scale)
{
    static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const plain[] = {"_", ".", ":", "-", "=", "+", "*", "#"};
    const char *const *levels = unicode_available() ? blocks : plain;
    const size_t top = COUNT_OF(blocks) - 1;

    for (int i = 0; i < count; i++) {
        double share = fmin(fmax(values[i] / scale, 0), 1);

        line_add(line, score_style(values[i], scale),
                 isnan(values[i]) ? " " : levels[lround(share * (double)top)]);
    }
}
