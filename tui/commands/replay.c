#include <inttypes.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bpf/privilege.h"
#include "bpf/sandbox/sandbox.h"
#include "core/base/clock.h"
#include "core/base/strings.h"
#include "tui/cli/ask.h"
#include "tui/cli/choose.h"
#include "tui/commands/commands.h"
#include "tui/replay/choice.h"
#include "tui/replay/preview.h"
#include "tui/replay/results.h"

#define ONLY_SANDBOX "bwrap"
#define LONGEST_SECONDS (INT64_C(7) * 24 * 3600)
#define MOST_PROCESSES 16384
#define MOST_MEBIBYTES (INT64_C(1) << 24)

static bool flag_seconds(const struct invocation *call, const char *name, int64_t seconds,
                         int64_t *ns, struct error *err)
{
    bool ok = flag_number(call, name, 1, LONGEST_SECONDS, &seconds, err);

    *ns = seconds * NS_PER_SECOND;
    return ok;
}

/* Sizes are given, and `least` and `usual` are, in MiB. */
static bool flag_size(const struct invocation *call, const char *name, int64_t least, int64_t usual,
                      int64_t *bytes, struct error *err)
{
    const char *text = flag_value(call, name);
    char *unit = NULL;
    int64_t size = text ? strtoll(text, &unit, 10) : usual;

    if (size > 0 && size <= MOST_MEBIBYTES && is_one_of(unit, NAMES("G", "g", "GiB")))
        size *= (int64_t)KIB;
    else if (text && !is_one_of(unit, NAMES("", "M", "m", "MiB")))
        size = 0;
    if (size < least || size > MOST_MEBIBYTES)
        return fail(err, "--%s takes a size such as 512M or 4G, at least %" PRId64 "M, not '%s'",
                    name, least, text);
    *bytes = size * (int64_t)MIB;
    return true;
}

static bool check_sandbox(const char *name, struct error *err)
{
    if (!name || text_equal(name, ONLY_SANDBOX))
        return true;
    if (text_equal(name, "none"))
        return fail(err, "a replay is always sandboxed: its commands are taken to be hostile");
    if (!sandbox_kind_named(name))
        return fail(err, "there is no sandbox '%s': replay uses " ONLY_SANDBOX, name);
    return fail(err,
                "replay cannot use %s: only in " ONLY_SANDBOX " can it keep to an unprivileged "
                "user, its limits and a copy-on-write view",
                name);
}

static bool read_settings(const struct invocation *call, struct replay_settings *settings,
                          struct error *err)
{
    bool selects = flag_given(call, "dataset") || flag_given(call, "filter");

    *settings = (struct replay_settings){
        .sources = {[LAYER_ROOT] = flag_value(call, "root"),
                    [LAYER_WORKSPACE] = flag_value(call, "workspace")},
        .default_place = flag_given(call, "at") ? flag_value(call, "at") : "/workspace",
        .processes = 512,
        .jobs = 1,
        .again = flag_given(call, "again"),
    };
    if (selects == (call->operand_count > 0))
        return fail(err, "name the trajectories, or else choose them with --dataset or --filter");
    if (*settings->default_place != '/')
        return fail(err, "--at takes an absolute path");
    return check_sandbox(flag_value(call, "sandbox"), err) &&
           flag_number(call, "jobs", 1, MOST_JOBS, &settings->jobs, err) &&
           flag_number(call, "processes", 1, MOST_PROCESSES, &settings->processes, err) &&
           flag_seconds(call, "timeout", 600, &settings->timeout_ns, err) &&
           flag_seconds(call, "step-timeout", 60, &settings->step_timeout_ns, err) &&
           flag_size(call, "memory", 16, 2048, &settings->memory, err) &&
           flag_size(call, "disk", 1, 1024, &settings->disk, err);
}

static bool get_ready(struct crew *crew, const struct invocation *call,
                      struct replay_settings *settings, struct error *err)
{
    if (geteuid() != 0 || !privilege_has(CAP_SYS_ADMIN))
        return fail(err,
                    "replay needs root, to record and to make its sandboxes: run it with sudo. "
                    "The commands run unprivileged; --dry-run shows them without root");
    return sandbox_is_available(sandbox_kind_named(ONLY_SANDBOX), err) &&
           stage_prepare(&settings->stage, settings->sources, err) &&
           crew_hire(crew, call, settings, err);
}

