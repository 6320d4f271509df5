#include "tui/report/html.h"

#include <string.h>

#include <sodium.h>

#include "core/base/embed.h"
#include "core/base/strings.h"
#include "core/text/escape.h"

EMBED_FILE(style_sheet, "tui/report/report.css");

const char *html_class(enum style style)
{
    static const char *const classes[STYLE_COUNT] = {
        [STYLE_PLAIN] = "plain",   [STYLE_MUTED] = "muted",   [STYLE_STRONG] = "strong",
        [STYLE_ACCENT] = "accent", [STYLE_GOOD] = "good",     [STYLE_WARNING] = "warning",
        [STYLE_ALERT] = "alert",   [STYLE_ESCAPE] = "escape", [STYLE_MATCH] = "strong",
    };

    return classes[style];
}

/* For text that the terminal's escaping has been through. */
static void add_with_entities(struct buf *out, const char *text, size_t size)
{
    for (size_t at = 0; at < size; at++) {
        if (strchr("&<>\"'", text[at]))
            buf_printf(out, "&#%d;", text[at]);
        else
            buf_add_char(out, text[at]);
    }
}

void html_text(struct buf *out, struct bytes text)
{
    bool marked = false;

    for (size_t at = 0; at < text.size;) {
        char first = text.data[at];
        struct glyph glyph;

        at += glyph_read(text.data + at, text.size - at, &glyph);
        if (first == '\n' || first == '\t')
            glyph = (struct glyph){.text = {first}};
        if (glyph.escaped != marked)
            buf_add_text(out, marked ? "</span>" : "<span class=\"escape\">");
        marked = glyph.escaped;
        add_with_entities(out, glyph.text, strlen(glyph.text));
    }
    if (marked)
        buf_add_text(out, "</span>");
}

static void add_element(struct buf *out, const char *tag, enum style style, struct bytes text)
{
    buf_printf(out, "<%s class=\"%s\">", tag, html_class(style));
    html_text(out, text);
    buf_printf(out, "</%s>", tag);
}

void html_element(struct buf *out, const char *tag, enum style style, const char *text)
{
    add_element(out, tag, style, bytes_of(text));
}

void html_line(struct buf *out, struct line *line)
{
    const char *styles = buf_text(&line->styles);

    out->failed |= line_failed(line);
    for (size_t start = 0, end = 0; !out->failed && start < line->text.size; start = end) {
        while (end < line->text.size && styles[end] == styles[start])
            end++;
        add_element(out, "span", (enum style)styles[start],
                    (struct bytes){line->text.data + start, end - start});
    }
    line_clear(line);
}

void html_document(struct buf *out, const struct document *document)
{
    for (size_t i = 0; i < document->paragraphs.count; i++) {
        const struct paragraph *paragraph = &document->paragraphs.items[i];

        buf_add_text(out, "<p class=\"row\">");
        if (paragraph->lead)
            html_element(out, "b", paragraph->lead_style, paragraph->lead);
        if (paragraph->text.size > 0)
            add_element(out, "span", paragraph->style, paragraph->text);
        buf_add_text(out, "</p>\n");
    }
    out->failed |= document->failed;
}

static void add_table_row(struct buf *out, const struct table *table, const char *const *cells)
{
    const char *tag = cells ? "td" : "th";

    buf_add_text(out, "<tr>");
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct table_column *column = &table->columns.items[i];

        buf_printf(out, "<%s%s>", tag, column->alignment == ALIGN_RIGHT ? " class=\"figure\"" : "");
        html_text(out, bytes_of(cells ? cells[i] : column->title));
        buf_printf(out, "</%s>", tag);
    }
    buf_add_text(out, "</tr>\n");
}

void html_table(struct buf *out, const struct table *table)
{
    out->failed |= table->failed || table->arena.failed;
    if (out->failed || table->cells.count == 0)
        return;
    buf_add_text(out, "<div class=\"wide\"><table><thead>");
    add_table_row(out, table, NULL);
    buf_add_text(out, "</thead><tbody>\n");
    for (size_t i = 0; i < table->cells.count; i += table->columns.count)
        add_table_row(out, table, &table->cells.items[i]);
    buf_add_text(out, "</tbody></table></div>\n");
}

/* It allows this one style sheet, and nothing else. */
static void add_policy(struct buf *out)
{
    unsigned char hash[crypto_hash_sha256_BYTES];
    char text[sodium_base64_ENCODED_LEN(sizeof hash, sodium_base64_VARIANT_ORIGINAL)];

    (void)crypto_hash_sha256(hash, (const unsigned char *)style_sheet().data, style_sheet().size);
    buf_printf(
        out,
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
        "style-src 'sha256-%s'; base-uri 'none'; form-action 'none'\">\n",
        sodium_bin2base64(text, sizeof text, hash, sizeof hash, sodium_base64_VARIANT_ORIGINAL));
}

void html_open(struct buf *out, const char *kind, const char *title)
{
    struct buf plain = {0}; /* a title can hold no element to mark an escape */

    escape_line(&plain, bytes_of(title));
    buf_add_text(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n");
    add_policy(out);
    buf_add_text(out, "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                      "<title>");
    add_with_entities(out, buf_text(&plain), plain.size);
    buf_printf(out, "</title>\n<style>%s</style>\n</head>\n<body>\n", style_sheet().data);
    buf_printf(out, "<p class=\"kind\">sysalibi report: %s</p>\n", kind);
    html_element(out, "h1", STYLE_PLAIN, title);
    out->failed |= plain.failed;
    buf_free(&plain);
}

void html_close(struct buf *out)
{
    buf_add_text(out, "</body>\n</html>\n");
}
