/*
 * Writing a page. Hostile text goes in only through these functions, and only as the text of an
 * element: no attribute ever holds any. A lack of memory sets the buffer's `failed`.
 */
#pragma once

#include "tui/cli/table.h"
#include "tui/widgets/document.h"

/* Starts the page, with its policy, its styles and its first heading. */
void html_open(struct buf *out, const char *kind, const char *title);
void html_close(struct buf *out);

/* Line feeds and tabs are kept. What the terminal would show as an escape is one here, too. */
void html_text(struct buf *out, struct bytes text);

/* `tag` is the program's own. */
void html_element(struct buf *out, const char *tag, enum style style, const char *text);

/* The name of a style's class. */
const char *html_class(enum style style);

/* Empties the line. */
void html_line(struct buf *out, struct line *line);

void html_document(struct buf *out, const struct document *document);
void html_table(struct buf *out, const struct table *table);
