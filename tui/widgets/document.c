#include "tui/widgets/document.h"

#include <string.h>

#include "core/base/strings.h"
#include "core/text/escape.h"

static const char TAB[] = "    ";

static int lead_width(const struct paragraph *paragraph)
{
    return (int)escaped_width(bytes_of(paragraph->lead));
}

static bool format_row(void *owner, size_t index, int width, struct line *line, struct error *err)
{
    const struct document *document = owner;
    const struct document_row *row = &document->rows.items[index];
    const struct paragraph *paragraph = &document->paragraphs.items[row->paragraph];
    const char *at = paragraph->text.data + row->start;
    const char *end = at + row->size;

    (void)width;
    line_cell(line, paragraph->lead_style, row->start == 0 ? paragraph->lead : NULL,
              lead_width(paragraph));
    for (const char *tab; (tab = memchr(at, '\t', (size_t)(end - at))); at = tab + 1) {
        line_add_bytes(line, paragraph->style, (struct bytes){at, (size_t)(tab - at)});
        line_add(line, paragraph->style, TAB);
    }
    line_add_bytes(line, paragraph->style, (struct bytes){at, (size_t)(end - at)});
    return !line_failed(line) || fail_memory(err);
}

/* Looks in the paragraph's own text, so that a phrase is found even where wrapping split it. */
static bool row_contains(void *owner, size_t index, const char *needle, bool *found,
                         struct error *err)
{
    const struct document *document = owner;
    const struct document_row *row = &document->rows.items[index];
    const char *text = document->paragraphs.items[row->paragraph].text.data + row->start;
    size_t length = strlen(needle);

    (void)err;
    *found = false;
    for (size_t at = 0; at < row->size && !*found; at++)
        *found = strncasecmp(text + at, needle, length) == 0;
    return true;
}

static void add_whole(const void *owner, struct buf *out)
{
    const struct document *document = owner;

    for (size_t i = 0; i < document->paragraphs.count; i++) {
        const struct paragraph *paragraph = &document->paragraphs.items[i];

        if (paragraph->lead)
            escape_line(out, bytes_of(paragraph->lead));
        escape_block(out, paragraph->text, "");
        if (paragraph->text.size == 0 || out->size == 0 || out->data[out->size - 1] != '\n')
            buf_add_char(out, '\n');
    }
    if (out->size > 0)
        buf_resize(out, out->size - 1);
}

void document_init(struct document *document)
{
    static const struct pane_rows rows = {
        .format = format_row, .contains = row_contains, .add_whole = add_whole};

    *document = (struct document){.pane = {.rows = &rows, .owner = document}};
}

void document_add(struct document *document, struct paragraph paragraph)
{
    struct arena *arena = &document->arena;

    paragraph.lead = arena_text(arena, paragraph.lead);
    paragraph.text.data =
        arena_copy(arena, paragraph.text.data ? paragraph.text.data : "", paragraph.text.size);

    struct paragraph *added = arena->failed ? NULL : ARRAY_PUSH(&document->paragraphs);

    if (added)
        *added = paragraph;
    else
        document->failed = true;
    document->width = 0;
}

void document_printf(struct document *document, enum style style, const char *format, ...)
{
    struct buf text = {0};
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(&text, format, arguments);
    va_end(arguments);
    document_add(document, (struct paragraph){.style = style, .text = buf_bytes(&text)});
    document->failed |= text.failed;
    buf_free(&text);
}

void document_gap(struct document *document)
{
    if (document->paragraphs.count > 0)
        document_add(document, (struct paragraph){0});
}

/*
 * Returns the bytes of `text` that make a row of at most `room` cells, and sets `skip` to 1 if the
 * byte after them, a line feed or a space, is spent on the break.
 */
static size_t measure_row(struct bytes text, int room, size_t *skip)
{
    size_t after_space = 0;
    size_t at = 0;

    *skip = 0;
    for (int used = 0; at < text.size;) {
        char byte = text.data[at];
        struct glyph glyph;
        size_t length = glyph_read(text.data + at, text.size - at, &glyph);

        used += byte == '\t' ? (int)strlen(TAB) : glyph.width;
        if (byte == '\n' || (byte == ' ' && used > room)) {
            *skip = 1;
            return at;
        }
        if (used > room && at > 0)
            return after_space > at / 2 ? after_space : at;
        at += length;
        if (byte == ' ')
            after_space = at;
    }
    return at;
}

static bool wrap_paragraph(struct document *document, size_t index, int width)
{
    const struct paragraph *paragraph = &document->paragraphs.items[index];
    int room = MAX(width - lead_width(paragraph), 1);
    size_t at = 0;

    do {
        struct bytes rest = {paragraph->text.data + at, paragraph->text.size - at};
        struct document_row *row = ARRAY_PUSH(&document->rows);
        size_t skip;

        if (!row)
            return false;
        *row = (struct document_row){index, at, measure_row(rest, room, &skip)};
        at += row->size + skip;
    } while (at < paragraph->text.size);
    return true;
}

/* The last row that starts no later than `wanted` did at another width. */
static size_t row_holding(const struct document *document, struct document_row wanted)
{
    size_t index = 0;

    for (; index + 1 < document->rows.count; index++) {
        const struct document_row *next = &document->rows.items[index + 1];

        if (next->paragraph > wanted.paragraph ||
            (next->paragraph == wanted.paragraph && next->start > wanted.start))
            break;
    }
    return index;
}

bool document_wrap(struct document *document, int width, struct error *err)
{
    width = MAX(width, 1);
    if (document->width != width) {
        size_t top = document->pane.top;
        bool is_resized = document->width > 0 && top < document->rows.count;
        struct document_row first =
            is_resized ? document->rows.items[top] : (struct document_row){0};

        document->width = width;
        document->rows.count = 0;
        for (size_t i = 0; i < document->paragraphs.count && !document->failed; i++)
            document->failed = !wrap_paragraph(document, i, width);
        pane_set_count(&document->pane, document->rows.count);
        if (is_resized)
            document->pane.top = document->pane.cursor = row_holding(document, first);
    }
    return !document->failed || fail_memory(err);
}

bool document_draw(struct document *document, struct rect area, const char *title,
                   struct line *note, bool focused, const char *needle, struct error *err)
{
    if (!document_wrap(document, area.width - 1, err))
        return false;
    pane_draw_heading(&document->pane, &area, title, focused, note);
    take_left(&area, 1);
    return pane_draw(&document->pane, area, focused, needle, err);
}

bool draw_wrapped(struct rect *area, enum style style, const char *text, int most_rows,
                  struct error *err)
{
    struct document document;

    document_init(&document);
    document_add(&document, (struct paragraph){.style = style, .text = bytes_of(text)});

    bool ok = document_wrap(&document, area->width, err) &&
              pane_draw(&document.pane, take_top(area, MIN((int)document.pane.count, most_rows)),
                        false, NULL, err);

    document_clear(&document);
    return ok;
}

void document_clear(struct document *document)
{
    arena_free(&document->arena);
    ARRAY_FREE(&document->paragraphs);
    ARRAY_FREE(&document->rows);
    document->pane.count = 0;
    document->width = 0;
    document->failed = false;
}
