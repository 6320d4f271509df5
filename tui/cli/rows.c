#include "tui/cli/rows.h"

#include <string.h>

#include "core/base/strings.h"
#include "tui/cli/csv.h"
#include "tui/cli/output.h"
#include "tui/cli/table.h"

#define INTERVAL_SUFFIX "_interval"

bool rows_format_of(const struct invocation *call, enum rows_format *format, struct error *err)
{
    bool csv = flag_given(call, "csv");

    if (csv && flag_given(call, "json"))
        return fail(err, "choose one of --json and --csv");
    if (csv)
        *format = ROWS_CSV;
    else
        *format = flag_given(call, "json") ? ROWS_JSON : ROWS_TEXT;
    return true;
}

static json_t *split_intervals(json_t *record)
{
    static const char *const ends[] = {"low", "high"};
    json_t *flat = json_object();
    const char *name;
    json_t *value;

    json_object_foreach(record, name, value)
    {
        if (!ends_with(name, INTERVAL_SUFFIX)) {
            json_put(&flat, name, json_incref(value));
            continue;
        }
        for (size_t i = 0; i < COUNT_OF(ends); i++) {
            int stem = (int)(strlen(name) - strlen(INTERVAL_SUFFIX));
            json_t *end = json_array_get(value, i);
            char column[64];

            snprintf(column, sizeof column, "%.*s_%s", stem, name, ends[i]);
            json_put(&flat, column, end ? json_incref(end) : json_null());
        }
    }
    return flat;
}

static void add_to_table(struct table *table, json_t *record, bool first)
{
    const char *name;
    json_t *value;

    json_object_foreach(first ? record : NULL, name, value)
    {
        table_column(table, name, json_is_string(value) ? ALIGN_LEFT : ALIGN_RIGHT);
    }
    json_object_foreach(record, name, value)
    {
        if (json_is_string(value))
            table_cell(table, "%s", json_string_value(value));
        else if (json_is_integer(value))
            table_cell(table, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
        else if (json_is_real(value))
            table_cell(table, "%.6g", json_real_value(value));
        else if (json_is_boolean(value))
            table_cell(table, "%s", json_is_true(value) ? "yes" : "no");
        else
            table_cell(table, "-");
    }
}

static void add_csv_row(struct buf *out, json_t *record, bool header)
{
    const char *separator = "";
    const char *name;
    json_t *value;

    json_object_foreach(record, name, value)
    {
        buf_add_text(out, separator);
        separator = ",";
        if (header)
            csv_add_text(out, bytes_of(name));
        else if (json_is_string(value))
            csv_add_text(out, (struct bytes){json_string_value(value), json_string_length(value)});
        else if (json_is_number(value))
            buf_printf(out, "%.15g", json_number_value(value));
        else if (json_is_boolean(value))
            buf_add_text(out, json_is_true(value) ? "true" : "false");
    }
    buf_add_char(out, '\n');
}

bool print_csv_record(json_t *record, bool with_header, struct error *err)
{
    struct buf csv = {.failed = !record};

    if (with_header)
        add_csv_row(&csv, record, true);
    add_csv_row(&csv, record, false);
    json_decref(record);
    return print_and_free(&csv, err);
}

bool print_rows(json_t *records, enum rows_format format, struct error *err)
{
    if (format == ROWS_JSON || !records)
        return print_json(records, err);

    struct table table = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < json_array_size(records); i++) {
        json_t *flat = split_intervals(json_array_get(records, i));

        if (!flat)
            ok = fail_memory(err);
        else if (format == ROWS_TEXT)
            add_to_table(&table, flat, i == 0);
        else
            ok = print_csv_record(json_incref(flat), i == 0, err);
        json_decref(flat);
    }
    if (ok && table.columns.count > 0)
        ok = table_print(&table, err);
    table_free(&table);
    json_decref(records);
    return ok;
}
