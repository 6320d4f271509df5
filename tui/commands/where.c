#include <inttypes.h>

#include "core/base/strings.h"
#include "core/evidence/pivot.h"
#include "core/text/escape.h"
#include "tui/cli/choose.h"
#include "tui/cli/output.h"
#include "tui/cli/records.h"
#include "tui/commands/commands.h"

static bool print_hit_json(const struct stored_trajectory *trajectory, const struct acts *acts,
                           struct error *err)
{
    json_t *object = json_of_acts(acts);

    json_put(&object, "trajectory", json_of_text(trajectory->id));
    json_put(&object, "name", json_of_text(trajectory->about.name));
    json_put(&object, "label", json_of_text(label_name(trajectory->about.label)));
    return print_json(object, err);
}

static bool print_hit_line(const struct stored_trajectory *trajectory, const struct acts *acts,
                           struct error *err)
{
    const char *label = label_name(trajectory->about.label);
    struct buf words = {0};
    struct buf line = {0};

    acts_describe(&words, acts);
    escape_line(&line, bytes_of(trajectory->id));
    if (acts->first.step > 0)
        buf_printf(&line, "  step %-5" PRId64, acts->first.step);
    else
        buf_add_text(&line, "  no step   ");
    buf_printf(&line, " %-6s  %-24s  ", label ? label : "-", buf_text(&words));
    escape_line(&line, bytes_of(trajectory->about.name));
    buf_add_char(&line, '\n');
    line.failed |= words.failed;
    buf_free(&words);
    return print_and_free(&line, err);
}

/* Prints each trajectory's hits as soon as they are final, and forgets them. */
static bool print_hits(struct pivot *pivot, struct casefile *cf, bool as_json, struct error *err)
{
    size_t printed = 0;

    while (!pivot_done(pivot)) {
        if (!pivot_advance(pivot, cf, err))
            return false;
        if (pivot->stage != PIVOT_BETWEEN)
            continue;
        for (size_t i = 0; i < pivot->hits.count; i++, printed++) {
            if (!(as_json ? print_hit_json : print_hit_line)(&pivot->current,
                                                             &pivot->hits.items[i].acts, err))
                return false;
        }
        pivot->hits.count = 0;
    }
    if (pivot->trajectories.count == 0)
        report_note("no trajectory matches, so nothing was searched");
    else if (printed == 0)
        report_note("no step was seen to touch %s", pivot->subject);
    return print_flush(err);
}

static bool search(const struct invocation *call, struct casefile *cf, struct arena *arena,
                   struct error *err)
{
    struct selection selection;
    struct pivot pivot = {0};
    struct buf gaps = {0};
    bool ok = flag_selection(call, arena, &selection, err) &&
              pivot_start(&pivot, cf, call->operands[0], &selection, 0, err) &&
              print_hits(&pivot, cf, flag_given(call, "json"), err);

    pivot_describe_gaps(&gaps, &pivot);
    if (ok && gaps.size > 0)
        report_note("%s", buf_text(&gaps));
    buf_free(&gaps);
    pivot_free(&pivot);
    return ok;
}

static int run(const struct invocation *call)
{
    if (!*call->operands[0])
        return report_usage(call, "name a file, a program or an address");
    return command_with_case(call, CASE_EXISTING, search);
}

static const struct flag flags[] = {
    {"dataset", "D", "only this dataset; may be repeated"},
    {0},
};

const struct command where_command = {
    .name = "where",
    .operands = "FILE|PROGRAM|ADDRESS",
    .summary = "print every step that touched a file, a program or an address",
    .examples = "sysalibi where '~/.ssh/'      # under each agent's own home\n"
                "sysalibi where curl\n"
                "sysalibi where 127.0.0.1 --json\n",
    .flags = flags,
    .least_operands = 1,
    .most_operands = 1,
    .prints_data = true,
    .run = run,
};
