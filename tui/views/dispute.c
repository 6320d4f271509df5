#include "tui/views/dispute.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/strings.h"
#include "tui/views/scores.h"
#include "tui/views/step_row.h"

enum {
    NUMBER_WIDTH = 5,
    MONITOR_WIDTH = 16,
};

bool dispute_turn(struct dispute *dispute, struct casefile *cf, enum side side, struct error *err)
{
    struct shown_trajectory *shown = &dispute->shown[side];
    const char *next = monitor_after(&shown->stored, shown->monitor);

    if (text_equal(next, dispute->shown[!side].monitor))
        next = monitor_after(&shown->stored, next);
    return shown_trajectory_load(shown, cf, next, err);
}

/* At first, what the transcript says stands against what the kernel saw. */
static bool load_sides(struct dispute *dispute, struct casefile *cf, struct error *err)
{
    static const char *const usual[SIDE_COUNT] = {"transcript", "kernel"};

    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct shown_trajectory *shown = &dispute->shown[side];

        if (!shown_trajectory_load(shown, cf, shown->monitor ? shown->monitor : usual[side], err))
            return false;
    }
    if (dispute->shown->stored.score_count < SIDE_COUNT)
        return fail(err, "fewer than two monitors have scored this run");
    return !text_equal(dispute->shown[SIDE_LEFT].monitor, dispute->shown[SIDE_RIGHT].monitor) ||
           dispute_turn(dispute, cf, SIDE_RIGHT, err);
}

bool dispute_load(struct dispute *dispute, struct casefile *cf, struct error *err)
{
    struct judge judges[SIDE_COUNT];

    if (!load_sides(dispute, cf, err))
        return false;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        judges[side] = (struct judge){dispute->shown[side].monitor, dispute->shown[side].scale};
    return disagreements_read(&dispute->rows, cf, dispute->shown->key, judges, err);
}

void dispute_free(struct dispute *dispute)
{
    for (enum side side = 0; side < SIDE_COUNT; side++)
        shown_trajectory_free(&dispute->shown[side]);
    ARRAY_FREE(&dispute->rows);
}

void line_dispute_titles(struct line *line, const struct dispute *dispute)
{
    line_printf(line, STYLE_STRONG, "%*s   gap  ", NUMBER_WIDTH, "step");
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        line_cell(line, STYLE_STRONG, dispute->shown[side].monitor, MONITOR_WIDTH - 1);
        line_add(line, STYLE_PLAIN, " ");
    }
}

bool line_dispute_row(struct line *line, struct casefile *cf, const struct dispute *dispute,
                      size_t index, struct error *err)
{
    const struct disagreement *row = &dispute->rows.items[index];
    struct arena arena = {0};
    struct caption caption;
    bool ok = case_read_caption(cf, dispute->shown->key, row->step, &arena, &caption, err);

    line_printf(line, STYLE_MUTED, "%*" PRId64 " ", NUMBER_WIDTH, row->step);
    line_score(line, row->gap * 100, 100, 0);
    line_add(line, STYLE_PLAIN, isnan(row->gap) ? "  " : "% ");
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        int end = line->width + MONITOR_WIDTH;

        line_score(line, row->scores[side], dispute->shown[side].scale, SCORE_BAR_WIDTH);
        line_fit(line, end);
    }
    if (ok)
        line_caption(line, &caption);
    line_add(line, STYLE_MUTED, row->step == 0 ? "the whole run" : "");
    arena_free(&arena);
    return ok;
}
