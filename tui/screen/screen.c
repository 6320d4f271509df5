/* The main loop: keys first, then changes to the case, then a slice of any long job. */
#include "tui/screen/screen.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "tui/screen/state.h"
#include "tui/screen/terminal.h"
#include "tui/views/views.h"

enum {
    LEAST_WIDTH = 40,
    LEAST_HEIGHT = 12,
    WATCH_INTERVAL_MS = 50, /* how often the case is checked for changes */
    QUIET_MS = 2000,        /* how long nothing must happen before the case is indexed */
    FRAME_MS = 50,          /* how often to draw while keys or work keep coming */
};

bool screen_available(void)
{
    return terminal_usable();
}

void screen_want_mouse(void)
{
    terminal_use_mouse(true);
}

static void draw_too_small(struct rect area)
{
    struct line line = {0};

    line_add(&line, STYLE_STRONG, "Window too small");
    draw_line(&area, &line);
    line_printf(&line, STYLE_PLAIN, "Needs %dx%d", LEAST_WIDTH, LEAST_HEIGHT);
    draw_line(&area, &line);
    line_free(&line);
}

static void draw(struct screen *screen)
{
    struct rect area = terminal_begin_frame();
    struct error err;

    if (area.width < LEAST_WIDTH || area.height < LEAST_HEIGHT) {
        draw_too_small(area);
    } else {
        struct rect foot = take_bottom(&area, 1);

        if (!screen->hold.trajectory)
            alarm_draw(&screen->alarm, &area);
        if (!hold_draw(&screen->hold, &area, &err) || !watch_draw(&screen->watch, &area, &err) ||
            !screen->top->class->draw(screen->top, area, &err))
            footer_complain(screen, &err);
        footer_draw(screen, foot);
    }
    terminal_end_frame();
    screen->top_is_new = false;
}

/* Rewritten text has no rows until it is drawn, so a key or a search would find nothing in it. */
static void lay_out(struct screen *screen)
{
    const struct pane *focus = screen->top->focus;

    if (focus && focus->count == 0)
        draw(screen);
}

static bool has_work(const struct screen *screen)
{
    return screen->job || screen->top->busy;
}

static void stop_job(struct screen *screen)
{
    struct error err;

    if (!screen_stop_job(screen, &err))
        footer_complain(screen, &err);
}

static bool work(struct screen *screen, struct error *err)
{
    int64_t deadline_ns = slice_deadline_ns();
    struct view *view = screen->top;

    if (screen->job) {
        lay_out(screen);
        if (screen->job->work(screen, deadline_ns, err))
            return true;
        stop_job(screen);
        return false;
    }
    if (view->class->work(view, deadline_ns, err))
        return true;
    view->busy = view->unready = false;
    return false;
}

/* Each of these may fail without ending the screen. Returns whether anything happened. */
static bool advance(struct screen *screen, int key, bool key_unshown)
{
    struct error err;
    bool happened = key != PRESS_NONE;

    if (happened && !screen_press(screen, key, &err))
        footer_complain(screen, &err);
    if (!screen->top)
        return false;
    if (screen->top->stale ||
        (screen->top->reload_ns != 0 && clock_steady_ns() >= screen->top->reload_ns)) {
        happened = true;
        if (!view_load(screen->top, &err))
            footer_complain(screen, &err);
    }
    /* A view's job waits until the effect of a key has been drawn. */
    if (screen->job || (screen->top->busy && !key_unshown)) {
        happened = true;
        if (!work(screen, &err))
            footer_complain(screen, &err);
    }
    return happened;
}

static void check_alarm(struct screen *screen)
{
    struct error err;

    if (!alarm_check(&screen->alarm, screen->cf, screen->choices.monitor, &err) ||
        !hold_check(&screen->hold, screen->cf, &err))
        footer_complain(screen, &err);
}

