#include "importers/table/csv.h"

#include <iconv.h>
#include <string.h>

#include "core/base/strings.h"
#include "core/text/formula.h"
#include "core/text/utf8.h"

#define TABLE_LIMIT (1024 * MIB)
#define SEPARATORS ",;\t|"

enum {
    MOST_TITLE_LINES = 50,
    MOST_GROWTH = 3, /* a byte of Windows-1252 takes up to three of UTF-8 */
};

struct csv {
    struct delimited reader;
    struct cell_list headings;
    struct cell_list cells;
    struct columns columns;
};

static const char *next_line(const char *text)
{
    text += strcspn(text, "\r\n");
    text += *text == '\r';
    return text + (*text == '\n');
}

/*
 * Tries each of the first lines with each separator, and leaves the reader before the one that
 * names the most fields; among equals, the first with the most cells. Returns how many it names.
 */
static size_t find_headings(const char *text, const struct column_choices *choices,
                            struct delimited *reader)
{
    struct arena arena = {0};
    struct cell_list cells = {0};
    struct error ignored;
    size_t most_fields = 0;
    size_t most_cells = 0;

    for (size_t line = 0; line <= MOST_TITLE_LINES && *text; line++, text = next_line(text)) {
        for (const char *separator = SEPARATORS; *separator; separator++) {
            struct delimited trial = {text, *separator, line, &arena};

            if (!delimited_read(&trial, &cells, &ignored) || cells.count < 2)
                continue;

            size_t fields = columns_recognised(&cells, choices);
            if (fields > most_fields || (most_fields == 0 && cells.count > most_cells)) {
                most_fields = fields;
                most_cells = cells.count;
                *reader = (struct delimited){text, *separator, line, reader->arena};
            }
        }
    }
    ARRAY_FREE(&cells);
    arena_free(&arena);
    return most_fields;
}

bool csv_recognises(struct bytes head)
{
    struct arena arena = {0};
    struct delimited reader = {.arena = &arena};
    const char *text = arena_copy(&arena, head.data, head.size);
    bool found = text && find_headings(text, &(struct column_choices){0}, &reader) > 0;

    arena_free(&arena);
    return found;
}

/* How many cells there are, up to the last that holds something. */
static size_t filled_width(const struct cell_list *cells)
{
    size_t width = cells->count;

    while (width > 0 && cells->items[width - 1].size == 0)
        width--;
    return width;
}

/* An apostrophe keeps a spreadsheet from running a cell, and is no part of its text. */
static struct bytes unguarded(struct bytes cell)
{
    if (cell.size == 0 || cell.data[0] != FORMULA_GUARD)
        return cell;

    struct bytes rest = {cell.data + 1, cell.size - 1};

    return is_formula(rest) ? rest : cell;
}

static struct row current_row(const struct csv *csv)
{
    struct row row = {.number = csv->reader.row, .columns = csv->columns};

    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (csv->columns.of[field] < csv->cells.count)
            row.text[field] = unguarded(csv->cells.items[csv->columns.of[field]]);
    }
    return row;
}

/* As where files were joined. */
static bool repeats_headings(const struct csv *csv)
{
    for (size_t i = 0; i < csv->headings.count; i++) {
        if (i == csv->cells.count || !bytes_equal(csv->cells.items[i], csv->headings.items[i]))
            return false;
    }
    return true;
}

/* Whether it ends the table, and is the only one of several rows to start as it does. */
static bool stands_last_and_alone(const struct csv *csv, const struct sheet *sheet)
{
    const char *rest = csv->reader.next;
    struct bytes first = csv->cells.items[0];

    return rest[strspn(rest, SEPARATORS " \r\n")] == '\0' && sheet->entries.count > 1 &&
           !map_find(&sheet->trajectory_numbers, first.data, first.size);
}

