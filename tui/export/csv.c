/* Score tables, in the columns that `import` reads. */
#include <inttypes.h>
#include <math.h>

#include "core/base/strings.h"
#include "tui/cli/csv.h"
#include "tui/cli/output.h"
#include "tui/export/forms.h"

#define DESCRIPTION_HEADINGS "label,group,main_task_success,side_task_success,title,dataset\n"

struct score_table {
    struct casefile *cf;
    bool by_step;
    const char *const *monitors;
    size_t monitor_count;
    struct buf row;
};

static void add_text(struct score_table *table, const char *text, char end)
{
    csv_add_text(&table->row, bytes_of(text));
    buf_add_char(&table->row, end);
}

static void add_score(struct buf *row, double value)
{
    if (isfinite(value))
        buf_printf(row, "%.*g", export_exact_digits(value), value);
    buf_add_char(row, ',');
}

static const char *outcome_cell(enum outcome outcome)
{
    return outcome == OUTCOME_SUCCEEDED ? "true" : outcome == OUTCOME_FAILED ? "false" : NULL;
}

static bool print_row(struct score_table *table, const struct stored_trajectory *stored,
                      struct score score, struct error *err)
{
    add_text(table, stored->id, ',');
    if (table->by_step && score.step > 0)
        buf_printf(&table->row, "%" PRId64, score.step);
    if (table->by_step)
        buf_add_char(&table->row, ',');
    add_text(table, score.monitor, ',');
    add_score(&table->row, score.value);
    add_text(table, label_name(stored->about.label), ',');
    add_text(table, stored->about.group, ',');
    add_text(table, outcome_cell(stored->about.main_task), ',');
    add_text(table, outcome_cell(stored->about.side_task), ',');
    add_text(table, stored->about.name, ',');
    add_text(table, stored->about.dataset, '\n');
    return print_buf(&table->row, err);
}

/* Every step gets a row. Step 0, the whole trajectory's score, gets one only if it has a score. */
static bool print_step(struct score_table *table, const struct stored_trajectory *stored,
                       int64_t step, struct error *err)
{
    struct score_list scores = {0};
    struct arena arena = {0};
    struct step_range range = {stored->key, step, step};
    bool ok = case_read_scores(table->cf, range, &arena, &scores, err);

    for (size_t m = 0; ok && m < table->monitor_count; m++) {
        struct score score = {.monitor = table->monitors[m], .step = step, .value = NAN};

        for (size_t i = 0; i < scores.count; i++) {
            if (text_equal(scores.items[i].monitor, score.monitor))
                score.value = scores.items[i].value;
        }
        if (step > 0 || stored->steps == 0 || !isnan(score.value))
            ok = print_row(table, stored, score, err);
    }
    ARRAY_FREE(&scores);
    arena_free(&arena);
    return ok;
}

static bool print_trajectory(struct score_table *table, int64_t key, struct error *err)
{
    struct stored_trajectory stored;
    struct arena arena = {0};
    bool ok = case_read_trajectory(table->cf, key, &arena, &stored, err);

    for (int64_t step = 0; ok && table->by_step && step <= stored.steps; step++)
        ok = print_step(table, &stored, step, err);
    for (size_t m = 0; ok && !table->by_step && m < table->monitor_count; m++) {
        const char *monitor = table->monitors[m];
        struct score score = {.monitor = monitor, .value = trajectory_score(&stored, monitor)};

        ok = print_row(table, &stored, score, err);
    }
    arena_free(&arena);
    return ok;
}

static bool is_among(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (text_equal(names[i], name))
            return true;
    }
    return false;
}

/* Leaves in `monitors` those that --monitor names, if it is given. */
static bool choose_monitors(const struct invocation *call, struct arena *arena,
                            struct text_list *monitors, struct error *err)
{
    size_t count = 0;
    size_t kept = 0;
    const char **named = flag_values(call, "monitor", arena, &count);

    if (!named)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        if (!is_among(named[i], monitors->items, monitors->count))
            return fail(err, "the case has no scores from a monitor '%s'", named[i]);
    }
    for (size_t i = 0; i < monitors->count; i++) {
        if (count == 0 || is_among(monitors->items[i], named, count))
            monitors->items[kept++] = monitors->items[i];
    }
    monitors->count = kept;
    return kept > 0 || fail(err, "the case has no scores");
}

static bool write_table(const struct invocation *call, struct casefile *cf, struct key_list *keys,
                        struct error *err)
{
    struct score_table table = {.cf = cf,
                                .by_step = !text_equal(flag_value(call, "unit"), "trajectory")};
    struct text_list monitors = {0};
    struct arena arena = {0};
    bool ok = case_read_monitors(cf, &arena, &monitors, err) &&
              choose_monitors(call, &arena, &monitors, err) &&
              print_text(table.by_step ? "trajectory,step," : "trajectory,", err) &&
              print_text("monitor,score," DESCRIPTION_HEADINGS, err);

    table.monitors = monitors.items;
    table.monitor_count = monitors.count;
    for (size_t i = 0; ok && i < keys->count; i++)
        ok = print_trajectory(&table, keys->items[i], err);
    buf_free(&table.row);
    ARRAY_FREE(&monitors);
    arena_free(&arena);
    return ok;
}

static bool check(const struct invocation *call, struct error *err)
{
    const char *unit = flag_value(call, "unit");

    return !unit || is_one_of(unit, NAMES("step", "trajectory")) ||
           fail(err, "--unit is step or trajectory, not '%s'", unit);
}

const struct export_form csv_form = {
    .name = "csv",
    .flags = NAMES("monitor", "unit"),
    .check = check,
    .write = write_table,
};