static bool has_passed(int64_t since_ns, int interval_ms)
{
    return clock_steady_ns() - since_ns >= interval_ms * NS_PER_MS;
}

static bool is_time_to_index(const struct screen *screen)
{
    return !screen->indexer.done && !has_work(screen) &&
           has_passed(screen->quiet_since_ns, QUIET_MS);
}

/* A failure only ends the indexing: a search meets it again, and reports it. */
static void index_a_little(struct screen *screen)
{
    struct error ignored;

    if (!indexer_work(&screen->indexer, slice_deadline_ns(), &ignored))
        screen->indexer.done = true;
}

static void take_in_changes(struct screen *screen)
{
    screen_reload(screen);
    check_alarm(screen);
    indexer_free(&screen->indexer);
    screen->indexer = (struct indexer){.cf = screen->cf};
    screen->quiet_since_ns = clock_steady_ns();
}

static int next_key(struct screen *screen, int timeout_ms)
{
    int key =
        screen->waiting_key != PRESS_NONE ? screen->waiting_key : terminal_read_key(timeout_ms);
    bool waits = screen_key_must_wait(screen, key);

    screen->waiting_key = waits ? key : PRESS_NONE;
    return waits ? PRESS_NONE : key;
}

static void run_loop(struct screen *screen)
{
    int64_t watched_ns = clock_steady_ns();
    int64_t drawn_ns = 0;
    bool outdated = true;
    bool key_unshown = false;

    while (screen->top && !terminal_finished()) {
        bool indexes = !outdated && is_time_to_index(screen);
        int key = next_key(screen, outdated || indexes || has_work(screen) ? 0 : WATCH_INTERVAL_MS);

        if (key != PRESS_NONE)
            screen->quiet_since_ns = clock_steady_ns();
        else if (indexes)
            index_a_little(screen);
        if (has_passed(watched_ns, WATCH_INTERVAL_MS)) {
            watched_ns = clock_steady_ns();
            if (case_changed(screen->cf))
                take_in_changes(screen);
            outdated |= watch_refresh(&screen->watch);
        }
        if (terminal_take_interrupt()) {
            stop_job(screen);
            screen_quit(screen);
            outdated = true;
            key = screen->waiting_key = PRESS_NONE;
        }
        if (key != PRESS_NONE && outdated)
            lay_out(screen);
        key_unshown |= key != PRESS_NONE;

        bool happened = advance(screen, key, key_unshown);

        outdated |= happened;
        if (screen->top && outdated &&
            (!happened || screen->top_is_new || has_passed(drawn_ns, FRAME_MS))) {
            draw(screen);
            drawn_ns = clock_steady_ns();
            outdated = key_unshown = false;
        }
        watch_finish_quitting(screen);
    }
}

static void release(struct screen *screen)
{
    screen_pop_all(screen);
    free(screen->choices.monitor);
    buf_free(&screen->prompt.text);
    buf_free(&screen->search.needle);
    indexer_free(&screen->indexer);
    alarm_free(&screen->alarm);
    arena_free(&screen->hold.arena);
    line_free(&screen->message);
    document_clear(&screen->watch.output);
}

bool screen_run(struct casefile *cf, struct screen_opening opening, struct error *err)
{
    struct screen screen = {.cf = cf,
                            .indexer = {.cf = cf},
                            .quiet_since_ns = clock_steady_ns(),
                            .watch = {.run = opening.run, .running = true}};

    document_init(&screen.watch.output);

    bool ok = trajectories_view_open(&screen, err) &&
              (!opening.trajectory || steps_view_open(&screen, opening.trajectory, 0, err)) &&
              views_open(&screen, opening.request, err) && terminal_start(err);

    if (ok) {
        line_add(&screen.message, STYLE_WARNING, opening.notice);
        check_alarm(&screen);
        run_loop(&screen);
        stop_job(&screen);
        terminal_stop();
    }
    release(&screen);
    return ok;
}
