/* What a watched run adds to the screen: its output, and a question on quitting. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/strings.h"
#include "tui/screen/state.h"

/* How much of the end of the output the pane holds, and the view that scrolls. */
#define TAIL_SIZE (16 * KIB)
#define SCROLLBACK_SIZE MIB

enum {
    PANE_SHARE = 5, /* it takes one part in this many of the height */
    LEAST_PANE_HEIGHT = 3,
    LEAST_VIEW_HEIGHT = 11,
};

/* The output as it was when the view was opened, so that it holds still to be read. */
struct output_view {
    struct view view;
    struct document text;
    bool is_cut;
    bool was_drawn;
};

static void read_tail(const struct watch *watch, size_t most, struct document *text)
{
    char *tail = malloc(most);
    off_t start = MAX(watch->output_size - (off_t)most, 0);
    ssize_t size = tail ? pread(watch->run->output, tail, most, start) : 0;

    if (size > 0 && tail[size - 1] == '\n')
        size--;
    document_clear(text);
    if (size > 0)
        document_add(text, (struct paragraph){.style = STYLE_PLAIN, .text = {tail, (size_t)size}});
    text->failed |= !tail;
    free(tail);
}

bool watch_refresh(struct watch *watch)
{
    struct stat status;

    if (!watch->run)
        return false;

    bool running = watch->run->is_running(watch->run->context);
    bool changed = running != watch->running;

    watch->running = running;
    if (fstat(watch->run->output, &status) != 0 || status.st_size == watch->output_size)
        return changed;
    watch->output_size = status.st_size;
    read_tail(watch, TAIL_SIZE, &watch->output);
    return true;
}

bool watch_draw(struct watch *watch, struct rect *area, struct error *err)
{
    int height = MAX(area->height / PANE_SHARE, LEAST_PANE_HEIGHT);
    struct pane *pane = &watch->output.pane;
    struct line note = {0};

    if (!watch->run || area->height - height < LEAST_VIEW_HEIGHT)
        return true;

    struct rect strip = take_bottom(area, height);

    line_add(&note, watch->running ? STYLE_MUTED : STYLE_WARNING,
             watch->running ? "recording" : "the recording has ended");
    line_add(&note, STYLE_MUTED, "  W scrolls");
    draw_heading(&strip, "OUTPUT", false, &note, NULL);
    line_free(&note);
    if (!document_wrap(&watch->output, strip.width, err))
        return false;
    pane->top = pane->count - MIN(pane->count, (size_t)strip.height);
    return pane_draw(pane, strip, false, NULL, err);
}

static bool draw_output(struct view *view, struct rect area, struct error *err)
{
    struct output_view *self = (struct output_view *)view;
    struct pane *pane = &self->text.pane;
    struct line note = {0};

    if (!document_wrap(&self->text, area.width, err))
        return false;
    if (!self->was_drawn) /* start at the end; one row is the heading's */
        pane->top = pane->count - MIN(pane->count, (size_t)area.height - 1);
    self->was_drawn = true;
    if (self->is_cut)
        line_add(&note, STYLE_WARNING, "only the last MiB");

    bool ok = document_draw(&self->text, area, "OUTPUT SO FAR", &note, true,
                            screen_needle(view->screen), err);

    line_free(&note);
    return ok;
}

static void close_output(struct view *view)
{
    document_clear(&((struct output_view *)view)->text);
}

static const struct view_class output_class = {
    .name = "Output",
    .size = sizeof(struct output_view),
    .bindings = no_bindings,
    .draw = draw_output,
    .close = close_output,
};

bool watch_open_output(struct screen *screen, struct error *err)
{
    if (!screen->watch.run) {
        screen_say(screen, "only `sysalibi watch` has a command's output");
        return true;
    }

    struct output_view *self = view_new(screen, &output_class, err);

    if (!self)
        return false;
    if (screen->top->class == &output_class)
        screen_pop(screen);
    self->view.focus = &self->text.pane;
    self->is_cut = screen->watch.output_size > (off_t)SCROLLBACK_SIZE;
    document_init(&self->text);
    read_tail(&screen->watch, SCROLLBACK_SIZE, &self->text);
    return screen_push(screen, &self->view, err);
}

static bool take_answer(struct view *view, const char *text, struct error *err)
{
    struct screen *screen = view->screen;
    bool ends = *text && starts_with("end", text);

    (void)err;
    if (ends || (*text && starts_with("detach", text))) {
        screen->watch.run->end_wanted = ends;
        screen_pop_all(screen);
    } else {
        screen_quit(screen);
    }
    return true;
}

void screen_quit(struct screen *screen)
{
    const struct watched_run *run = screen->watch.run;

    if (!run || !run->is_running(run->context))
        screen_pop_all(screen);
    else if (run->is_attached)
        screen_ask(screen, "d detach, e end the recording, then Enter: ", take_answer);
    else
        screen_ask(screen, "d detach, e end the command, then Enter: ", take_answer);
}

void watch_finish_quitting(struct screen *screen)
{
    if (screen->prompt.label && screen->prompt.answer == take_answer && !screen->watch.running)
        screen_pop_all(screen);
}
