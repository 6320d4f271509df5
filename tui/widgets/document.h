/*
 * Paragraphs of hostile text, wrapped to whatever width they are drawn at. A document must not
 * move once it is initialised. A lack of memory is reported by document_wrap.
 */
#pragma once

#include "core/base/arena.h"
#include "core/base/array.h"
#include "tui/widgets/pane.h"

struct paragraph {
    const char *lead; /* stands before the first row, and indents the others */
    enum style lead_style;
    enum style style;
    struct bytes text;
};

struct document_row {
    size_t paragraph;
    size_t start;
    size_t size;
};

struct document {
    struct pane pane;
    struct arena arena;
    struct {
        ARRAY_OF(struct paragraph);
    } paragraphs;
    struct {
        ARRAY_OF(struct document_row);
    } rows;
    int width; /* that the rows were wrapped to; 0 if they are out of date */
    bool failed;
};

void document_init(struct document *document);

/* Copies the paragraph, which may hold line feeds and tabs. Its lead may be NULL. */
void document_add(struct document *document, struct paragraph paragraph);
void document_printf(struct document *document, enum style style, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Adds an empty row, unless the document is empty. */
void document_gap(struct document *document);

/* Brings the pane's rows up to date. */
MUST_USE bool document_wrap(struct document *document, int width, struct error *err);

/* Draws a heading with the position, and the text under it. `note` may be NULL. */
MUST_USE bool document_draw(struct document *document, struct rect area, const char *title,
                            struct line *note, bool focused, const char *needle, struct error *err);

/* Draws one text, wrapped, in up to `most_rows` that it takes off the top of `area`. */
MUST_USE bool draw_wrapped(struct rect *area, enum style style, const char *text, int most_rows,
                           struct error *err);

/* Frees the text. The document can be filled again, and keeps its scroll position. */
void document_clear(struct document *document);
