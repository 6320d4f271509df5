#include "tui/cli/csv.h"

#include <string.h>

#include "core/text/escape.h"
#include "core/text/formula.h"

void csv_add_text(struct buf *out, struct bytes text)
{
    struct buf escaped = {0};

    escape_line(&escaped, text);

    const char *cell = buf_text(&escaped);
    bool needs_guard = is_formula(buf_bytes(&escaped));
    const char *quote = needs_guard || strpbrk(cell, "\",;| ") ? "\"" : "";

    buf_add_text(out, quote);
    if (needs_guard)
        buf_add_char(out, FORMULA_GUARD);
    for (; *cell; cell++) {
        if (*cell == '"')
            buf_add_char(out, '"');
        buf_add_char(out, *cell);
    }
    buf_add_text(out, quote);
    out->failed |= escaped.failed;
    buf_free(&escaped);
}
