/* `sysalibi [PATH...]` */
#include <inttypes.h>
#include <stdio.h>

#include "core/case/live.h"
#include "tui/cli/help.h"
#include "tui/cli/listing.h"
#include "tui/cli/version.h"
#include "tui/commands/commands.h"
#include "tui/import/import.h"
#include "tui/screen/screen.h"

/* A missing default case is created, so that the screen sees what is later put into it. */
static int browse_case(const struct invocation *call)
{
    struct error err;

    if (!screen_available())
        return help_print_command(call->command, &err) ? EXIT_DONE : report_failure(&err);

    struct casefile *cf =
        command_open_case(call, flag_given(call, "case") ? CASE_EXISTING : CASE_CREATE, &err);
    int64_t live;
    bool ok = cf && case_find_live(cf, &live, &err) &&
              screen_run(cf, (struct screen_opening){.trajectory = live}, &err);

    case_close(cf);
    return ok ? EXIT_DONE : report_failure(&err);
}

static bool show_imported(struct casefile *cf, const struct import_summary *summary,
                          struct error *err)
{
    bool troubled = summary->failed_files > 0 || summary->damaged_records > 0;
    char notice[128];

    if (summary->stored.trajectories == 0)
        return fail(err, "found no trajectories to show");
    if (!screen_available()) {
        struct key_list keys = {0};
        bool ok = case_select(cf, &(struct selection){0}, &keys, err) &&
                  print_trajectory_table(cf, &keys, err);

        ARRAY_FREE(&keys);
        return ok;
    }

    /* The screen is about to cover what was reported on stderr. */
    (void)snprintf(notice, sizeof notice,
                   "files failed: %" PRId64 ", damaged records: %" PRId64 "; quit to see which",
                   summary->failed_files, summary->damaged_records);
    return screen_run(cf, (struct screen_opening){.notice = troubled ? notice : NULL}, err);
}

static int browse_logs(const struct invocation *call)
{
    struct import_summary summary;
    struct error err;

    if (flag_given(call, "case"))
        return report_usage(call, "logs opened this way go into no case; `import` keeps them");

    struct casefile *cf = case_open_temporary(&err);

    if (!cf || !command_mask_secrets(call, cf, &err)) {
        case_close(cf);
        return report_failure(&err);
    }

    bool complete = import_paths(cf, call->operands, &(struct import_options){0}, &summary);
    bool ok = show_imported(cf, &summary, &err);

    case_close(cf);
    if (!ok)
        return report_failure(&err);
    return complete ? EXIT_DONE : EXIT_FAILED;
}

static int run(const struct invocation *call)
{
    struct error err;

    if (flag_given(call, "version"))
        return version_print(&err) ? EXIT_DONE : report_failure(&err);
    if (flag_given(call, "mouse"))
        screen_want_mouse();
    return call->operand_count > 0 ? browse_logs(call) : browse_case(call);
}

static const struct flag flags[] = {
    {"mouse", NULL, "scroll and select with the mouse; Ctrl-T switches it on the screen"},
    KEEP_SECRETS_FLAG,
    RULES_FLAG,
    {"version", NULL, "show the versions of the program, its case format and its libraries"},
    {0},
};

const struct command browse_command = {
    .name = "",
    .operands = "[PATH...]",
    .summary = "hold an AI agent's transcript, step by step, against what the kernel saw",
    .examples = "sysalibi demo                    # open the bundled samples\n"
                "sudo sysalibi record -- claude   # record an agent into the case\n"
                "sysalibi                         # open the screen on the case\n"
                "sysalibi ~/.claude/projects      # open these logs, without keeping them\n"
                "sysalibi budget --budget 1%      # see what auditing 1% of steps catches\n"
                "sysalibi record --help           # each command has flags and examples\n",
    .flags = flags,
    .most_operands = ANY_NUMBER,
    .run = run,
};
