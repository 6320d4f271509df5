/* Taking text out of the focused pane, to the clipboard or a pager. It leaves escaped. */
#include <string.h>

#include "core/base/clock.h"
#include "tui/screen/handover.h"
#include "tui/screen/state.h"

/* Terminals ignore longer requests, without saying so. */
#define MOST_COPIED (64 * KIB)
#define MOST_PAGED (32 * MIB)

enum {
    PAGED_WIDTH = 200,
};

/* Appends a row without its padding: all of it if `squeezed`, else only that at the end. */
static bool add_row(struct buf *out, const struct pane *pane, size_t index, bool squeezed,
                    struct error *err)
{
    struct line line = {0};
    int width = squeezed ? LINE_MOST_CELLS : MAX(pane->area.width, PAGED_WIDTH);
    bool ok = pane->rows->format(pane->owner, index, width, &line, err);
    const char *text = buf_text(&line.text);

    for (size_t gap = strspn(text, " "); text[gap]; gap = strspn(text, " ")) {
        size_t word = strcspn(text + gap, " ");
        size_t kept = squeezed && gap > 2 ? 2 : gap;

        if (squeezed && out->size == 0)
            kept = 0;
        buf_add(out, text + gap - kept, kept + word);
        text += gap + word;
    }
    if (ok && (line_failed(&line) || out->failed))
        ok = fail_memory(err);
    line_free(&line);
    return ok;
}

static const struct pane *pane_with_text(struct screen *screen)
{
    const struct pane *pane = screen->top->focus;

    if (pane && pane->count > 0)
        return pane;
    screen_say(screen, "this pane has no text");
    return NULL;
}

static bool add_copied(struct buf *text, const struct pane *pane, struct error *err)
{
    if (!pane->rows->add_whole)
        return add_row(text, pane, pane->cursor, true, err);
    pane->rows->add_whole(pane->owner, text);
    return !text->failed || fail_memory(err);
}

bool export_copy(struct screen *screen, struct error *err)
{
    const struct pane *pane = pane_with_text(screen);
    struct buf text = {0};
    bool ok = !pane || add_copied(&text, pane, err);

    if (ok && text.size > MOST_COPIED) {
        screen_say(screen, "over %zu KiB is too much to copy: | pages it", MOST_COPIED / KIB);
    } else if (ok && pane) {
        ok = handover_clipboard(buf_bytes(&text), err);
        screen_say(screen, "sent %zu bytes to the terminal's clipboard", text.size);
    }
    buf_free(&text);
    return ok;
}

static bool stop(struct screen *screen, struct error *err)
{
    (void)err;
    buf_free(&screen->paging.text);
    return true;
}

static bool work(struct screen *screen, int64_t deadline_ns, struct error *err)
{
    struct paging *paging = &screen->paging;
    const struct pane *pane = screen->top->focus;

    if (pane->rows->add_whole) {
        pane->rows->add_whole(pane->owner, &paging->text);
        buf_add_char(&paging->text, '\n');
        paging->row = pane->count;
    }
    for (; paging->row < pane->count && paging->text.size < MOST_PAGED; paging->row++) {
        screen->progress = (double)paging->row / (double)pane->count;
        if (clock_steady_ns() > deadline_ns)
            return true;
        if (!add_row(&paging->text, pane, paging->row, false, err))
            return false;
        buf_add_char(&paging->text, '\n');
    }
    if (paging->row < pane->count)
        buf_printf(&paging->text, "[%zu more rows are left out]\n", pane->count - paging->row);
    if (paging->text.failed)
        return fail_memory(err);
    if (!handover_pager(buf_bytes(&paging->text), err))
        return false;
    screen->job = NULL;
    return stop(screen, err);
}

void export_page(struct screen *screen)
{
    static const struct job job = {"paging", "reading", work, stop};

    screen->paging.row = 0;
    if (pane_with_text(screen))
        screen->job = &job;
}
