/* A banner over every view while a recording is held, and the key that holds and decides. */
#include <string.h>

#include "core/case/live.h"
#include "core/case/read.h"
#include "tui/hold/decide.h"
#include "tui/screen/state.h"
#include "tui/screen/terminal.h"

enum {
    MOST_REASON_ROWS = 3,
};

static bool look_at(struct hold_banner *banner, struct casefile *cf, int64_t key, struct error *err)
{
    struct stored_trajectory stored;
    struct open_hold hold;

    if (!minutes_read_hold(cf, key, &banner->arena, &hold, err))
        return false;
    if (!hold.number || banner->count++ > 0)
        return true;
    if (!case_read_trajectory(cf, key, &banner->arena, &stored, err))
        return false;
    banner->trajectory = key;
    banner->name = stored.about.name;
    banner->hold = hold;
    return true;
}

bool hold_check(struct hold_banner *banner, struct casefile *cf, struct error *err)
{
    struct hold_banner before = *banner;
    struct key_list live = {0};

    arena_free(&banner->arena);
    *banner = (struct hold_banner){.asked_trajectory = before.asked_trajectory,
                                   .asked_hold = before.asked_hold};

    bool ok = case_select_live(cf, &live, err);

    for (size_t i = 0; ok && i < live.count; i++)
        ok = look_at(banner, cf, live.items[i], err);
    ARRAY_FREE(&live);
    if (banner->trajectory &&
        (banner->trajectory != before.trajectory || banner->hold.number != before.hold.number))
        terminal_ring();
    return ok;
}

static void draw_title(const struct hold_banner *banner, struct rect *area)
{
    struct line left = {0};
    struct line right = {0};

    line_add(&left, STYLE_MATCH, " HELD ");
    line_printf(&left, STYLE_ALERT, " %s is frozen", banner->name);
    if (banner->count > 1)
        line_printf(&right, STYLE_ALERT, "+%zu more  ", banner->count - 1);
    line_add(&right, STYLE_ACCENT, "H");
    line_add(&right, STYLE_STRONG, " resume or end");
    draw_ends(area, &left, &right);
    line_free(&left);
    line_free(&right);
}

bool hold_draw(const struct hold_banner *banner, struct rect *area, struct error *err)
{
    const struct remark *remark = &banner->hold.remark;
    int rows = MIN(MAX(area->height / 7, 1), MOST_REASON_ROWS);

    if (!banner->trajectory)
        return true;
    draw_title(banner, area);
    return draw_wrapped(area, STYLE_ALERT, remark->text, rows, err) &&
           draw_wrapped(area, STYLE_WARNING, hold_caveat(remark->value), rows, err);
}

static bool give_order(struct screen *screen, int64_t trajectory, const struct order *order,
                       struct error *err)
{
    if (!decide(screen->cf, trajectory, order, err))
        return false;
    screen_say(screen, "%s", err->text);
    screen_reload(screen);
    return hold_check(&screen->hold, screen->cf, err);
}

/* Whether the first word is `word`, or a start of it. */
static bool begins_as(const char *text, const char *word)
{
    size_t length = strcspn(text, " ");

    return length > 0 && strncmp(text, word, length) == 0;
}

static bool take_decision(struct view *view, const char *text, struct error *err)
{
    const struct hold_banner *banner = &view->screen->hold;
    const char *rest = text + strcspn(text, " ");
    struct order order = {.kind = begins_as(text, "end") ? ORDER_END : ORDER_RESUME,
                          .hold = banner->asked_hold,
                          .from_screen = true};

    if (!begins_as(text, order_name(&order))) {
        screen_say(view->screen, "nothing was decided");
        return true;
    }
    return order_set_reason(&order, rest + strspn(rest, " "), err) &&
           give_order(view->screen, banner->asked_trajectory, &order, err);
}

static bool ask_for_decision(struct screen *screen, struct error *err)
{
    struct hold_banner *banner = &screen->hold;
    struct place here = view_place(screen->top);
    int64_t step = banner->hold.remark.step;
    bool is_there = here.trajectory == banner->trajectory && (!step || here.step == step);

    banner->asked_trajectory = banner->trajectory;
    banner->asked_hold = banner->hold.number;
    if (screen->alarm.unseen == 1 && screen->alarm.place.step == step &&
        screen->alarm.place.trajectory == banner->trajectory)
        screen->alarm.unseen = 0;
    if (!is_there && !steps_view_open(screen, banner->trajectory, step, err))
        return false;
    screen_ask(screen, "r resume, e end, any reason, then Enter: ", take_decision);
    return true;
}

bool hold_press(struct screen *screen, struct error *err)
{
    const struct order order = {.kind = ORDER_HOLD, .from_screen = true};
    int64_t trajectory = view_place(screen->top).trajectory;
    bool runs = false;

    if (screen->hold.trajectory)
        return ask_for_decision(screen, err);
    return case_is_being_recorded(screen->cf, trajectory, &runs, err) &&
           (runs || decide_whom(screen->cf, &trajectory, err)) &&
           give_order(screen, trajectory, &order, err);
}
