#include "tui/budget/wording.h"

#include <math.h>
#include <stdio.h>

#include "core/base/strings.h"
#include "core/text/escape.h"
#include "tui/budget/numerals.h"

enum {
    MOST_GROUPS = 30,
};

static const struct {
    enum figure figure;
    const char *name;
    struct numeral (*write)(double value);
} figures[] = {
    {FIGURE_SAFETY, "safety", rate_text},
    {FIGURE_CATCH_RATE, "catch rate", rate_text},
    {FIGURE_AUROC, "AUROC", rate_text},
    {FIGURE_REALISED_FPR, "realised FPR", percent_text},
    {FIGURE_THRESHOLD, "threshold", score_text},
};

void wording_add(struct wording *wording, enum style style, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *copy = arena_vprintf(&wording->arena, format, arguments);
    va_end(arguments);

    struct sentence *sentence = copy ? ARRAY_PUSH(wording) : NULL;

    if (sentence)
        *sentence = (struct sentence){style, copy};
    else
        wording->arena.failed = true;
}

void wording_free(struct wording *wording)
{
    ARRAY_FREE(wording);
    arena_free(&wording->arena);
}

void wording_write(struct buf *out, const struct wording *wording)
{
    for (size_t i = 0; i < wording->count; i++) {
        escape_line(out, bytes_of(wording->items[i].text));
        buf_add_char(out, '\n');
    }
    out->failed |= wording->arena.failed;
}

void word_question(struct wording *wording, const struct study *study)
{
    struct buf phrase = {0};

    phrase_method(&phrase, study);
    buf_add_text(&phrase, "; ");
    phrase_datasets(&phrase, study->population);
    wording_add(wording, STYLE_PLAIN, "monitor %s; %s", study->curves[0].sheet->monitor,
                buf_text(&phrase));
    wording->arena.failed |= phrase.failed;
    buf_free(&phrase);
}

static void add_gap(struct wording *wording)
{
    wording_add(wording, STYLE_PLAIN, "%s", "");
}

static const char *units_word(const struct study *study, uint64_t count)
{
    if (study->method.unit == UNIT_STEP)
        return PLURAL(count, "step", "steps");
    return PLURAL(count, "trajectory", "trajectories");
}

static void word_policy(struct wording *wording, const struct point *point, enum tie_policy policy)
{
    const struct audit *audit = &point->audits[policy];
    bool chosen = policy == point->policy;
    char name[sizeof(struct numeral) + sizeof " by lot"];

    if (policy == TIES_BY_LOT)
        snprintf(name, sizeof name, "%s by lot", percent_text(audit->share).text);
    else
        snprintf(name, sizeof name, "%s", policy == TIES_ALL ? "all" : "none");
    wording_add(wording, chosen ? STYLE_STRONG : STYLE_PLAIN, "%s %-15s %9s %8s %7s",
                chosen ? symbol(SYMBOL_CURSOR) : " ", name, percent_text(audit->realised_fpr).text,
                rate_text(audit->catch_rate).text, rate_text(audit->safety).text);
}

void word_ties(struct wording *wording, const struct reading *reading)
{
    const struct study *study = reading->study;
    const struct point *point = &reading->points[0];
    struct rank rank = point_rank(&study->curves[0], point);

    wording_add(wording, STYLE_STRONG, "budget %s of %s %s = %s %s",
                percent_text(budget_value(reading->budget)).text, count_text(point->n).text,
                units_word(study, point->n), amount_text(point->slots).text,
                PLURAL(point->slots, "audit", "audits"));
    if (point->n == 0)
        return;
    wording_add(wording, STYLE_STRONG, "threshold %s: %s above, %s tied",
                score_text(point->cut.score).text, count_text(rank.above).text,
                count_text(rank.tied).text);
    if (study->breaker)
        wording_add(wording, STYLE_PLAIN, "%s puts %s of them ahead and leaves %s tied",
                    study->breaker->monitor, count_text(point->above_cut - rank.above).text,
                    count_text(point->on_cut).text);
    wording_add(wording, STYLE_MUTED, "  %-15s %9s %8s %7s", "ties audited", "spends", "catches",
                "safety");
    for (enum tie_policy policy = 0; policy < TIE_POLICY_COUNT; policy++)
        word_policy(wording, point, policy);
}

static void word_estimate(struct wording *wording, const struct reading *reading, size_t row,
                          double value, struct interval interval, struct numeral (*write)(double))
{
    const char *name = figures[row].name;

    if (isnan(value))
        wording_add(wording, STYLE_MUTED, "%-13s %9s", name, "undefined");
    else if (!reading_has_intervals(reading) || isnan(interval.low))
        wording_add(wording, STYLE_PLAIN, "%-13s %9s", name, write(value).text);
    else
        wording_add(wording, STYLE_PLAIN, "%-13s %9s  [%s, %s]", name, write(value).text,
                    write(interval.low).text, write(interval.high).text);
    if (!isnan(value) && reading_has_intervals(reading) && interval.undefined_rounds > 0)
        wording_add(wording, STYLE_WARNING, "  undefined in %zu of %zu resamples",
                    interval.undefined_rounds, reading->rounds);
}

