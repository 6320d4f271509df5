#include "core/text/escape.h"

#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "core/text/utf8.h"

/* Characters that reorder the text around them, or hide in it. */
static const struct {
    uint32_t first;
    uint32_t last;
} deceptive[] = {
    {0x0080, 0x009F},   /* C1 controls */
    {0x00AD, 0x00AD},   /* soft hyphen */
    {0x061C, 0x061C},   /* Arabic letter mark */
    {0x200B, 0x200F},   /* zero-width characters, direction marks */
    {0x2028, 0x202E},   /* line separators, embeddings, overrides */
    {0x2060, 0x206F},   /* invisible operators, isolates */
    {0xFEFF, 0xFEFF},   /* byte order mark */
    {0xFFF9, 0xFFFB},   /* annotations */
    {0xE0000, 0xE01EF}, /* tags and selectors that can carry hidden text */
};

/* Negative for a character that must be escaped, as all but ASCII are outside a UTF-8 locale. */
static int code_width(uint32_t code)
{
    if (code < 0x80)
        return code >= ' ' && code != 0x7F ? 1 : -1;
    for (size_t i = 0; i < COUNT_OF(deceptive); i++) {
        if (code >= deceptive[i].first && code <= deceptive[i].last)
            return -1;
    }
    return wcwidth((wchar_t)code);
}

static int write_escape(char *text, size_t size, uint32_t code, bool is_byte)
{
    switch (code) {
    case '\n':
        return snprintf(text, size, "\\n");
    case '\r':
        return snprintf(text, size, "\\r");
    case '\t':
        return snprintf(text, size, "\\t");
    default:
        if (is_byte)
            return snprintf(text, size, "\\x%02x", code);
        return snprintf(text, size, code > 0xFFFF ? "\\U%08x" : "\\u%04x", code);
    }
}

size_t glyph_read(const char *text, size_t size, struct glyph *glyph)
{
    uint32_t code = (unsigned char)text[0];
    size_t length = utf8_decode(text, size, &code);

    glyph->width = length == 0 ? -1 : code_width(code);
    glyph->escaped = glyph->width < 0;
    if (glyph->escaped) {
        glyph->width = write_escape(glyph->text, sizeof glyph->text, code, length <= 1);
    } else {
        memcpy(glyph->text, text, length);
        glyph->text[length] = '\0';
    }
    return MAX(length, 1);
}

/* Appends the text's glyphs to `out`, if not NULL. Returns their width. */
static size_t take_glyphs(struct buf *out, struct bytes text)
{
    size_t width = 0;

    for (size_t at = 0; at < text.size;) {
        struct glyph glyph;

        at += glyph_read(text.data + at, text.size - at, &glyph);
        if (out)
            buf_add_text(out, glyph.text);
        width += (size_t)glyph.width;
    }
    return width;
}

void escape_line(struct buf *out, struct bytes text)
{
    take_glyphs(out, text);
}

size_t escaped_width(struct bytes text)
{
    return take_glyphs(NULL, text);
}

void escape_block(struct buf *out, struct bytes text, const char *indent)
{
    for (size_t at = 0; at < text.size;) {
        struct glyph glyph;

        if (at == 0 || text.data[at - 1] == '\n')
            buf_add_text(out, indent);
        if (text.data[at] == '\n' || text.data[at] == '\t') {
            buf_add_char(out, text.data[at++]);
            continue;
        }
        at += glyph_read(text.data + at, text.size - at, &glyph);
        buf_add_text(out, glyph.text);
    }
}
