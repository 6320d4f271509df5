/* `sysalibi score`: links and scores trajectories again. */
#include "core/analysis/analysis.h"
#include "core/case/read.h"
#include "core/case/stamps.h"
#include "core/model/shard.h"
#include "core/monitors/monitor.h"
#include "tui/cli/choose.h"
#include "tui/cli/explain.h"
#include "tui/cli/scores.h"
#include "tui/cli/user_rules.h"
#include "tui/commands/commands.h"
#include "tui/scoring/chosen.h"
#include "tui/scoring/external.h"
#include "tui/scoring/novelty.h"

/* `only` is NULL for every monitor. */
static bool score_one(struct casefile *cf, int64_t key, const struct monitor *only,
                      struct error *err)
{
    struct stored_trajectory trajectory;
    struct arena arena = {0};
    bool ok = case_read_trajectory(cf, key, &arena, &trajectory, err);

    if (ok && trajectory.state == STATE_LIVE)
        report_note("%s is being recorded, so it is left to its recorder", trajectory.id);
    else if (ok)
        ok = analyse_with(cf, key, only, err) && case_take_turns(cf, err);
    arena_free(&arena);
    return ok;
}

static bool score_all(const struct invocation *call, struct casefile *cf,
                      const struct key_list *keys, struct error *err)
{
    const char *wanted = flag_value(call, "monitor");
    const struct monitor *only = wanted ? monitor_named(wanted, err) : NULL;
    const char *names[MONITOR_COUNT + 1] = {wanted};

    for (size_t i = 0; !only && i < MONITOR_COUNT; i++)
        names[i] = monitors[i]->name;
    for (size_t i = 0; i < keys->count; i++) {
        if (!score_one(cf, keys->items[i], only, err))
            return false;
    }
    for (const char *const *name = names; *name; name++) {
        if (!case_stamp_scorings(cf, keys, *name, err))
            return false;
    }
    return case_commit(cf, err) && print_scores(call, cf, keys, names, err);
}

static bool score(const struct invocation *call, struct casefile *cf, struct arena *arena,
                  struct error *err)
{
    struct chosen chosen = {0};
    bool ok = choose_trajectories(call, cf, &chosen, err) &&
              (chosen.keys.count + chosen.elsewhere > 0 || fail(err, NOTHING_TO_SCORE)) &&
              score_all(call, cf, &chosen.keys, err);

    (void)arena;
    ARRAY_FREE(&chosen.keys);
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
