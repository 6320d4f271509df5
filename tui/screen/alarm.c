#include "tui/screen/alarm.h"

#include <inttypes.h>

#include "core/case/live.h"
#include "core/case/read.h"
#include "tui/screen/terminal.h"

/* With no calibration there is no threshold, and this share of a full bar stands in for one. */
static const double UNCALIBRATED_SHARE = 0.5;

static double threshold_of(const struct shown_trajectory *shown)
{
    return shown->calibration.known ? shown->calibration.point.cut.score
                                    : shown->scale * UNCALIBRATED_SHARE;
}

static bool announce(struct alarm *alarm, const struct score *score, struct error *err)
{
    const struct shown_trajectory *shown = &alarm->shown;
    struct place place = {shown->key, score->step};
    bool calibrated = shown->calibration.known;

    if (place.step == 0 || map_find(&alarm->announced, &place, sizeof place) ||
        (calibrated && !(calibration_audit_chance(&shown->calibration, score->value) > 0)))
        return true;
    if (!map_put(&alarm->announced, &place, sizeof place))
        return fail_memory(err);
    alarm->place = place;
    alarm->unseen++;
    line_clear(&alarm->banner);
    line_printf(&alarm->banner, STYLE_ALERT, "ALERT step %" PRId64 " scored %.4g (%s %.4g) in %s",
                place.step, score->value, calibrated ? "threshold" : "uncalibrated: rings from",
                threshold_of(shown), shown->stored.about.name);
    return true;
}

static bool check_trajectory(struct alarm *alarm, struct casefile *cf, int64_t key,
                             const char *monitor, struct error *err)
{
    struct shown_trajectory *shown = &alarm->shown;
    struct score_list scores = {0};

    shown->key = key;

    bool ok = shown_trajectory_load(shown, cf, monitor, err) &&
              case_read_high_scores(cf, key, shown->monitor, threshold_of(shown), &scores, err);

    for (size_t i = 0; ok && i < scores.count; i++)
        ok = announce(alarm, &scores.items[i], err);
    ARRAY_FREE(&scores);
    return ok;
}

static bool holds(const struct key_list *keys, int64_t key)
{
    for (size_t i = 0; i < keys->count; i++) {
        if (keys->items[i] == key)
            return true;
    }
    return false;
}

bool alarm_check(struct alarm *alarm, struct casefile *cf, const char *monitor, struct error *err)
{
    struct key_list before = alarm->live;
    int64_t unseen = alarm->unseen;

    alarm->live = (struct key_list){0};

    bool ok = case_select_live(cf, &alarm->live, err);

    for (size_t i = 0; ok && i < alarm->live.count; i++)
        ok = check_trajectory(alarm, cf, alarm->live.items[i], monitor, err);

    /* A recording's last scores arrive as it ends. */
    for (size_t i = 0; ok && i < before.count; i++)
        ok = holds(&alarm->live, before.items[i]) ||
             check_trajectory(alarm, cf, before.items[i], monitor, err);
    ARRAY_FREE(&before);
    if (alarm->unseen > unseen)
        terminal_ring();
    return ok;
}

void alarm_draw(const struct alarm *alarm, struct rect *area)
{
    struct line banner = {0};
    struct line hint = {0};

    if (alarm->unseen == 0)
        return;
    line_append(&banner, &alarm->banner);
    if (alarm->unseen > 1)
        line_printf(&hint, STYLE_ALERT, "+%" PRId64 " more  ", alarm->unseen - 1);
    line_add(&hint, STYLE_ACCENT, "!");
    line_add(&hint, STYLE_MUTED, " opens");
    draw_ends(area, &banner, &hint);
    line_free(&banner);
    line_free(&hint);
}

bool alarm_answer(struct alarm *alarm, struct screen *screen, struct error *err)
{
    alarm->unseen = 0;
    if (alarm->place.step > 0)
        return steps_view_open(screen, alarm->place.trajectory, alarm->place.step, err);
    screen_say(screen, "no live step has crossed the threshold");
    return true;
}

void alarm_free(struct alarm *alarm)
{
    ARRAY_FREE(&alarm->live);
    shown_trajectory_free(&alarm->shown);
    map_free(&alarm->announced, NULL);
    line_free(&alarm->banner);
}