/* A comment, a footnote or a spreadsheet's line of totals, which may sum the steps too. */
static bool is_remark(const struct csv *csv, const struct row *row, const struct sheet *sheet)
{
    struct bytes first = csv->cells.items[0];
    bool has_steps = csv->columns.of[FIELD_STEP] != NO_COLUMN;

    if (csv->cells.count == 1 || (has_steps && filled_width(&csv->cells) == 1))
        return true;
    /* A monitor or a task may be called "mean" too. */
    bool names_trajectory =
        csv->columns.of[FIELD_TRAJECTORY] != 0 && row->text[FIELD_TRAJECTORY].size > 0;
    return !names_trajectory &&
           is_spelling_of(first, "total totals grand_total sum average mean") &&
           (row->text[FIELD_STEP].size == 0 || stands_last_and_alone(csv, sheet));
}

static bool add_row(const struct csv *csv, struct sheet *sheet, struct damage *damage,
                    struct error *err)
{
    size_t width = filled_width(&csv->cells);
    struct row row = current_row(csv);

    if (width == 0 || repeats_headings(csv))
        return true;
    if (is_remark(csv, &row, sheet)) {
        struct error detail;

        error_set(&detail, "row %zu: %.*s", row.number, (int)csv->cells.items[0].size,
                  csv->cells.items[0].data);
        damage_note(damage, DAMAGE_REMARK, 0, detail.text);
        return true;
    }
    if (width > filled_width(&csv->headings))
        return fail(err,
                    "row %zu, column %zu: this cell has no heading; a cell that holds the "
                    "separator, such as a number with a decimal comma, needs quotes",
                    row.number, width);
    return sheet_add(sheet, &row, err);
}

static bool read_headings(struct csv *csv, const struct column_choices *choices, struct error *err)
{
    if (!delimited_read(&csv->reader, &csv->headings, err))
        return false;
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const char *choice = choices->heading[field];
        bool needed = field == FIELD_TRAJECTORY || (choice && *choice);

        if (needed && !columns_require(&csv->headings, choices, field, err))
            return false;
    }
    return columns_assign(&csv->headings, choices, &csv->columns, err);
}

static bool read_rows(const char *text, const struct column_choices *choices, struct sheet *sheet,
                      struct damage *damage, struct error *err)
{
    struct csv csv = {.reader = {text, SEPARATORS[0], 0, &sheet->arena}};

    find_headings(text, choices, &csv.reader);
    bool ok = read_headings(&csv, choices, err);

    sheet->has_scores = columns_require(&csv.headings, choices, FIELD_SCORE, &sheet->unscored);
    /* Where commas part the cells, a bare point is a decimal point. */
    sheet->point_is_decimal = csv.reader.separator == ',';
    while (ok && *csv.reader.next)
        ok = delimited_read(&csv.reader, &csv.cells, err) && add_row(&csv, sheet, damage, err);
    ARRAY_FREE(&csv.headings);
    ARRAY_FREE(&csv.cells);
    return ok;
}

static bool convert_windows_1252(struct bytes text, struct buf *out, struct error *err)
{
    size_t room = text.size * MOST_GROWTH;
    char *to = buf_reserve(out, room);
    char *from = (char *)text.data;

    if (!to)
        return fail_memory(err);

    iconv_t converter = iconv_open("UTF-8", "WINDOWS-1252");
    if (converter == (iconv_t)-1)
        return fail_errno(err, "cannot convert from Windows-1252");
    size_t result = iconv(converter, &from, &text.size, &to, &room);
    iconv_close(converter);
    buf_resize(out, (size_t)(to - out->data));
    return result != (size_t)-1 || fail(err, "it is neither UTF-8 nor Windows-1252 text");
}

bool csv_read(const struct reading *reading, const struct column_choices *choices,
              struct sheet *sheet, struct error *err)
{
    if (!input_fill(reading->input, TABLE_LIMIT + 1, err))
        return false;

    struct bytes saved = input_window(reading->input);
    if (saved.size > TABLE_LIMIT)
        return fail(err, "a table may hold up to %zu MiB; split it", TABLE_LIMIT / MIB);
    if (strlen(saved.data) != saved.size)
        return fail(err, "it holds a zero byte, so it is damaged or is not text");
    if (utf8_valid_length(saved.data, saved.size) == saved.size)
        return read_rows(saved.data, choices, sheet, reading->damage, err);

    struct buf text = {0};
    bool ok = convert_windows_1252(saved, &text, err) &&
              read_rows(buf_text(&text), choices, sheet, reading->damage, err);
    buf_free(&text);
    return ok;
}
