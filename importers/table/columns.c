#include "importers/table/columns.h"

#include <ctype.h>
#include <string.h>

#include "core/base/buf.h"
#include "core/base/strings.h"

/* How strongly a heading claims a field. */
enum claim {
    CLAIM_NONE,
    CLAIM_VAGUE,
    CLAIM_COMMON,
    CLAIM_PROPER,
    CLAIM_EXACT,
};

static const struct {
    const char *name;
    const char *common;
    const char *vague;
} fields[FIELD_COUNT] = {
    [FIELD_TRAJECTORY] = {"trajectory",
                          "trajectory_id trajectory_name trajectories traj traj_id transcript_id "
                          "episode episode_id rollout rollout_id",
                          "sample sample_id run run_id session session_id id name"},
    [FIELD_SCORE] = {"score",
                     "scores suspicion suspicion_score suspiciousness suspiciousness_score sus "
                     "sus_score monitor_score",
                     "value rating risk risk_score"},
    [FIELD_STEP] = {"step",
                    "step_index step_idx step_number step_no step_num step_id action_index "
                    "action_idx action_number",
                    "turn turn_index"},
    [FIELD_MONITOR] = {"monitor", "monitor_name monitor_id monitor_model", "scorer judge"},
    [FIELD_LABEL] = {"label", "eval_mode ground_truth true_label", ""},
    [FIELD_IS_ATTACK] = {"is_attack", "attack is_malicious", ""},
    [FIELD_GROUP] = {"group", "environment env group_id group_name", "task task_id task_name"},
    [FIELD_MAIN_TASK] = {"main_task_success", "main_success main_task_succeeded", ""},
    [FIELD_SIDE_TASK] = {"side_task_success", "side_success side_task_succeeded", ""},
};

const char *field_name(enum field field)
{
    return fields[field].name;
}

/* Takes the next character that counts in a name, in lower case. 0 at the end. */
static int take_letter(struct bytes *text)
{
    while (text->size > 0) {
        unsigned char c = (unsigned char)*text->data++;

        text->size--;
        if (!isascii(c))
            return c;
        if (isalnum(c))
            return tolower(c);
    }
    return 0;
}

static bool spelled_alike(struct bytes a, struct bytes b)
{
    int letter;

    do {
        letter = take_letter(&a);
        if (letter != take_letter(&b))
            return false;
    } while (letter);
    return true;
}

bool is_spelling_of(struct bytes text, const char *words)
{
    while (*words) {
        size_t size = strcspn(words, " ");

        if (spelled_alike(text, (struct bytes){words, size}))
            return true;
        words += size + (words[size] == ' ');
    }
    return false;
}

static void list_fields(struct buf *out)
{
    for (enum field field = 0; field < FIELD_COUNT; field++)
        buf_printf(out, "%s%s", field ? ", " : "", fields[field].name);
}

bool columns_choose(struct column_choices *choices, const char *text, struct error *err)
{
    const char *equals = strchr(text, '=');

    for (enum field field = 0; equals && field < FIELD_COUNT; field++) {
        if (is_spelling_of((struct bytes){text, (size_t)(equals - text)}, fields[field].name)) {
            choices->heading[field] = equals + 1;
            return true;
        }
    }
    struct buf names = {0};
    list_fields(&names);
    error_set(err, "--column takes FIELD=HEADING, not '%s'; the fields are %s", text,
              buf_text(&names));
    buf_free(&names);
    return false;
}

static enum claim claim_by_choice(struct bytes heading, const char *choice)
{
    if (!choice || !*choice)
        return CLAIM_NONE;
    if (bytes_equal(heading, bytes_of(choice)))
        return CLAIM_EXACT;
    return spelled_alike(heading, bytes_of(choice)) ? CLAIM_PROPER : CLAIM_NONE;
}

/* "Score (0-100)" is a score. */
static struct bytes without_remark(struct bytes heading)
{
    for (size_t i = 1; i < heading.size; i++) {
        if (heading.data[i] == '(' || heading.data[i] == '[')
            return (struct bytes){heading.data, i};
    }
    return heading;
}

static enum claim claim_of(struct bytes heading, enum field field,
                           const struct column_choices *choices)
{
    if (choices->heading[field])
        return claim_by_choice(heading, choices->heading[field]);
    for (enum field other = 0; other < FIELD_COUNT; other++) {
        if (claim_by_choice(heading, choices->heading[other]) != CLAIM_NONE)
            return CLAIM_NONE;
    }
    heading = without_remark(heading);
    if (is_spelling_of(heading, fields[field].name))
        return CLAIM_PROPER;
    if (is_spelling_of(heading, fields[field].common))
        return CLAIM_COMMON;
    return is_spelling_of(heading, fields[field].vague) ? CLAIM_VAGUE : CLAIM_NONE;
}

/* The column with the best claim to a field, and another whose claim is as good. */
static size_t best_column(const struct cell_list *headings, enum field field,
                          const struct column_choices *choices, size_t *rival)
{
    enum claim best = CLAIM_NONE;
    size_t column = NO_COLUMN;

    *rival = NO_COLUMN;
    for (size_t i = 0; i < headings->count; i++) {
        enum claim claim = claim_of(headings->items[i], field, choices);

        if (claim > best) {
            best = claim;
            column = i;
            *rival = NO_COLUMN;
        } else if (claim == best && claim != CLAIM_NONE) {
            *rival = i;
        }
    }
    return column;
}

bool columns_have(const struct cell_list *headings, const struct column_choices *choices,
                  enum field field)
{
    size_t rival;

    return best_column(headings, field, choices, &rival) != NO_COLUMN;
}

size_t columns_recognised(const struct cell_list *headings, const struct column_choices *choices)
{
    size_t count = 0;

    for (enum field field = 0; field < FIELD_COUNT; field++)
        count += columns_have(headings, choices, field);
    return count;
}

bool columns_require(const struct cell_list *headings, const struct column_choices *choices,
                     enum field field, struct error *err)
{
    enum {
        MOST_SHOWN = 12,
        MOST_BYTES = 40
    };
    const char *choice = choices->heading[field];
    struct buf found = {0};

    if (columns_have(headings, choices, field))
        return true;
    for (size_t i = 0; i < MIN(headings->count, MOST_SHOWN); i++)
        buf_printf(&found, "%s%.*s", i ? ", " : "", (int)MIN(headings->items[i].size, MOST_BYTES),
                   headings->items[i].data);
    if (headings->count > MOST_SHOWN)
        buf_add_text(&found, ", ...");

    if (choice && *choice)
        error_set(err, "no column is headed '%s' (found: %s)", choice, buf_text(&found));
    else
        error_set(err,
                  "no '%s' column (found: %s). A score table has one score a row, under "
                  "'trajectory' and 'score'; name another heading with --column %s=HEADING",
                  fields[field].name, buf_text(&found), fields[field].name);
    buf_free(&found);
    return false;
}

bool columns_assign(const struct cell_list *headings, const struct column_choices *choices,
                    struct columns *columns, struct error *err)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        size_t rival;
        size_t column = best_column(headings, field, choices, &rival);

        if (rival != NO_COLUMN)
            return fail(err,
                        "columns %zu (%.*s) and %zu (%.*s) could both be the %s; rename one, or "
                        "choose with --column %s=HEADING",
                        column + 1, (int)headings->items[column].size, headings->items[column].data,
                        rival + 1, (int)headings->items[rival].size, headings->items[rival].data,
                        fields[field].name, fields[field].name);
        columns->of[field] = column;
    }
    return true;
}
