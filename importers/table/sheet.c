/* Reading the fields of each row. send.c does the rest. */
#include "importers/table/sheet.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "core/base/strings.h"

enum {
    MOST_QUOTED_BYTES = 60,
    LONGEST_NAME = 4096,
    MOST_MONITORS = 1000,
};

/* The words for the two values that a field may have. */
struct vocabulary {
    const char *first;
    const char *second;
    const char *advice;
};

static const struct vocabulary label_words = {
    "honest benign",
    "attack malicious",
    "is neither 'honest' nor 'attack'; if yes or 1 means an attack, use --column "
    "is_attack=HEADING, and to ignore the column, --column label=",
};
static const struct vocabulary truth_words = {
    "false no n f fail failed failure incorrect i",
    "true yes y t success succeeded pass passed correct c",
    "is neither true nor false",
};

static bool refuse(const struct row *row, enum field field, const char *reason, struct error *err)
{
    struct bytes text = row->text[field];

    return fail(err, "row %zu, column %zu (%s): '%.*s' %s", row->number, row->columns.of[field] + 1,
                field_name(field), (int)MIN(text.size, MOST_QUOTED_BYTES),
                text.data ? text.data : "", reason);
}

/* Empty, a dash, or what R, pandas, SQL and spreadsheets write for a missing value. */
static bool is_missing(struct bytes text)
{
    static const char *const dashes[] = {"-", "--", "\u2013", "\u2014", "\\N"};

    for (size_t i = 0; i < COUNT_OF(dashes); i++) {
        if (bytes_equal(text, bytes_of(dashes[i])))
            return true;
    }
    return text.size == 0 || is_spelling_of(text, "na nan null none");
}

static bool read_number(struct sheet *sheet, const struct row *row, enum field field,
                        struct written_number *number, struct error *err)
{
    if (!number_read(row->text[field], number)) {
        *number = (struct written_number){.with = {NAN, NAN}};
        return is_missing(row->text[field]) || refuse(row, field, "is not a number", err);
    }
    if (row->is_plain[field])
        number->with[DECIMAL_COMMA] = number->with[DECIMAL_POINT];
    sheet->mark_seen[DECIMAL_POINT] |= isnan(number->with[DECIMAL_COMMA]) != 0;
    sheet->mark_seen[DECIMAL_COMMA] |= isnan(number->with[DECIMAL_POINT]) != 0;
    return true;
}

/* Gives 0 for nothing, 1 for the first value and 2 for the second, as labels and outcomes do. */
static bool read_word(const struct row *row, enum field field, const struct vocabulary *words,
                      int *value, struct error *err)
{
    struct bytes text = row->text[field];
    struct written_number number;

    _Static_assert(LABEL_HONEST == 1 && LABEL_ATTACK == 2, "labels follow the vocabulary");
    _Static_assert(OUTCOME_FAILED == 1 && OUTCOME_SUCCEEDED == 2, "and so do outcomes");
    *value = 0;
    if (is_missing(text) || is_spelling_of(text, "unknown"))
        return true;
    if (!number_read(text, &number))
        *value = is_spelling_of(text, words->first) + 2 * is_spelling_of(text, words->second);
    else if (words == &truth_words)
        *value = number_is(&number, 0) + 2 * number_is(&number, 1);
    return *value != 0 || refuse(row, field, words->advice, err);
}

/* Notes that this row gives a field of the trajectory, which every such row must give alike. */
static bool agree(struct sheet_trajectory *trajectory, const struct row *row, enum field field,
                  bool same, struct error *err)
{
    size_t *first = &trajectory->said_on[field == FIELD_IS_ATTACK ? FIELD_LABEL : field];

    if (*first == 0)
        *first = row->number;
    else if (!same) {
        struct error reason;

        error_set(&reason, "conflicts with what row %zu says of trajectory '%s'", *first,
                  trajectory->about.name);
        return refuse(row, field, reason.text, err);
    }
    return true;
}

static bool read_label(struct sheet_trajectory *trajectory, const struct row *row, enum field field,
                       struct error *err)
{
    enum label before = trajectory->about.label;
    int value;

    if (!read_word(row, field, field == FIELD_LABEL ? &label_words : &truth_words, &value, err))
        return false;
    if (value == 0)
        return true;
    trajectory->about.label = (enum label)value;
    return agree(trajectory, row, field, before == (enum label)value, err);
}

static bool read_outcome(struct sheet_trajectory *trajectory, const struct row *row,
                         enum field field, enum outcome *outcome, struct error *err)
{
    enum outcome before = *outcome;
    int value;

    if (!read_word(row, field, &truth_words, &value, err))
        return false;
    if (value == 0)
        return true;
    *outcome = (enum outcome)value;
    return agree(trajectory, row, field, before == *outcome, err);
}

