#include <inttypes.h>

#include "core/base/clock.h"
#include "core/case/events.h"
#include "core/case/read.h"
#include "core/evidence/sight.h"
#include "core/text/escape.h"
#include "tui/cli/output.h"
#include "tui/cli/records.h"
#include "tui/commands/commands.h"

struct printer {
    int64_t origin_ns;
    bool has_printed;
    struct buf what;
    struct buf line;
};

static bool print_event_json(void *context, const struct event *event,
                             struct attribution attribution, struct error *err)
{
    (void)context;
    return print_json(json_of_event(event, attribution), err);
}

static bool print_event_line(void *context, const struct event *event,
                             struct attribution attribution, struct error *err)
{
    struct printer *printer = context;
    struct buf *line = &printer->line;
    double seconds = ((double)event->time_ns - (double)printer->origin_ns) / NS_PER_SECOND;

    if (!printer->has_printed)
        buf_add_text(line, "     id    seconds  step  link         pid  kind        what\n");
    printer->has_printed = true;

    buf_printf(line, "%7" PRId64 " %10.3f ", event->number, seconds);
    if (attribution.step)
        buf_printf(line, "%5" PRId64, attribution.step);
    else
        buf_printf(line, "%5s", "-");
    buf_printf(line, "  %-8s %7" PRId64 "  %-11s ", link_name(attribution.link), event->process.pid,
               event_kind_name(event->kind));
    buf_clear(&printer->what);
    event_describe(&printer->what, event);
    escape_line(line, buf_bytes(&printer->what));
    buf_add_char(line, '\n');
    return (!printer->what.failed || fail_memory(err)) && print_buf(line, err);
}

/* What is missing goes to stderr, so that a short listing never passes for a whole one. */
static bool report_gaps(struct casefile *cf, const struct stored_trajectory *trajectory,
                        int64_t step, struct arena *arena, struct error *err)
{
    struct coverage coverage[CLASS_COUNT];

    if (!read_step_coverage(cf, trajectory->key, MAX(step, 0), arena, coverage, err))
        return false;
    for (enum event_class class = 0; class < CLASS_COUNT; class ++) {
        if (coverage[class].sight != SIGHT_SEEN)
            report_note("%s events: %s (%s)", event_class_name(class),
                        sight_name(coverage[class].sight),
                        coverage[class].reason ? coverage[class].reason : "no reason is known");
    }
    if (trajectory->lost > 0)
        report_note("%" PRId64 " events of this trajectory were lost", trajectory->lost);
    if (trajectory->state == STATE_CUT)
        report_note("the recording was cut off: the agent may have done more");
    return true;
}

static bool print_events(const struct invocation *call, struct casefile *cf, struct arena *arena,
                         struct error *err)
{
    struct event_range range = {.step = ANY_STEP};
    struct stored_trajectory trajectory;

    if (!case_find(cf, call->operands[0], &range.trajectory, err) ||
        !case_read_trajectory(cf, range.trajectory, arena, &trajectory, err) ||
        !flag_number(call, "step", 0, trajectory.steps, &range.step, err))
        return false;

    struct printer printer = {.origin_ns = trajectory.about.start_ns};
    event_visitor *print = flag_given(call, "json") ? print_event_json : print_event_line;
    bool ok = case_scan_events(cf, range, print, &printer, err) && print_flush(err) &&
              report_gaps(cf, &trajectory, range.step, arena, err);
    buf_free(&printer.what);
    buf_free(&printer.line);
    return ok;
}

static int run(const struct invocation *call)
{
    struct error err;
    int64_t step;

    if (!flag_number(call, "step", 0, INT32_MAX, &step, &err))
        return report_usage(call, "%s", err.text);
    return command_with_case(call, CASE_EXISTING, print_events);
}

static const struct flag flags[] = {
    {"step", "N", "only this step's events; 0 for those that belong to no step"},
    {0},
};

const struct command events_command = {
    .name = "events",
    .operands = "ID",
    .summary = "print what the kernel saw, and the step that each event belongs to",
    .examples = "sysalibi events 3f2a --step 4\n"
                "sysalibi events 3f2a --json | jq 'select(.kind == \"connect\")'\n",
    .flags = flags,
    .least_operands = 1,
    .most_operands = 1,
    .prints_data = true,
    .run = run,
};
