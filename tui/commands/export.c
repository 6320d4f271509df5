#include "tui/cli/choose.h"
#include "tui/commands/commands.h"
#include "tui/export/destination.h"
#include "tui/export/forms.h"

static int run(const struct invocation *call)
{
    struct error err;
    const struct export_form *form = export_form_for(call, &err);
    struct destination destination = {0};
    struct chosen chosen = {0};
    struct casefile *cf = NULL;

    if (!form)
        return report_usage(call, "%s", err.text);

    bool ok = destination_open(&destination, flag_value(call, "output"), &err) &&
              (cf = command_open_case(call, CASE_EXISTING, &err)) &&
              choose_trajectories(call, cf, &chosen, &err) &&
              (chosen.keys.count + chosen.elsewhere > 0 || fail(&err, "no trajectory matches")) &&
              form->write(call, cf, &chosen.keys, &err);

    ok = destination_close(&destination, ok, &err);
    ARRAY_FREE(&chosen.keys);
    case_close(cf);
    if (chosen.is_bad_usage)
        return report_usage(call, "%s", err.text);
    return ok ? EXIT_DONE : report_failure(&err);
}

static const struct flag flags[] = {
    {"dataset", "D", "only this dataset; may be repeated"},
    {"filter", "TERMS", "only those that pass this filter, as in `list`"},
    SHARD_FLAG,
    {"format", "F", "jsonl (everything; the default), csv (scores) or otlp (traces)"},
    {"output", "FILE", "write here, not to stdout"},
    {"monitor", "M", "csv: only this monitor; may be repeated"},
    {"unit", "U", "csv: a row for each step (the default) or trajectory"},
    {"endpoint", "URL", "otlp: send to this collector over HTTP"},
    {"retries", "N", "otlp: further tries after a passing failure: 5 by default"},
    {0},
};

const struct command export_command = {
    .name = "export",
    .operands = "[ID...]",
    .summary = "write trajectories or their scores out, for other cases and tools",
    .examples = "sysalibi export --dataset nightly | zstd > nightly.jsonl.zst\n"
                "sysalibi export --format csv --monitor combined --output scores.csv\n",
    .flags = flags,
    .most_operands = ANY_NUMBER,
    .run = run,
};
