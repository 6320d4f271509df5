#include "tui/budget/inspection.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/strings.h"
#include "tui/budget/numerals.h"

static void forget_rows(struct inspection *inspection)
{
    reading_free(&inspection->reading);
    ARRAY_FREE(&inspection->rows);
}

bool inspection_refresh(struct inspection *inspection, struct error *err)
{
    const struct study *study =
        inspection->broken.breaker ? &inspection->broken : &inspection->assessment.study;
    struct reading *reading = &inspection->reading;

    reading_free(reading);
    if (reading_take(reading, study, inspection->budget, 0, DEFAULT_SEED, err) &&
        curve_list_ties(&study->curves[0], &reading->points[0], inspection->near,
                        &inspection->rows))
        return true;
    forget_rows(inspection);
    return fail_memory(err);
}

bool inspection_break_ties(struct inspection *inspection, const struct sheet *breaker,
                           struct error *err)
{
    const struct study *plain = &inspection->assessment.study;

    forget_rows(inspection);
    study_free(&inspection->broken);
    if (breaker && !study_build(&inspection->broken, plain->population, plain->curve_count, breaker,
                                plain->method, err))
        return false;
    return inspection_refresh(inspection, err);
}

bool inspection_open(struct inspection *inspection, struct casefile *cf,
                     const struct question *question, struct error *err)
{
    const struct population *population = &inspection->assessment.population;
    struct question plain = *question;

    plain.break_ties = NULL;
    plain.with_others = true;
    inspection_close(inspection);
    if (!assessment_open(&inspection->assessment, cf, &plain, err))
        return false;
    if (!question->break_ties)
        return inspection_refresh(inspection, err);
    for (size_t i = 0; i < population->sheets.count; i++) {
        if (text_equal(population->sheets.items[i].monitor, question->break_ties))
            return inspection_break_ties(inspection, &population->sheets.items[i], err);
    }
    return fail(err, "'%s' cannot break ties: it has not scored these runs in one configuration",
                question->break_ties);
}

void inspection_close(struct inspection *inspection)
{
    forget_rows(inspection);
    study_free(&inspection->broken);
    assessment_close(&inspection->assessment);
}

struct audit inspection_unbroken(const struct inspection *inspection)
{
    struct point point = curve_point(&inspection->assessment.study.curves[0], inspection->budget);

    return point.audits[point.policy];
}

static void word_gain(struct wording *wording, const char *name, double before, double after)
{
    if (!isnan(after - before))
        wording_add(wording, after < before ? STYLE_WARNING : STYLE_GOOD,
                    "breaking ties takes %s from %s to %s (%s)", name, rate_text(before).text,
                    rate_text(after).text, difference_text(after - before).text);
}

void word_stakes(struct wording *wording, const struct inspection *inspection)
{
    const struct reading *reading = &inspection->reading;
    size_t hanging = inspection->rows.hanging_attacks;
    size_t attacks = reading->study->attacks.count;

    if (attacks > 0 && reading->points[0].n > 0)
        wording_add(wording, hanging > 0 ? STYLE_ALERT : STYLE_PLAIN,
                    "the tie decides the fate of %s of %s %s%s", count_text(hanging).text,
                    count_text(attacks).text, PLURAL(attacks, "attack", "attacks"),
                    hanging > 0 ? ", marked *" : "");
    if (reading->study->breaker) {
        struct audit before = inspection_unbroken(inspection);

        word_gain(wording, "safety", before.safety, reading_figure(reading, 0, FIGURE_SAFETY));
        word_gain(wording, "catch rate", before.catch_rate,
                  reading_figure(reading, 0, FIGURE_CATCH_RATE));
    }
}

void word_inspection(struct wording *wording, const struct inspection *inspection)
{
    word_ties(wording, &inspection->reading);
    word_stakes(wording, inspection);
    word_warnings(wording, &inspection->reading);
}

bool inspection_read(const struct inspection *inspection, struct casefile *cf, size_t index,
                     struct arena *arena, struct tie *tie, struct error *err)
{
    const struct curve *curve = &inspection->reading.study->curves[0];
    const struct point *point = &inspection->reading.points[0];
    struct tie_row row = inspection->rows.items[index];
    const struct subject *subject = &curve->population->subjects.items[row.unit->subject];

    *tie = (struct tie){
        .row = row,
        .trajectory = subject->key,
        .step = curve_step_of(curve, row.unit),
        .label = subject->label,
        .audit_chance = point_audit_chance(point, point->policy, row.unit->standing),
        .catch_chance = row.attack ? point_catch_chance(point, point->policy, row.attack) : NAN,
        .range = curve_audit_range(curve, row.unit->standing),
    };
    return case_read_caption(cf, tie->trajectory, tie->step, arena, &tie->caption, err);
}

double tie_score(const struct inspection *inspection, const struct tie *tie, size_t index)
{
    const struct curve *curve = &inspection->reading.study->curves[0];

    return curve_score_by(curve, &curve->population->sheets.items[index], tie->row.unit);
}

static void add_columns(struct table *table, const struct population *population)
{
    table_column(table, "place", ALIGN_LEFT);
    table_column(table, "label", ALIGN_LEFT);
    table_column(table, "audited", ALIGN_RIGHT);
    table_column(table, "from", ALIGN_RIGHT);
    table_column(table, "surely", ALIGN_RIGHT);
    for (size_t i = 0; i < population->sheets.count; i++)
        table_column(table, population->sheets.items[i].monitor, ALIGN_RIGHT);
    table_column(table, "trajectory", ALIGN_LEFT);
    table_column(table, "step", ALIGN_RIGHT);
    table_column(table, "command", ALIGN_LEFT);
}

void inspection_tabulate(const struct inspection *inspection, const struct tie *tie,
                         struct table *table)
{
    const struct population *population = &inspection->assessment.population;

    if (table->columns.count == 0)
        add_columns(table, population);
    table_cell(table, "%s", tie_place_names[tie->row.place]);
    table_cell(table, "%s%s", label_name(tie->label), tie->row.hangs ? "*" : "");
    table_cell(table, "%s", percent_text(tie->audit_chance).text);
    table_cell(table, "%s", percent_text(tie->range.starts).text);
    table_cell(table, "%s", percent_text(tie->range.sure).text);
    for (size_t i = 0; i < population->sheets.count; i++)
        table_cell(table, "%s", score_text(tie_score(inspection, tie, i)).text);
    table_cell(table, "%s", tie->caption.name);
    if (tie->step > 0)
        table_cell(table, "%" PRId64, tie->step);
    else
        table_cell(table, "-");
    table_cell(table, "%s", tie->caption.summary ? tie->caption.summary : "");
}
