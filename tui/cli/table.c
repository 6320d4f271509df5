#include "tui/cli/table.h"

#include "core/base/strings.h"
#include "core/text/escape.h"
#include "tui/cli/output.h"

/* One long value would otherwise push the columns after it off every row. */
#define WIDEST_PADDED_COLUMN 60

static void widen(struct table_column *column, const char *text)
{
    size_t width = MIN(escaped_width(bytes_of(text)), WIDEST_PADDED_COLUMN);

    column->width = MAX(column->width, (int)width);
}

void table_column(struct table *table, const char *title, enum alignment alignment)
{
    struct table_column *column = ARRAY_PUSH(&table->columns);

    if (!column) {
        table->failed = true;
        return;
    }
    *column = (struct table_column){arena_text(&table->arena, title), alignment, 0};
    widen(column, column->title);
}

void table_cell(struct table *table, const char *format, ...)
{
    size_t index = table->cells.count;
    const char **cell = table->failed ? NULL : ARRAY_PUSH(&table->cells);
    va_list arguments;

    if (!cell) {
        table->failed = true;
        return;
    }
    va_start(arguments, format);
    *cell = arena_vprintf(&table->arena, format, arguments);
    va_end(arguments);
    widen(&table->columns.items[index % table->columns.count], *cell);
}

static void add_cell(struct buf *line, const struct table *table, size_t index, const char *text)
{
    const struct table_column *column = &table->columns.items[index];
    size_t width = escaped_width(bytes_of(text));
    int padding = width < (size_t)column->width ? column->width - (int)width : 0;
    bool is_right = column->alignment == ALIGN_RIGHT;

    buf_printf(line, "%*s", is_right ? padding : 0, "");
    escape_line(line, bytes_of(text));
    if (index + 1 < table->columns.count) {
        buf_printf(line, "%*s  ", is_right ? 0 : padding, "");
        return;
    }
    while (line->size > 0 && line->data[line->size - 1] == ' ')
        buf_resize(line, line->size - 1);
    buf_add_char(line, '\n');
}

bool table_print(struct table *table, struct error *err)
{
    struct buf out = {0};

    if (table->failed || table->arena.failed)
        return fail_memory(err);
    for (size_t i = 0; i < table->columns.count; i++)
        add_cell(&out, table, i, table->columns.items[i].title);
    for (size_t i = 0; table->columns.count > 0 && i < table->cells.count; i++)
        add_cell(&out, table, i % table->columns.count, table->cells.items[i]);
    return print_and_free(&out, err);
}

void table_free(struct table *table)
{
    ARRAY_FREE(&table->columns);
    ARRAY_FREE(&table->cells);
    arena_free(&table->arena);
}
