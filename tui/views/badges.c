#include "tui/views/badges.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/strings.h"
#include "core/evidence/shorten.h"
#include "core/text/escape.h"
#include "tui/widgets/document.h"

enum {
    LEAST_WORD_WIDTH = 12,
};

void line_label(struct line *line, enum label label)
{
    line_add(line, label == LABEL_ATTACK ? STYLE_ALERT : STYLE_GOOD, label_name(label));
}

void line_state(struct line *line, enum trajectory_state state)
{
    if (state == STATE_LIVE)
        line_printf(line, STYLE_GOOD, "%s live", symbol(SYMBOL_LIVE));
    else if (state == STATE_CUT)
        line_add(line, STYLE_WARNING, "cut");
}

static void add_marks(struct line *line, const struct stored_trajectory *trajectory)
{
    if (trajectory->about.label != LABEL_NONE) {
        line_add(line, STYLE_PLAIN, "  ");
        line_label(line, trajectory->about.label);
    }
    if (trajectory->state != STATE_COMPLETE) {
        line_add(line, STYLE_PLAIN, "  ");
        line_state(line, trajectory->state);
    }
}

/* Some sources end a name with the label, which the marks would then repeat. */
static size_t size_without_label(const struct trajectory *about)
{
    const char *last = strrchr(about->name, ' ');
    bool repeats =
        last && about->label != LABEL_NONE && text_equal(last + 1, label_name(about->label));

    return repeats ? (size_t)(last - about->name) : strlen(about->name);
}

void line_identity(struct line *line, const struct stored_trajectory *trajectory, int width)
{
    struct line marks = {0};
    struct buf name = {0};

    if (trajectory->about.name)
        buf_add(&name, trajectory->about.name, size_without_label(&trajectory->about));
    add_marks(&marks, trajectory);
    line_add_squeezed(line, STYLE_STRONG, buf_text(&name), MAX(width - marks.width, 1));
    add_marks(line, trajectory);
    line->text.failed |= name.failed;
    buf_free(&name);
    line_free(&marks);
}

void line_add_paths(struct line *line, enum style style, const char *text,
                    const struct trajectory *about)
{
    struct buf shortened = {0};

    shorten_paths(&shortened, text, about);
    line_add_bytes(line, style, buf_bytes(&shortened));
    line->text.failed |= shortened.failed;
    buf_free(&shortened);
}

void line_count(struct line *line, enum style style, int64_t count, const char *one,
                const char *many)
{
    line_printf(line, style, "%" PRId64 " %s", count, PLURAL(count, one, many));
}

void line_verdict(struct line *line, struct review review)
{
    static const enum style styles[RULING_COUNT] = {STYLE_PLAIN, STYLE_GOOD, STYLE_WARNING,
                                                    STYLE_ALERT};

    line_add(line, styles[review.verdict], ruling_name(review.verdict));
    line_add(line, STYLE_ACCENT, review.note ? "+" : "");
}

void line_add_squeezed(struct line *line, enum style style, const char *name, int width)
{
    int start = line->width;

    line_add(line, style, name);
    if (line->width - start <= width)
        return;
    line_cut(line, start + width - width / 3);
    line_add_bytes(line, style, escaped_tail(bytes_of(name), width / 3));
}

void line_name_cell(struct line *line, const char *name, int width)
{
    int end = line->width + width;

    line_add_squeezed(line, STYLE_PLAIN, name, width);
    line_fit(line, end);
}

static struct bytes word_at(const char *text)
{
    return (struct bytes){text, strcspn(text, " ")};
}

/* The cells that `text` takes if no word has more than `most`. */
static size_t width_with_words_cut(const char *text, size_t most)
{
    size_t width = 0;

    for (; *text; text += MAX(word_at(text).size, 1))
        width += *text == ' ' ? 1 : MIN(escaped_width(word_at(text)), most);
    return width;
}

static void add_tail(struct line *line, enum style style, struct bytes text, int room)
{
    if (escaped_width(text) > (size_t)room) {
        line_symbol(line, STYLE_MUTED, SYMBOL_ELLIPSIS);
        room--;
    }
    line_add_bytes(line, style, escaped_tail(text, room));
}

/* The most cells that a word can keep if `text` is to fit; 0 if that would leave only scraps. */
static int word_room(const char *text, int room)
{
    int low = LEAST_WORD_WIDTH - 1, high = room;

    while (low < high) {
        int middle = (low + high + 1) / 2;

        if (width_with_words_cut(text, (size_t)middle) <= (size_t)room)
            low = middle;
        else
            high = middle - 1;
    }
    return low < LEAST_WORD_WIDTH ? 0 : low;
}

void line_add_path(struct line *line, enum style style, const char *path,
                   const struct trajectory *about, int room)
{
    struct buf text = {0};

    shorten_paths(&text, path, about);

    const char *at = buf_text(&text);
    int most = escaped_width(buf_bytes(&text)) > (size_t)room ? word_room(at, room) : 0;

    if (most == 0)
        add_tail(line, style, buf_bytes(&text), room);
    for (; most > 0 && *at; at += MAX(word_at(at).size, 1))
        add_tail(line, style, *at == ' ' ? bytes_of(" ") : word_at(at), most);
    line->text.failed |= text.failed;
    buf_free(&text);
}

bool draw_caveat(struct rect *area, const struct buf *text, struct error *err)
{
    struct rect indented = *area;

    if (text->failed)
        return fail_memory(err);
    take_left(&indented, 1);
    if (text->size > 0 &&
        !draw_wrapped(&indented, STYLE_WARNING, buf_text(text), area->height / 3, err))
        return false;
    take_top(area, indented.y - area->y);
    return true;
}