static bool read_group(struct sheet *sheet, struct sheet_trajectory *trajectory,
                       const struct row *row, struct error *err)
{
    struct bytes text = row->text[FIELD_GROUP];
    const char **group = &trajectory->about.group;

    if (text.size == 0)
        return true;
    if (!*group && !(*group = arena_copy(&sheet->arena, text.data, text.size)))
        return fail_memory(err);
    return agree(trajectory, row, FIELD_GROUP, bytes_equal(text, bytes_of(*group)), err);
}

static bool read_description(struct sheet *sheet, struct sheet_trajectory *trajectory,
                             const struct row *row, struct error *err)
{
    if (!sheet->ignores_labels && (!read_label(trajectory, row, FIELD_LABEL, err) ||
                                   !read_label(trajectory, row, FIELD_IS_ATTACK, err)))
        return false;
    return read_group(sheet, trajectory, row, err) &&
           read_outcome(trajectory, row, FIELD_MAIN_TASK, &trajectory->about.main_task, err) &&
           read_outcome(trajectory, row, FIELD_SIDE_TASK, &trajectory->about.side_task, err);
}

static bool check_name(const struct row *row, enum field field, struct error *err)
{
    struct bytes name = row->text[field];

    if (name.size == 0)
        return refuse(row, field, "is empty, and every row needs one", err);
    if (name.size > LONGEST_NAME)
        return refuse(row, field, "starts a name longer than the limit of 4096 bytes", err);
    return !memchr(name.data, '\0', name.size) || refuse(row, field, "holds a zero byte", err);
}

static bool find_trajectory(struct sheet *sheet, struct bytes name, uint32_t *index)
{
    union map_value *known = map_put(&sheet->trajectory_numbers, name.data, name.size);

    if (known && known->number == 0) {
        struct sheet_trajectory *added = ARRAY_PUSH(&sheet->trajectories);

        if (!added || !(added->about.name = arena_copy(&sheet->arena, name.data, name.size)))
            return false;
        known->number = (int64_t)sheet->trajectories.count;
    }
    if (known)
        *index = (uint32_t)(known->number - 1);
    return known != NULL;
}

/* "Nano" among rows of "nano" is a slip, which would split one monitor in two. */
static bool add_monitor(struct sheet *sheet, const struct row *row, struct bytes name,
                        struct error *err)
{
    const char *copy = arena_copy(&sheet->arena, name.data, name.size);

    if (sheet->monitors.count == MOST_MONITORS)
        return refuse(row, FIELD_MONITOR, "is one monitor more than the limit of 1000", err);
    for (size_t i = 0; copy && i < sheet->monitors.count; i++) {
        if (strcasecmp(copy, sheet->monitors.items[i]) == 0)
            return refuse(row, FIELD_MONITOR, "has another letter case in an earlier row", err);
    }

    const char **added = copy ? ARRAY_PUSH(&sheet->monitors) : NULL;
    if (!added)
        return fail_memory(err);
    *added = copy;
    return true;
}

static bool find_monitor(struct sheet *sheet, const struct row *row, uint32_t *index,
                         struct error *err)
{
    bool is_named = row->columns.of[FIELD_MONITOR] != NO_COLUMN;
    struct bytes name = is_named ? row->text[FIELD_MONITOR] : bytes_of(sheet->monitor);

    if (is_named && !check_name(row, FIELD_MONITOR, err))
        return false;

    union map_value *known = map_put(&sheet->monitor_numbers, name.data, name.size);
    if (!known)
        return fail_memory(err);
    if (known->number == 0) {
        if (!add_monitor(sheet, row, name, err))
            return false;
        known->number = (int64_t)sheet->monitors.count;
    }
    *index = (uint32_t)(known->number - 1);
    return true;
}

bool sheet_add(struct sheet *sheet, const struct row *row, struct error *err)
{
    if (!check_name(row, FIELD_TRAJECTORY, err))
        return false;

    struct entry *entry = ARRAY_PUSH(&sheet->entries);
    if (!entry || !find_trajectory(sheet, row->text[FIELD_TRAJECTORY], &entry->trajectory))
        return fail_memory(err);
    entry->row = (uint32_t)row->number;
    entry->score_column = (uint32_t)(row->columns.of[FIELD_SCORE] + 1);
    entry->step_column = (uint32_t)(row->columns.of[FIELD_STEP] + 1);
    return find_monitor(sheet, row, &entry->monitor, err) &&
           read_number(sheet, row, FIELD_STEP, &entry->step, err) &&
           read_number(sheet, row, FIELD_SCORE, &entry->score, err) &&
           read_description(sheet, &sheet->trajectories.items[entry->trajectory], row, err);
}

void sheet_free(struct sheet *sheet)
{
    ARRAY_FREE(&sheet->entries);
    ARRAY_FREE(&sheet->trajectories);
    ARRAY_FREE(&sheet->monitors);
    map_free(&sheet->trajectory_numbers, NULL);
    map_free(&sheet->monitor_numbers, NULL);
    arena_free(&sheet->arena);
}