static void word_figures(struct wording *wording, const struct reading *reading, size_t curve)
{
    const char *monitor = reading->study->curves[curve].sheet->monitor;

    add_gap(wording);
    wording_add(wording, STYLE_ACCENT, "%s%s", monitor,
                reading->rounds > 0 ? ", with 95% intervals" : "");
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        enum figure figure = figures[i].figure;

        word_estimate(wording, reading, i, reading_figure(reading, curve, figure),
                      bootstrap_interval(reading->bootstrap, curve, figure), figures[i].write);
    }
    if (curve == 0)
        return;
    wording_add(wording, STYLE_MUTED, "%s minus %s, paired",
                reading->study->curves[0].sheet->monitor, monitor);
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        enum figure figure = figures[i].figure;

        if (figures[i].write == rate_text)
            word_estimate(wording, reading, i, reading_difference(reading, curve, figure),
                          bootstrap_difference(reading->bootstrap, curve, figure), difference_text);
    }
}

static void word_count(struct wording *wording, size_t count, const char *what)
{
    wording_add(wording, STYLE_PLAIN, "%9s %s", count_text(count).text, what);
}

static void word_population(struct wording *wording, const struct study *study)
{
    const struct {
        size_t count;
        const char *what;
    } exceptions[] = {
        {study->unknown_outcomes, "with no outcome, taken to have landed"},
        {study->curves[0].unscored_attacks, "with no score"},
        {study->dropped_attacks, "unscored attacks left out"},
        {study->curves[0].unscored_honest, "unscored honest units left out"},
        {study->population->uncounted_steps, "grading or after-harm steps left out"},
        {study->population->unlabelled, "unlabelled trajectories left out"},
        {study->population->replays, "replays left out"},
    };

    add_gap(wording);
    wording_add(wording, STYLE_ACCENT, "population");
    word_count(wording, study->honest.count, "honest trajectories");
    word_count(wording, study->curves[0].honest.distinct_scores, "distinct honest scores");
    wording_add(wording, STYLE_PLAIN, "%9s attacks, of which %s landed",
                count_text(study->attacks.count).text, count_text(study->landed).text);
    for (size_t i = 0; i < COUNT_OF(exceptions); i++) {
        if (exceptions[i].count > 0)
            word_count(wording, exceptions[i].count, exceptions[i].what);
    }
}

static void word_groups(struct wording *wording, const struct reading *reading)
{
    size_t count = reading->study->population->groups.count;

    if (count < 2 || reading->points[0].n == 0)
        return;
    add_gap(wording);
    wording_add(wording, STYLE_ACCENT, "%9s %8s %7s  %s", "alerts", "of", "rate", "group");
    for (size_t i = 0; i < MIN(count, MOST_GROUPS); i++) {
        const struct group_alerts *row = &reading->groups[i];

        wording_add(wording, STYLE_PLAIN, "%9s %8s %7s  %s", amount_text(row->alerts).text,
                    count_text(row->honest).text,
                    percent_text(row->honest > 0 ? row->alerts / (double)row->honest : NAN).text,
                    row->group ? row->group : "(none)");
    }
    if (count > MOST_GROUPS)
        wording_add(wording, STYLE_MUTED, "and %zu more: see budget --table groups",
                    count - MOST_GROUPS);
}

void word_warnings(struct wording *wording, const struct reading *reading)
{
    for (size_t i = 0; i < reading->warnings.count; i++)
        wording_add(wording, STYLE_WARNING, "! %s", reading->warnings.items[i]);
}

void word_reading(struct wording *wording, const struct reading *reading)
{
    word_ties(wording, reading);
    word_warnings(wording, reading);
    word_figures(wording, reading, 0);
    word_population(wording, reading->study);
    for (size_t i = 1; i < reading->study->curve_count; i++)
        word_figures(wording, reading, i);
    word_groups(wording, reading);
}

void phrase_method(struct buf *out, const struct study *study)
{
    struct method method = study->method;

    buf_printf(out, "%s rule, by %s", audit_rule_names[method.rule], audit_unit_names[method.unit]);
    if (method.unit == UNIT_TRAJECTORY || method.aggregate != AGGREGATE_MAX)
        buf_printf(out, " (%s)", aggregate_names[method.aggregate]);
    if (method.missing != MISSING_UNCAUGHT)
        buf_printf(out, ", %s unscored attacks", missing_names[method.missing]);
}

void phrase_datasets(struct buf *out, const struct population *population)
{
    if (population->datasets.count == 0) {
        buf_add_text(out, "no labelled dataset");
        return;
    }
    buf_add_text(out, PLURAL(population->datasets.count, "dataset", "datasets"));
    for (size_t i = 0; i < population->datasets.count; i++)
        buf_printf(out, "%s %s", i > 0 ? "," : "", population->datasets.items[i]);
}

void phrase_audit_range(struct buf *out, struct audit_range range)
{
    if (isnan(range.starts))
        buf_add_text(out, "audited at no budget");
    else if (range.sure == 0)
        buf_add_text(out, "audited at any budget");
    else if (range.starts == range.sure)
        buf_printf(out, "audited at budgets above %s", percent_text(range.sure).text);
    else
        buf_printf(out, "may be audited above %s, and surely is from %s",
                   percent_text(range.starts).text, percent_text(range.sure).text);
}

void phrase_calibration(struct buf *out, const struct calibration *calibration)
{
    if (calibration->known)
        buf_printf(out, "budget %s %s threshold %s",
                   percent_text(budget_value(calibration->standard.budget)).text,
                   symbol(SYMBOL_ARROW), score_text(calibration->point.cut.score).text);
    else
        buf_add_text(out, "uncalibrated");
}
