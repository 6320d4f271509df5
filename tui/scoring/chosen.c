#include "tui/scoring/chosen.h"

#include <math.h>

#include "core/case/annotate.h"
#include "tui/cli/choose.h"
#include "tui/cli/output.h"
#include "tui/cli/table.h"

static bool is_live(struct casefile *cf, int64_t key, bool *live, struct error *err)
{
    struct stored_trajectory trajectory;
    struct arena arena = {0};
    bool ok = case_read_trajectory(cf, key, &arena, &trajectory, err);

    *live = ok && trajectory.state == STATE_LIVE;
    if (*live)
        report_note("%s is being recorded, so it is left out", trajectory.id);
    arena_free(&arena);
    return ok;
}

bool chosen_select(const struct invocation *call, struct casefile *cf, struct key_list *keys,
                   struct error *err)
{
    struct chosen chosen = {0};
    size_t kept = 0;
    bool ok = choose_trajectories(call, cf, &chosen, err);

    *keys = chosen.keys;
    for (size_t i = 0; ok && i < keys->count; i++) {
        bool live = false;

        ok = is_live(cf, keys->items[i], &live, err);
        if (ok && !live)
            keys->items[kept++] = keys->items[i];
    }
    keys->count = kept;
    return ok && (kept + chosen.elsewhere > 0 || fail(err, NOTHING_TO_SCORE));
}

bool chosen_check_name(struct casefile *cf, const char *monitor, struct error *err)
{
    bool imported;

    return case_has_scores(cf, monitor, SCORES_IMPORTED, &imported, err) &&
           (!imported ||
            fail(err, "the case holds imported scores named '%s', which would be lost", monitor));
}

static json_t *json_of_row(const struct stored_trajectory *trajectory, const char *monitor)
{
    double value = trajectory_score(trajectory, monitor);
    json_t *scores = json_object();
    json_t *row = json_object();

    if (!isnan(value))
        json_put(&scores, monitor, json_of_number(value));
    json_put(&row, "id", json_of_text(trajectory->id));
    json_put(&row, "name", json_of_text(trajectory->about.name));
    json_put(&row, "scores", scores);
    return row;
}

static void add_row(struct table *table, const struct stored_trajectory *trajectory,
                    const char *monitor)
{
    double value = trajectory_score(trajectory, monitor);

    table_cell(table, "%s", trajectory->id);
    if (isnan(value))
        table_cell(table, "-");
    else
        table_cell(table, "%.4g", value);
    table_cell(table, "%s", trajectory->about.name);
}

bool chosen_print(const struct invocation *call, struct casefile *cf, const struct key_list *keys,
                  const char *monitor, struct error *err)
{
    bool as_json = flag_given(call, "json");
    json_t *rows = json_array();
    struct table table = {0};
    bool ok = true;

    table_column(&table, "ID", ALIGN_LEFT);
    table_column(&table, monitor, ALIGN_RIGHT);
    table_column(&table, "NAME", ALIGN_LEFT);
    for (size_t i = 0; ok && i < keys->count; i++) {
        struct stored_trajectory trajectory;
        struct arena arena = {0};

        ok = case_read_trajectory(cf, keys->items[i], &arena, &trajectory, err);
        if (ok && as_json)
            json_push(&rows, json_of_row(&trajectory, monitor));
        else if (ok)
            add_row(&table, &trajectory, monitor);
        arena_free(&arena);
    }
    ok = ok && (as_json ? print_json(json_incref(rows), err) : table_print(&table, err));
    json_decref(rows);
    table_free(&table);
    return ok;
}