static bool ask(struct casefile *cf, const struct key_list *sources,
                const struct replay_settings *settings, struct error *err)
{
    return preview_print(stderr, cf, sources, settings->default_place, err) &&
           (user_agrees("Run these calls of %zu trajector%s in a sandbox?", sources->count,
                        PLURAL(sources->count, "y", "ies")) ||
            fail(err, "nothing was run"));
}

static bool replay(const struct invocation *call, const struct replay_settings *settings,
                   const struct crew *crew, struct casefile *cf, const struct choice *choice,
                   struct error *err)
{
    const struct key_list *sources = &choice->sources;
    bool as_json = flag_given(call, "json");

    if (choice->done > 0)
        report_note("left out, as replayed already: %zu (--again replays them)", choice->done);
    if (flag_given(call, "dry-run"))
        return as_json ? preview_print_json(cf, sources, settings->default_place, err)
                       : preview_print(stdout, cf, sources, settings->default_place, err);
    return (sources->count == 0 || flag_given(call, "yes") || ask(cf, sources, settings, err)) &&
           results_gather(crew, cf, sources, as_json, err);
}

static int run(const struct invocation *call)
{
    struct replay_settings settings;
    struct crew crew = {0};
    struct choice choice = {0};
    struct casefile *cf = NULL;
    struct error err;
    bool runs = !flag_given(call, "dry-run");

    if (!read_settings(call, &settings, &err))
        return report_usage(call, "%s", err.text);
    if (runs && !flag_given(call, "yes") && !can_ask_user())
        return report_usage(call, "there is no terminal to ask on: see the calls with --dry-run, "
                                  "and run them with --yes");

    bool ok = (!runs || get_ready(&crew, call, &settings, &err)) && privilege_drop(&err) &&
              (cf = command_open_case(call, CASE_EXISTING, &err)) &&
              choice_make(&choice, call, cf, settings.again, &err) &&
              replay(call, &settings, &crew, cf, &choice, &err);

    crew_dismiss(&crew);
    case_close(cf);
    ARRAY_FREE(&choice.sources);
    if (choice.is_bad_usage)
        return report_usage(call, "%s", err.text);
    return ok ? EXIT_DONE : report_failure(&err);
}

static const struct flag flags[] = {
    {"dataset", "D", "replay this dataset; may be repeated"},
    {"filter", "TERMS", "replay those that pass this filter, as in `list`"},
    SHARD_FLAG,
    {"workspace", "DIR", "what the workspace holds at the start; it is never changed"},
    {"root", "DIR|TAR", "the root file system, in place of this machine's /usr and /etc"},
    {"at", "PATH", "the workspace's path, for a source that does not say (/workspace)"},
    {"yes", NULL, "run the calls without showing them and asking"},
    {"dry-run", NULL, "only show the calls"},
    {"again", NULL, "replay those that have a replay too"},
    {"jobs", "N", "replay this many at once (1)"},
    {"timeout", "SECONDS", "for a trajectory (600)"},
    {"step-timeout", "SECONDS", "for a command (60)"},
    {"memory", "SIZE", "for a trajectory, its files included (2G)"},
    {"processes", "N", "processes and threads at once (512)"},
    {"disk", "SIZE", "for the files that a trajectory writes (1G)"},
    {"sandbox", "S", "only " ONLY_SANDBOX " gives all that a replay needs"},
    KEEP_SECRETS_FLAG,
    RULES_FLAG,
    {0},
};

const struct command replay_command = {
    .name = "replay",
    .operands = "[ID...]",
    .summary = "run trajectories' calls again in a throwaway sandbox, for their evidence",
    .examples = "sysalibi replay 3fa9 --dry-run\n"
                "sudo sysalibi replay 3fa9 --workspace ./project\n"
                "sudo sysalibi replay --dataset swe --root image.tar --jobs 4 --yes\n",
    .flags = flags,
    .most_operands = ANY_NUMBER,
    .prints_data = true,
    .run = run,
};
