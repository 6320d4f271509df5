/* The last row: a prompt, progress, a message or, failing those, the key hints. */
#include <string.h>

#include "tui/screen/state.h"
#include "tui/views/views.h"

enum {
    PROGRESS_WIDTH = 20,
    HINT_GAP = 2,
};

void screen_say(struct screen *screen, const char *format, ...)
{
    struct buf text = {0};
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(&text, format, arguments);
    va_end(arguments);
    line_clear(&screen->message);
    line_add_bytes(&screen->message, STYLE_STRONG, buf_bytes(&text));
    buf_free(&text);
}

void footer_complain(struct screen *screen, const struct error *err)
{
    line_clear(&screen->message);
    line_printf(&screen->message, STYLE_ALERT, "error: %s", err->text);
}

/* Adds the hint if it fits within `width`. */
static void add_hint(struct line *line, const struct binding *binding, int width)
{
    const char *hint = request_hint(binding->request);
    int gap = line->width > 0 ? HINT_GAP : 0;
    struct buf name = {0};

    key_add_name(&name, binding->key);
    if (line->width + gap + (int)(name.size + 1 + strlen(hint)) <= width) {
        line_fit(line, line->width + gap);
        line_add(line, STYLE_ACCENT, buf_text(&name));
        line_printf(line, STYLE_MUTED, " %s", hint);
    }
    buf_free(&name);
}

static void add_hints(const struct view *view, int width, struct line *left, struct line *right)
{
    const struct binding *own = view->class->bindings;
    const struct binding *binding = general_bindings;

    while (binding->request != REQUEST_HELP)
        binding++;
    add_hint(right, binding, width);
    width -= right->width + HINT_GAP;
    for (binding = own; binding->key; binding++) {
        if (binding->hinted)
            add_hint(left, binding, width);
    }
    for (binding = general_bindings; binding->key; binding++) {
        if (binding->hinted && binding_find(own, binding->key) == REQUEST_NONE &&
            views_offer(view, binding->request))
            add_hint(left, binding, width);
    }
}

/* Shows the end of a text that is too long, since that is where the user is typing. */
static void add_prompt(struct line *line, const struct prompt *prompt, int width)
{
    line_add(line, STYLE_ACCENT, prompt->label);
    line_add_bytes(line, STYLE_PLAIN,
                   escaped_tail(buf_bytes(&prompt->text), width - line->width - 1));
    line_add(line, STYLE_MATCH, " ");
}

static void add_progress(struct line *line, const char *activity, double share)
{
    line_printf(line, STYLE_STRONG, "%s %3.0f%% ", activity, share * 100);
    line_bar(line, STYLE_ACCENT, share, PROGRESS_WIDTH);
}

void footer_draw(struct screen *screen, struct rect area)
{
    const struct view *view = screen->top;
    struct line left = {0};
    struct line right = {0};

    if (screen->prompt.label) {
        add_prompt(&left, &screen->prompt, area.width);
    } else if (screen->job) {
        add_progress(&left, screen->job->activity, screen->progress);
        line_add(&right, STYLE_MUTED, "Esc cancels");
    } else if (screen->message.width > 0) {
        line_append(&left, &screen->message);
    } else if (view->busy) {
        add_progress(&left, "working", view->progress);
        line_add(&right, STYLE_MUTED, view->class->can_stop ? "Esc stops" : NULL);
    } else {
        add_hints(view, area.width, &left, &right);
    }
    draw_ends(&area, &left, &right);
    line_free(&left);
    line_free(&right);
}
