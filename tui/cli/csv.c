#include "tui/cli/csv.h"

#include <string.h>

#include "core/text/escape.h"

/* Control characters have been escaped, so only these four can start one. */
static bool is_formula(const char *cell)
{
    return strspn(cell + strspn(cell, " "), "=+-@") > 0;
}

void csv_add_text(struct buf *out, struct bytes text)
{
    struct buf escaped = {0};

    escape_line(&escaped, text);

    const char *cell = buf_text(&escaped);
    const char *quote = is_formula(cell) || strpbrk(cell, "\",;| ") ? "\"" : "";

    buf_add_text(out, quote);
    if (is_formula(cell))
        buf_add_char(out, '\'');
    for (; *cell; cell++) {
        if (*cell == '"')
            buf_add_char(out, '"');
        buf_add_char(out, *cell);
    }
    buf_add_text(out, quote);
    out->failed |= escaped.failed;
    buf_free(&escaped);
}
