#include "tui/visibility/matrix.h"

#include <stdlib.h>

#include "core/base/arena.h"
#include "core/base/strings.h"
#include "tui/visibility/configurations.h"
#include "tui/visibility/operations.h"

/* Followed by a configuration's name. */
#define SETTING "visibility."

const struct result_words result_words[RESULT_COUNT] = {
    [RESULT_SEEN] = {"seen", "seen", "an event of the right kind has the marker"},
    [RESULT_NAME_ONLY] = {"name only", "name", "the marker shows only in some other event"},
    [RESULT_HIDDEN] = {"hidden", "hid",
                       "it was done, the probe worked, and no event has the marker"},
    [RESULT_UNAVAILABLE] = {"unavailable", "n/a", "it could not be tried here"},
    [RESULT_CONTROL_FAILED] = {"control failed", "ctl!", "the probe was not shown to be working"},
    [RESULT_NOT_DONE] = {"not done", "err!", "the operation was not shown to have succeeded"},
};

const char *const vantage_names[VANTAGE_COUNT] = {"host", "inside"};
const char *const vantage_titles[VANTAGE_COUNT] = {"from the host", "from inside"};

bool result_is_measured(enum result result)
{
    return result <= RESULT_HIDDEN;
}

static const char *text_of(const json_t *object, const char *member)
{
    return json_string_value(json_object_get(object, member));
}

struct cell row_cell(const json_t *row, enum vantage vantage, size_t operation)
{
    const json_t *cell =
        json_object_get(json_object_get(row, vantage_names[vantage]), operation_name(operation));

    for (enum result result = 0; result < RESULT_COUNT; result++) {
        if (text_equal(text_of(cell, "result"), result_words[result].name))
            return (struct cell){result, text_of(cell, "marker"), text_of(cell, "reason"),
                                 text_of(json_object_get(cell, "event"), "text"),
                                 text_of(json_object_get(cell, "control"), "text")};
    }
    return (struct cell){RESULT_UNAVAILABLE, .reason = "the case holds no result for it"};
}

bool row_is_void(const json_t *row, enum vantage vantage)
{
    struct cell first = row_cell(row, vantage, 0);

    for (size_t i = 1; i < OPERATION_COUNT; i++) {
        struct cell cell = row_cell(row, vantage, i);

        if (cell.result != first.result || !text_equal(cell.reason, first.reason))
            return false;
    }
    return !result_is_measured(first.result);
}

const char *row_text(const json_t *row, const char *member)
{
    const char *text = text_of(row, member);

    return text ? text : "";
}

void row_describe(struct buf *out, const json_t *row)
{
    buf_printf(out, "%s, kernel %s", row_text(row, "date"), row_text(row, "kernel"));
    if (text_of(row, "runtime"))
        buf_printf(out, ", %s", text_of(row, "runtime"));
    if (text_of(row, "guest_kernel"))
        buf_printf(out, ", guest kernel %s", text_of(row, "guest_kernel"));
}

static bool load_row(struct casefile *cf, const char *name, json_t *matrix, struct error *err)
{
    struct arena arena = {0};
    const char *setting = arena_printf(&arena, SETTING "%s", name);
    const char *text = NULL;
    bool ok = setting ? case_get_setting(cf, setting, &arena, &text, err) : fail_memory(err);

    if (ok && text && json_array_append_new(matrix, json_loads(text, 0, NULL)) != 0)
        ok = fail(err, "the case's measurement of %s is damaged: measure it again", name);
    arena_free(&arena);
    return ok;
}

json_t *matrix_load(struct casefile *cf, struct error *err)
{
    json_t *matrix = json_array();
    bool ok = matrix || fail_memory(err);

    for (const struct configuration *each = configurations; ok && each->name; each++)
        ok = load_row(cf, each->name, matrix, err);
    if (ok)
        return matrix;
    json_decref(matrix);
    return NULL;
}

static bool keep_row(struct casefile *cf, const json_t *row, struct error *err)
{
    struct buf setting = {0};
    char *text = json_dumps(row, JSON_COMPACT);

    buf_printf(&setting, SETTING "%s", row_text(row, "name"));

    bool ok = text && !setting.failed ? case_set_setting(cf, buf_text(&setting), text, err)
                                      : fail_memory(err);

    buf_free(&setting);
    free(text);
    return ok;
}

bool matrix_keep(struct casefile *cf, const json_t *matrix, struct error *err)
{
    bool ok = case_begin(cf, err);

    for (size_t i = 0; ok && i < json_array_size(matrix); i++)
        ok = keep_row(cf, json_array_get(matrix, i), err);
    if (ok && case_commit(cf, err))
        return true;
    case_rollback(cf);
    return false;
}

json_t *matrix_row(const json_t *matrix, const char *name)
{
    for (size_t i = 0; i < json_array_size(matrix); i++) {
        if (text_equal(row_text(json_array_get(matrix, i), "name"), name))
            return json_array_get(matrix, i);
    }
    return NULL;
}
