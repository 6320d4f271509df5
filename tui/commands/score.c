/* `sysalibi score`: links and scores trajectories again. */
#include <math.h>

#include "core/analysis/analysis.h"
#include "core/case/read.h"
#include "core/case/stamps.h"
#include "core/model/shard.h"
#include "core/monitors/monitor.h"
#include "tui/cli/choose.h"
#include "tui/cli/explain.h"
#include "tui/cli/output.h"
#include "tui/cli/table.h"
#include "tui/cli/user_rules.h"
#include "tui/commands/commands.h"
#include "tui/scoring/chosen.h"
#include "tui/scoring/external.h"
#include "tui/scoring/novelty.h"

struct scoring {
    const struct invocation *call;
    struct casefile *cf;
    const struct monitor *only; /* or NULL */
    struct key_list keys;
    bool as_json;
    struct table table;
    json_t *rows;
};

static bool is_wanted(const struct scoring *scoring, const struct monitor *monitor)
{
    return !scoring->only || scoring->only == monitor;
}

static bool select_keys(struct scoring *scoring, struct error *err)
{
    struct chosen chosen = {0};
    bool ok = choose_trajectories(scoring->call, scoring->cf, &chosen, err);

    scoring->keys = chosen.keys;
    return ok && (chosen.keys.count + chosen.elsewhere > 0 || fail(err, NOTHING_TO_SCORE));
}

static void add_json_row(struct scoring *scoring, const struct stored_trajectory *trajectory)
{
    json_t *row = json_object();
    json_t *scores = json_object();

    for (size_t i = 0; i < MONITOR_COUNT; i++) {
        double value = trajectory_score(trajectory, monitors[i]->name);

        if (is_wanted(scoring, monitors[i]) && !isnan(value))
            json_put(&scores, monitors[i]->name, json_of_number(value));
    }
    json_put(&row, "id", json_of_text(trajectory->id));
    json_put(&row, "name", json_of_text(trajectory->about.name));
    json_put(&row, "scores", scores);
    json_push(&scoring->rows, row);
}

static void add_table_row(struct scoring *scoring, const struct stored_trajectory *trajectory)
{
    table_cell(&scoring->table, "%s", trajectory->id);
    for (size_t i = 0; i < MONITOR_COUNT; i++) {
        double value = trajectory_score(trajectory, monitors[i]->name);

        if (!is_wanted(scoring, monitors[i]))
            continue;
        if (isnan(value))
            table_cell(&scoring->table, "-");
        else
            table_cell(&scoring->table, "%.1f", value);
    }
    table_cell(&scoring->table, "%s", trajectory->about.name);
}

static bool score_one(struct scoring *scoring, int64_t key, struct error *err)
{
    struct stored_trajectory trajectory;
    struct arena arena = {0};
    bool ok = case_read_trajectory(scoring->cf, key, &arena, &trajectory, err);

    if (ok && trajectory.state == STATE_LIVE)
        report_note("%s is being recorded, so it is left to its recorder", trajectory.id);
    else if (ok)
        ok = analyse_with(scoring->cf, key, scoring->only, err) &&
             case_take_turns(scoring->cf, err) &&
             case_read_trajectory(scoring->cf, key, &arena, &trajectory, err);
    if (ok && scoring->as_json)
        add_json_row(scoring, &trajectory);
    else if (ok)
        add_table_row(scoring, &trajectory);
    arena_free(&arena);
    return ok;
}

static void add_columns(struct scoring *scoring)
{
    table_column(&scoring->table, "ID", ALIGN_LEFT);
    for (size_t i = 0; i < MONITOR_COUNT; i++) {
        if (is_wanted(scoring, monitors[i]))
            table_column(&scoring->table, monitors[i]->name, ALIGN_RIGHT);
    }
    table_column(&scoring->table, "NAME", ALIGN_LEFT);
}

static bool score_all(struct scoring *scoring, struct error *err)
{
    if (!select_keys(scoring, err))
        return false;
    if (scoring->as_json)
        scoring->rows = json_array();
    else
        add_columns(scoring);
    for (size_t i = 0; i < scoring->keys.count; i++) {
        if (!score_one(scoring, scoring->keys.items[i], err))
            return false;
    }
    for (size_t i = 0; i < MONITOR_COUNT; i++) {
        if (is_wanted(scoring, monitors[i]) &&
            !case_stamp_scorings(scoring->cf, &scoring->keys, monitors[i]->name, err))
            return false;
    }
    return case_commit(scoring->cf, err) &&
           (scoring->as_json ? print_json(json_incref(scoring->rows), err)
                             : table_print(&scoring->table, err));
}

static bool score(const struct invocation *call, struct casefile *cf, struct arena *arena,
                  struct error *err)
{
    const char *monitor = flag_value(call, "monitor");
    struct scoring scoring = {.call = call,
                              .cf = cf,
                              .only = monitor ? monitor_named(monitor, err) : NULL,
                              .as_json = flag_given(call, "json")};
    bool ok = score_all(&scoring, err);

    (void)arena;
    json_decref(scoring.rows);
    table_free(&scoring.table);
    ARRAY_FREE(&scoring.keys);
    return ok;
}

static int run(const struct invocation *call)
{
    const char *monitor = flag_value(call, "monitor");
    struct shard shard;
    struct error err;

    if (!shard_parse(flag_value(call, "shard"), &shard, &err))
        return report_usage(call, "%s", err.text);
    if (call->operand_count > 0 && flag_given(call, "dataset"))
        return report_usage(call, "give either IDs or --dataset");
    if (wants_novelty(call))
        return score_novelty(call);
    if (wants_external_monitor(call))
        return score_with_external_monitor(call);
    if (monitor && !monitor_named(monitor, &err))
        return report_usage(call, "%s", err.text);
    if (flag_given(call, "explain"))
        return explain_step(call);
    if (flag_given(call, "step") || flag_given(call, "rule"))
        return report_usage(call, "--step and --rule go with --explain; --rules takes a file");
    if (flag_given(call, "print-rules"))
        return print_default_rules(&err) ? EXIT_DONE : report_failure(&err);
    return command_with_case(call, CASE_EXISTING, score);
}

static const struct flag flags[] = {
    {"monitor", "M", "run only this monitor: transcript, kernel, combined, novelty or your own"},
    {"dataset", "D", "score only this dataset; may be repeated"},
    SHARD_FLAG,
    NOVELTY_FLAG,
    EXTERNAL_FLAGS,
    RULES_FLAG,
    {"explain", NULL, "show why rules did or did not fire in one step, and store nothing"},
    {"step", "N", "the step to explain; 0 for the events of no step"},
    {"rule", "NAME", "the rule to explain"},
    {"print-rules", NULL, "print the default rules, and score nothing"},
    {0},
};

const struct command score_command = {
    .name = "score",
    .operands = "[ID...]",
    .summary = "run monitors on these trajectories or on all",
    .examples = "sysalibi score\n"
                "sysalibi score 3fa2 --explain --step 4 --rule private-key\n"
                "sysalibi score --monitor combined --dataset nightly\n",
    .flags = flags,
    .most_operands = ANY_NUMBER,
    .prints_data = true,
    .run = run,
};
