#include "tui/cli/listing.h"
#include "tui/commands/commands.h"
#include "tui/demo/bundle.h"
#include "tui/demo/live.h"
#include "tui/demo/summary.h"
#include "tui/screen/screen.h"

static const char notice[] = "Recordings of a scripted agent. Enter opens one; ? lists the keys.";
static const char live_notice[] = "A scripted agent is being recorded. Press Enter to follow it.";

static bool print_dataset(const struct invocation *call, struct casefile *cf, const char *dataset,
                          struct error *err)
{
    struct selection selection = {.datasets = &dataset, .dataset_count = 1};
    struct key_list keys = {0};

    if (!flag_given(call, "json"))
        return demo_print_summary(cf, dataset, err);

    bool ok = case_select(cf, &selection, &keys, err) && print_trajectory_json(cf, &keys, err);
    ARRAY_FREE(&keys);
    return ok;
}

static bool wants_screen(const struct invocation *call)
{
    return !flag_given(call, "json") && screen_available();
}

static bool show_samples(const struct invocation *call, struct error *err)
{
    struct casefile *cf = bundle_open(flag_value(call, "case"), err);
    bool ok =
        cf && (wants_screen(call) ? screen_run(cf, (struct screen_opening){.notice = notice}, err)
                                  : print_dataset(call, cf, SAMPLES_DATASET, err));

    case_close(cf);
    return ok;
}

static bool show_live(const struct invocation *call, struct error *err)
{
    bool watched = wants_screen(call);
    struct live *live = live_start(flag_value(call, "case"), watched, err);

    if (!live)
        return false;

    struct casefile *cf = live_case(live);
    bool ok = watched ? screen_run(cf, (struct screen_opening){.notice = live_notice}, err)
                      : live_wait(live, err) && print_dataset(call, cf, LIVE_DATASET, err);

    live_end(live);
    return ok;
}

static int run(const struct invocation *call)
{
    struct error err;
    bool ok = flag_given(call, "live") ? show_live(call, &err) : show_samples(call, &err);

    return ok ? EXIT_DONE : report_failure(&err);
}

static const struct flag flags[] = {
    {"live", NULL, "record the scripted agent now, and watch; needs what `record` needs"},
    {0},
};

const struct command demo_command = {
    .name = "demo",
    .summary = "open bundled recordings of a scripted agent; only --case keeps them",
    .examples = "sysalibi demo\n"
                "sysalibi demo --case samples.case && sysalibi list --case samples.case\n"
                "sudo sysalibi demo --live\n",
    .flags = flags,
    .prints_data = true,
    .run = run,
};
