/* The keys of the view underneath, and the general ones, straight from their tables. */
#include "core/base/strings.h"
#include "tui/views/views.h"
#include "tui/widgets/document.h"

enum {
    KEYS_WIDTH = 17,
    NAME_WIDTH = 19,
};

struct help_view {
    struct view view;
    struct document text;
};

/* Lists the keys of one request, but for those that `overrides` (if not NULL) takes. */
static void add_request(struct document *text, enum request request, const struct binding *bindings,
                        const struct binding *overrides)
{
    struct buf keys = {0};

    for (const struct binding *binding = bindings; binding->key; binding++) {
        if (binding->request != request || (overrides && binding_find(overrides, binding->key)))
            continue;
        buf_add_text(&keys, keys.size > 0 ? " " : "  ");
        key_add_name(&keys, binding->key);
    }
    if (keys.size > 0) {
        struct request_name name = request_name(request);

        buf_printf(&keys, "%*s:%-*s", MAX(KEYS_WIDTH - (int)keys.size, 1), "", NAME_WIDTH,
                   name.text);
        document_add(text, (struct paragraph){.lead = buf_text(&keys),
                                              .lead_style = STYLE_ACCENT,
                                              .text = bytes_of(request_description(request))});
    }
    text->failed |= keys.failed;
    buf_free(&keys);
}

static void add_section(struct document *text, const char *title, const struct binding *bindings,
                        const struct binding *overrides)
{
    document_gap(text);
    document_printf(text, STYLE_STRONG, "%s", title);
    for (enum request request = REQUEST_NONE + 1; request < REQUEST_COUNT; request++)
        add_request(text, request, bindings, overrides);
}

static bool draw(struct view *view, struct rect area, struct error *err)
{
    struct help_view *help = (struct help_view *)view;

    return document_draw(&help->text, area, "HELP", NULL, true, screen_needle(view->screen), err);
}

static void close_view(struct view *view)
{
    document_clear(&((struct help_view *)view)->text);
}

static const struct view_class help_class = {
    .name = "Help",
    .size = sizeof(struct help_view),
    .bindings = no_bindings,
    .opener = REQUEST_HELP,
    .draw = draw,
    .close = close_view,
};

bool help_view_open(struct screen *screen, struct error *err)
{
    const struct view_class *subject = screen_top(screen)->class;
    struct help_view *help = view_new(screen, &help_class, err);

    if (!help)
        return false;
    help->view.focus = &help->text.pane;
    document_init(&help->text);
    add_section(&help->text, subject->name, subject->bindings, NULL);
    add_section(&help->text, "Everywhere", general_bindings, subject->bindings);
    return screen_push(screen, &help->view, err);
}
