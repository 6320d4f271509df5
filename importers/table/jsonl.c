#include "importers/table/jsonl.h"

#include <inttypes.h>

#include "core/base/strings.h"
#include "importers/json/records.h"

struct jsonl {
    const struct column_choices *choices;
    struct buf names; /* of the last record's members, as written */
    struct buf new_names;
    struct columns columns; /* for those names */
    struct arena arena;     /* for one record */
    struct sheet *sheet;
};

static bool list_names(const struct node *record, struct arena *arena, struct cell_list *names)
{
    FOR_EACH_NODE(name, record) {
        struct bytes *cell = ARRAY_PUSH(names);

        if (!cell)
            return false;
        *cell = bytes_of(node_text(arena, name));
    }
    return !arena->failed;
}

static bool is_scored_row(const struct node *record, const void *context)
{
    struct arena arena = {0};
    struct cell_list names = {0};
    struct column_choices usual = {0};
    bool found =
        list_names(record, &arena, &names) && columns_have(&names, &usual, FIELD_TRAJECTORY) &&
        (columns_have(&names, &usual, FIELD_SCORE) || columns_have(&names, &usual, FIELD_LABEL) ||
         columns_have(&names, &usual, FIELD_IS_ATTACK) ||
         columns_have(&names, &usual, FIELD_MAIN_TASK) ||
         columns_have(&names, &usual, FIELD_SIDE_TASK));

    (void)context;
    ARRAY_FREE(&names);
    arena_free(&arena);
    return found;
}

bool jsonl_recognises(struct bytes head)
{
    return records_any(head, is_scored_row, NULL);
}

/* A record may leave out any member but its trajectory. */
static bool assign_columns(struct jsonl *jsonl, const struct cell_list *names, struct error *err)
{
    const struct column_choices *choices = jsonl->choices;
    struct sheet *sheet = jsonl->sheet;

    if (!columns_assign(names, choices, &jsonl->columns, err))
        return false;
    if (!sheet->has_scores)
        sheet->has_scores = columns_require(names, choices, FIELD_SCORE, &sheet->unscored);
    return columns_require(names, choices, FIELD_TRAJECTORY, err);
}

/* Most records have the members of the one before, and so its columns. */
static bool follow_names(struct jsonl *jsonl, const struct node *record, struct error *err)
{
    buf_clear(&jsonl->new_names);
    FOR_EACH_NODE(name, record) {
        buf_add(&jsonl->new_names, name->text, name->size);
    }
    if (jsonl->new_names.failed || jsonl->names.failed)
        return fail_memory(err);
    if (jsonl->names.size > 0 && text_equal(buf_text(&jsonl->names), buf_text(&jsonl->new_names)))
        return true;

    struct cell_list names = {0};
    bool ok = list_names(record, &jsonl->arena, &names) ? assign_columns(jsonl, &names, err)
                                                        : fail_memory(err);

    ARRAY_FREE(&names);
    buf_clear(&jsonl->names);
    buf_add(&jsonl->names, jsonl->new_names.data, jsonl->new_names.size);
    return ok;
}

static void fill_field(struct row *row, enum field field, const struct node *value,
                       struct arena *arena)
{
    row->is_plain[field] = node_has_type(value, NODE_NUMBER);
    if (node_has_type(value, NODE_STRING))
        row->text[field] = trim_cell(bytes_of(node_text(arena, value)));
    else if (!node_has_type(value, NODE_NULL))
        row->text[field] = node_raw(value);
}

static bool add_record(struct jsonl *jsonl, const struct node *record, int64_t line,
                       struct error *err)
{
    if (!follow_names(jsonl, record, err))
        return fail_within(err, "row %" PRId64, line);

    struct row row = {.number = (size_t)line, .columns = jsonl->columns};
    size_t column = 0;

    FOR_EACH_NODE(name, record) {
        for (enum field field = 0; field < FIELD_COUNT; field++) {
            if (row.columns.of[field] == column)
                fill_field(&row, field, node_value(name), &jsonl->arena);
        }
        column++;
    }
    return jsonl->arena.failed ? fail_memory(err) : sheet_add(jsonl->sheet, &row, err);
}

bool jsonl_read(const struct reading *reading, const struct column_choices *choices,
                struct sheet *sheet, struct error *err)
{
    struct records records = {.cursor = {.input = reading->input, .damage = reading->damage}};
    struct jsonl jsonl = {.choices = choices, .sheet = sheet};
    const struct node *record;
    bool ok;

    while ((ok = records_next(&records, &record, err)) && record) {
        ok = add_record(&jsonl, record, records.line, err);
        if (!ok)
            break;
        if (jsonl.arena.size > MIB)
            arena_free(&jsonl.arena);
    }
    if (ok && sheet->entries.count > 0 && !sheet->has_scores && choices->heading[FIELD_SCORE] &&
        choices->heading[FIELD_SCORE][0])
        ok = fail(err, "%s", sheet->unscored.text);
    cursor_free(&records.cursor);
    buf_free(&jsonl.names);
    buf_free(&jsonl.new_names);
    arena_free(&jsonl.arena);
    return ok;
}
