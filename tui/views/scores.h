/* Which monitor a view shows, and how its scores look. */
#pragma once

#include "core/base/map.h"
#include "core/case/preference.h"
#include "tui/widgets/line.h"

enum {
    SCORE_WIDTH = 4,
    SCORE_BAR_WIDTH = 5,
};

/* The monitor of `trajectory` that follows `current`, going round. NULL if it has none. */
const char *monitor_after(const struct stored_trajectory *trajectory, const char *current);

/*
 * The score that fills a bar: 100 for a built-in monitor, and for any other the power of ten that
 * holds its highest. `known` remembers the answers; free it with map_free when the case changes.
 */
MUST_USE bool monitor_scale(struct casefile *cf, const char *monitor, struct map *known,
                            double *scale, struct error *err);

enum style score_style(double value, double scale);

/* Adds the number, rounded, or "-", in SCORE_WIDTH cells; then a space and a bar, if wanted. */
void line_score(struct line *line, double value, double scale, int bar_width);

/* Adds a cell for each value, as tall as its share of the scale. No score is a blank. */
void line_sparkline(struct line *line, const double *values, int count, double scale);
