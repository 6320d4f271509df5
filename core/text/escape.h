/*
 * The one place where hostile text is made safe to show. Control bytes, invalid UTF-8, direction
 * overrides and invisible characters become visible escapes (\x1b, \u202e); nothing is dropped.
 */
#pragma once

#include "core/base/buf.h"

/* How one character, or one invalid byte, is shown. */
struct glyph {
    char text[12]; /* NUL-terminated */
    int width;     /* terminal cells */
    bool escaped;
};

/* Reads the glyph that starts `text` (size > 0) and returns the bytes it stands for. */
size_t glyph_read(const char *text, size_t size, struct glyph *glyph);

/* Appends `text` as one line: line feeds and tabs are escaped too. */
void escape_line(struct buf *out, struct bytes text);

/* Appends `text` with its line feeds and tabs kept, and `indent` before each line. */
void escape_block(struct buf *out, struct bytes text, const char *indent);

/* The cells that escape_line's output would take. */
size_t escaped_width(struct bytes text);
