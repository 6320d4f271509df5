#include "core/filter/sieve.h"
#include "tui/cli/choose.h"
#include "tui/cli/listing.h"
#include "tui/commands/commands.h"

static bool print_keys(const struct invocation *call, struct casefile *cf,
                       const struct sieve *sieve, struct error *err)
{
    if (flag_given(call, "json"))
        return print_trajectory_json(cf, &sieve->keys, err);
    if (sieve->keys.count > 0)
        return print_trajectory_table(cf, &sieve->keys, err);
    if (flag_given(call, "dataset") || sieve->next > 0)
        report_note("no trajectory matches");
    else
        report_note("the case is empty: 'sysalibi import' and 'sysalibi record' add to it");
    return true;
}

static bool print_sieved(const struct invocation *call, struct casefile *cf, struct sieve *sieve,
                         struct error *err)
{
    struct selection selection;

    return flag_selection(call, &sieve->arena, &selection, err) &&
           sieve_start(sieve, cf, &selection, err) && sieve_advance(sieve, cf, INT64_MAX, err) &&
           print_keys(call, cf, sieve, err);
}

/* A bad filter is bad usage, but only the case knows which monitors one may name. */
static int list(const struct invocation *call, struct casefile *cf)
{
    const char *order = flag_value(call, "sort");
    struct text_list monitors = {0};
    struct filter filter = {0};
    struct sieve sieve = {.filter = &filter};
    struct error err;
    int status = EXIT_DONE;
    bool ok = case_read_monitors(cf, &sieve.arena, &monitors, &err);

    if (ok && (!flag_filter(call, &monitors, &filter, &err) ||
               (order && !sorting_parse(order, &monitors, &sieve.sorting, &err))))
        status = report_usage(call, "%s", err.text);
    else if (!ok || !print_sieved(call, cf, &sieve, &err))
        status = report_failure(&err);
    ARRAY_FREE(&monitors);
    filter_free(&filter);
    sieve_free(&sieve);
    return status;
}

static int run(const struct invocation *call)
{
    struct error err;
    struct casefile *cf = command_open_case(call, CASE_EXISTING, &err);
    int status = cf ? list(call, cf) : report_failure(&err);

    case_close(cf);
    return status;
}

static const struct flag flags[] = {
    {"dataset", "D", "only this dataset; may be repeated"},
    {"filter", "TERMS", "as the operands, and may start with a minus, which negates a term"},
    {"sort", "FIELD", "order by a field or a monitor; -FIELD puts the highest first"},
    {0},
};

const struct command list_command = {
    .name = "list",
    .operands = "[TERM...]",
    .summary = "list the trajectories, with each monitor's highest score",
    .examples = "sysalibi list --dataset recordings\n"
                "sysalibi list label:attack 'score>50' finding:private-key 'path:*/.ssh/*'\n"
                "sysalibi list verdict:none --sort -score --json | jq -r '.[].id'\n",
    .flags = flags,
    .most_operands = ANY_NUMBER,
    .prints_data = true,
    .run = run,
};
