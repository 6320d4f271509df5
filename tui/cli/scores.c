#include "tui/cli/scores.h"

#include <math.h>

#include "core/monitors/monitor.h"
#include "tui/cli/output.h"
#include "tui/cli/table.h"

static json_t *json_of_row(const struct stored_trajectory *trajectory, const char *const *names)
{
    json_t *scores = json_object();
    json_t *row = json_object();

    for (; *names; names++) {
        double value = trajectory_score(trajectory, *names);

        if (!isnan(value))
            json_put(&scores, *names, json_of_number(value));
    }
    json_put(&row, "id", json_of_text(trajectory->id));
    json_put(&row, "name", json_of_text(trajectory->about.name));
    json_put(&row, "scores", scores);
    return row;
}

/* The built-in monitors score from 0 to 100. Another may have any scale. */
static void add_score(struct table *table, const char *name, double value)
{
    struct error ignored;

    if (isnan(value))
        table_cell(table, "-");
    else if (monitor_named(name, &ignored))
        table_cell(table, "%.1f", value);
    else
        table_cell(table, "%.4g", value);
}

static void add_row(struct table *table, const struct stored_trajectory *trajectory,
                    const char *const *names)
{
    table_cell(table, "%s", trajectory->id);
    for (; *names; names++)
        add_score(table, *names, trajectory_score(trajectory, *names));
    table_cell(table, "%s", trajectory->about.name);
}

static void add_columns(struct table *table, const char *const *names)
{
    table_column(table, "ID", ALIGN_LEFT);
    for (; *names; names++)
        table_column(table, *names, ALIGN_RIGHT);
    table_column(table, "NAME", ALIGN_LEFT);
}

bool print_scores(const struct invocation *call, struct casefile *cf, const struct key_list *keys,
                  const char *const *names, struct error *err)
{
    bool as_json = flag_given(call, "json");
    json_t *rows = json_array();
    struct table table = {0};
    bool ok = true;

    add_columns(&table, names);
    for (size_t i = 0; ok && i < keys->count; i++) {
        struct stored_trajectory trajectory;
        struct arena arena = {0};

        ok = case_read_trajectory(cf, keys->items[i], &arena, &trajectory, err);
        if (ok && as_json)
            json_push(&rows, json_of_row(&trajectory, names));
        else if (ok)
            add_row(&table, &trajectory, names);
        arena_free(&arena);
    }
    ok = ok && (as_json ? print_json(json_incref(rows), err) : table_print(&table, err));
    json_decref(rows);
    table_free(&table);
    return ok;
}
