/* Searching the focused pane of any view. */
#include "core/base/clock.h"
#include "tui/screen/state.h"

const char *screen_needle(const struct screen *screen)
{
    return buf_text(&screen->search.needle);
}

bool screen_set_needle(struct screen *screen, const char *text, struct error *err)
{
    struct buf *needle = &screen->search.needle;

    buf_clear(needle);
    buf_add_text(needle, text);
    return !needle->failed || fail_memory(err);
}

static bool show_part(struct view *view, size_t part, struct error *err)
{
    view->part = part;
    pane_select(view->focus, 0);
    return view_load(view, err);
}

/* A search that found nothing leaves the view as it was. */
static bool stop(struct screen *screen, struct error *err)
{
    struct search *search = &screen->search;
    struct view *view = screen->top;

    hunt_free(&search->hunt);
    if (view->part_count <= 1 || search->turns == 0)
        return true;
    if (!show_part(view, search->home_part, err))
        return false;
    pane_select(view->focus, search->home_row);
    return true;
}

/* The rows after `row` in the search's direction. */
static size_t rows_ahead(const struct search *search, const struct pane *pane)
{
    return search->backwards ? search->row : pane->count - 1 - search->row;
}

static bool turn_part(struct search *search, struct view *view, struct error *err)
{
    size_t count = MAX(view->part_count, 1);

    search->turns++;
    if (count > 1 &&
        !show_part(view, (view->part + (search->backwards ? count - 1 : 1)) % count, err))
        return false;
    search->row = search->backwards ? MAX(view->focus->count, 1) - 1 : 0;
    return true;
}

/* Moves to the next row, and says whether there was one that had not been looked at. */
static bool next_row(struct search *search, struct view *view, bool *moved, struct error *err)
{
    size_t part_count = MAX(view->part_count, 1);
    bool is_round = search->turns == part_count && search->row == search->home_row;

    *moved = !is_round && view->focus->count > 0;
    search->side = 0;
    if (!*moved)
        return true;

    /* The pane may have shrunk since the last slice. */
    search->row = MIN(search->row, view->focus->count - 1);
    if (rows_ahead(search, view->focus) > 0) {
        search->row = search->backwards ? search->row - 1 : search->row + 1;
        return true;
    }
    *moved = search->turns < part_count;
    return !*moved || turn_part(search, view, err);
}

/* A row that stands for steps may take many slices, during which `side` is not ROW_SIDES. */
static bool look_in_steps(struct screen *screen, int64_t deadline_ns, bool *found,
                          struct error *err)
{
    struct search *search = &screen->search;
    const struct pane *pane = screen->top->focus;
    struct hunt *hunt = &search->hunt;

    if (!hunt->cf) {
        struct place place = pane->rows->place(pane->owner, search->row, search->side);

        *hunt = (struct hunt){.cf = screen->cf,
                              .trajectory = place.trajectory,
                              .step = place.step,
                              .needle = screen_needle(screen),
                              .done = place.trajectory == 0};
    }
    if (!hunt_work(hunt, deadline_ns, err))
        return false;
    *found = hunt->has_more;
    if (hunt->done) {
        hunt_free(hunt);
        search->side++;
    }
    return true;
}

static bool look_in_row(struct screen *screen, int64_t deadline_ns, bool *found, struct error *err)
{
    struct search *search = &screen->search;
    const struct pane *pane = screen->top->focus;

    if (search->row < pane->count && pane->rows->place)
        return look_in_steps(screen, deadline_ns, found, err);
    search->side = ROW_SIDES;
    return search->row >= pane->count ||
           pane_row_contains(pane, search->row, screen_needle(screen), found, err);
}

static double share_searched(const struct search *search, const struct view *view)
{
    double count = (double)MAX(view->focus->count, 1);
    double rows = (double)search->row - (double)search->home_row;

    return ((double)search->turns + (search->backwards ? -rows : rows) / count) /
           (double)MAX(view->part_count, 1);
}

static bool work(struct screen *screen, int64_t deadline_ns, struct error *err)
{
    struct search *search = &screen->search;
    struct view *view = screen->top;
    bool found = false;
    bool moved = true;

    while (moved && !found && clock_steady_ns() < deadline_ns) {
        if (search->side == ROW_SIDES ? !next_row(search, view, &moved, err)
                                      : !look_in_row(screen, deadline_ns, &found, err))
            return false;
    }
    screen->progress = MAX(share_searched(search, view), 0);
    if (moved && !found)
        return true;
    screen->job = NULL;
    if (!found) {
        screen_say(screen, "no match for \"%s\"", screen_needle(screen));
        return stop(screen, err);
    }
    pane_select(view->focus, search->row);
    return view_moved(view, err);
}

void search_start(struct screen *screen, bool backwards)
{
    static const struct job job = {"search", "searching", work, stop};
    struct search *search = &screen->search;
    const struct view *view = screen->top;

    if (search->needle.size == 0) {
        screen_say(screen, "nothing has been searched for yet: press /");
    } else if (!view->focus || view->focus->count == 0) {
        screen_say(screen, "there is nothing here to search");
    } else {
        *search = (struct search){.needle = search->needle,
                                  .backwards = backwards,
                                  .home_part = view->part,
                                  .home_row = view->focus->cursor,
                                  .row = view->focus->cursor,
                                  .side = ROW_SIDES};
        screen->job = &job;
    }
}

static bool on_answer(struct view *view, const char *text, struct error *err)
{
    if (!screen_set_needle(view->screen, text, err))
        return false;
    if (*text)
        search_start(view->screen, false);
    return true;
}

void search_ask(struct screen *screen)
{
    screen_ask(screen, "/", on_answer);
}
