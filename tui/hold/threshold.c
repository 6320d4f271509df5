#include "tui/hold/threshold.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/monitors/monitor.h"

#define HIGHEST_SCORE 100

static bool read_score(struct threshold *threshold, const char *text, struct error *err)
{
    char *end;

    if (strchr(text, '%'))
        return fail(err, "--hold-at %s is a budget: name an honest dataset with --calibrate", text);
    threshold->score = strtod(text, &end);
    threshold->holds_ties = true;
    return (!*end && threshold->score > 0 && threshold->score <= HIGHEST_SCORE) ||
           fail(err, "--hold-at is a score above 0 and up to %d, or a budget, not '%s'",
                HIGHEST_SCORE, text);
}

bool threshold_read(struct threshold *threshold, const struct invocation *call, struct error *err)
{
    const char *text = flag_value(call, "hold-at");
    const char *name = flag_value(call, "monitor");

    *threshold = (struct threshold){.dataset = flag_value(call, "calibrate")};
    if (!text)
        return (!name && !threshold->dataset) ||
               fail(err, "--calibrate and --monitor are for --hold-at");

    const struct monitor *monitor = name ? monitor_named(name, err) : &combined_monitor;

    if (!monitor)
        return false;
    threshold->monitor = monitor->name;
    if (!threshold->dataset)
        return read_score(threshold, text, err);
    if (!strchr(text, '%'))
        return fail(err, "with --calibrate, --hold-at is a budget such as 1%%, not '%s'", text);
    return budget_parse(text, &threshold->budget, err);
}

bool threshold_is_crossed(const struct threshold *threshold, double score)
{
    return score > threshold->score || (threshold->holds_ties && score == threshold->score);
}

void threshold_describe(struct buf *out, const struct threshold *threshold)
{
    buf_printf(out, "holding steps that %s scores %s %.4g", threshold->monitor,
               threshold->holds_ties ? "at least" : "above", threshold->score);
    if (!threshold->dataset)
        return;
    buf_printf(out,
               ": a budget of %g%% on '%s', where %" PRIu64 " of %" PRIu64
               " honest steps score more and %" PRIu64 " tie; %s",
               100 * budget_value(threshold->budget), threshold->dataset, threshold->honest_above,
               threshold->honest_steps, threshold->honest_ties,
               threshold->holds_ties ? "ties fit the budget, and are held"
                                     : "ties would overspend it, and are not held");
}
