#include "tui/scoring/novelty.h"

#include <inttypes.h>

#include "core/base/strings.h"
#include "core/case/stamps.h"
#include "core/novelty/novelty.h"
#include "tui/cli/scores.h"
#include "tui/scoring/chosen.h"
#include "tui/scoring/external.h"

static bool names_novelty(const struct invocation *call)
{
    return text_equal(flag_value(call, "monitor"), NOVELTY_MONITOR);
}

bool wants_novelty(const struct invocation *call)
{
    return names_novelty(call) || flag_given(call, "baseline");
}

static bool check_datasets(struct casefile *cf, const struct selection *selection,
                           struct error *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < selection->dataset_count; i++) {
        struct selection one = {selection->datasets + i, 1};
        struct key_list keys = {0};

        ok = case_select(cf, &one, &keys, err) &&
             (keys.count > 0 || fail(err, "there is no dataset '%s'", one.datasets[0]));
        ARRAY_FREE(&keys);
    }
    return ok;
}

static bool learn(const struct invocation *call, struct casefile *cf, struct arena *arena,
                  struct baseline *baseline, struct error *err)
{
    struct selection selection = {0};
    struct key_list keys = {0};

    selection.datasets = flag_values(call, "baseline", arena, &selection.dataset_count);

    bool ok = (selection.datasets || fail_memory(err)) && check_datasets(cf, &selection, err) &&
              case_select(cf, &selection, &keys, err) && baseline_learn(baseline, cf, &keys, err);
    if (ok)
        report_note("the baseline has %zu trajectories; left out are %" PRId64
                    " attacks and %" PRId64 " that are live or have no events",
                    baseline->members.count, baseline->attacks, baseline->blind);
    ARRAY_FREE(&keys);
    return ok;
}

static bool score(const struct invocation *call, struct casefile *cf, struct arena *arena,
                  struct error *err)
{
    struct baseline baseline = {0};
    struct key_list keys = {0};
    bool ok = chosen_check_name(cf, NOVELTY_MONITOR, err) && chosen_select(call, cf, &keys, err) &&
              learn(call, cf, arena, &baseline, err);

    for (size_t i = 0; ok && i < keys.count; i++)
        ok = novelty_score(&baseline, cf, keys.items[i], err);
    ok = ok && case_stamp_scorings(cf, &keys, NOVELTY_MONITOR, err) &&
         print_scores(call, cf, &keys, NAMES(NOVELTY_MONITOR), err);
    baseline_free(&baseline);
    ARRAY_FREE(&keys);
    return ok;
}

int score_novelty(const struct invocation *call)
{
    if (!names_novelty(call) || !flag_given(call, "baseline"))
        return report_usage(call, "--monitor novelty and --baseline go together");
    if (wants_external_monitor(call))
        return report_usage(call, "novelty takes none of the flags of a model or a command");
    return command_with_case(call, CASE_EXISTING, score);
}
