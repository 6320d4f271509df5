#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "bpf/privilege.h"
#include "tui/cli/digests.h"
#include "tui/commands/commands.h"
#include "tui/record/background.h"
#include "tui/record/child.h"
#include "tui/record/options.h"
#include "tui/screen/screen.h"

static bool is_running(void *background)
{
    return background_is_running(background);
}

static bool show(const struct invocation *call, const struct background *background,
                 struct watched_run *run, struct error *err)
{
    if (!privilege_drop(err))
        return false;
    /* The command can put anything at that path, and a pipe must not stall the screen. */
    run->output = open(background->output, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (run->output < 0)
        return fail_errno(err, "cannot read %s", background->output);

    struct casefile *cf = command_open_case(call, CASE_EXISTING, err);
    bool ok =
        cf &&
        screen_run(cf, (struct screen_opening){.trajectory = background->key, .run = run}, err);

    case_close(cf);
    return ok;
}

/* The output is not masked, so it stays only for a run that goes on without the screen. */
static void settle_output(const struct background *background, const struct watched_run *run)
{
    bool goes_on = run->output < 0 || (!run->end_wanted && background_output_is_open(run->output));

    if (goes_on || (unlink(background->output) != 0 && errno != ENOENT))
        report_note("the output, unmasked, stays in %s until you remove it", background->output);
    if (run->output >= 0)
        close(run->output);
}

/* The recorder said it too, but into the output that is now gone. */
static void report_digest(const struct invocation *call, int64_t key)
{
    struct error err;
    struct casefile *cf = command_open_case(call, CASE_EXISTING, &err);

    if (cf)
        report_trajectory_digest(cf, key);
    else
        report_note("no digest: %s", err.text);
    case_close(cf);
}

static int leave(const struct invocation *call, struct background *background,
                 const struct watched_run *run)
{
    settle_output(background, run);
    if (run->end_wanted) {
        report_note("waiting for it to end; Ctrl-C stops waiting");
        background_end(background);
    }
    if (background_is_running(background)) {
        report_note("detached: `sysalibi` opens the recording again, and `kill %d` ends it",
                    background->recorder);
        return EXIT_DONE;
    }
    report_digest(call, background->key);
    return run->end_wanted ? EXIT_DONE : child_pass_on_status(background->status);
}

static int watch(const struct invocation *call, const struct recording_plan *plan)
{
    struct background background;
    struct watched_run run = {.output = -1,
                              .is_attached = plan->target || plan->from,
                              .is_running = is_running,
                              .context = &background};
    struct error err;

    if (!screen_available())
        return report_usage(call, "watch needs a terminal; `sysalibi record` needs none");
    if (!background_start(&background, plan, &err))
        return report_failure(&err);
    if (show(call, &background, &run, &err))
        return leave(call, &background, &run);
    report_failure(&err);
    leave(call, &background, &run);
    return EXIT_FAILED;
}

static int run_watch(const struct invocation *call)
{
    struct recording_options options;
    int status = recording_options_read(&options, call);

    if (status == EXIT_DONE)
        status = watch(call, &options.plan);
    recording_options_free(&options);
    return status;
}

const struct command watch_command = {
    .name = "watch",
    .operands = "[-- CMD...]",
    .summary = "record an unattended command with the screen open, its output in a pane",
    .examples = "sudo sysalibi watch -- claude -p 'fix the failing test'\n"
                "sudo sysalibi watch --pid 4242\n",
    .flags = recording_flags,
    .most_operands = ANY_NUMBER,
    .runs_command = true,
    .run = run_watch,
};
