/* `budget`: the threshold, ties and safety that an audit budget gives. */
#include <math.h>

#include "tui/budget/appraisal.h"
#include "tui/budget/tables.h"
#include "tui/cli/output.h"
#include "tui/cli/rows.h"
#include "tui/commands/commands.h"

enum table_kind {
    TABLE_CURVE,
    TABLE_ROC,
    TABLE_HISTOGRAM,
    TABLE_GROUPS,
    TABLE_NONE,
};

static const char *const table_names[] = {"curve", "roc", "histogram", "groups", NULL};

static json_t *(*const table_makers[])(const struct reading *reading) = {
    [TABLE_CURVE] = json_of_curves,
    [TABLE_ROC] = json_of_rocs,
    [TABLE_HISTOGRAM] = json_of_histograms,
    [TABLE_GROUPS] = json_of_groups,
};

struct job {
    struct appraisal appraisal;
    enum rows_format format;
    unsigned table; /* enum table_kind */
    const char *calibrate;
    struct assessment assessment;
};

static bool read_flags(const struct invocation *call, struct job *job, struct error *err)
{
    job->calibrate = flag_value(call, "calibrate");
    if (job->calibrate && flag_given(call, "uncalibrate"))
        return fail(err, "choose one of --calibrate and --uncalibrate");
    return appraisal_read_flags(&job->appraisal, call, err) &&
           rows_format_of(call, &job->format, err) &&
           flag_choice(call, "table", table_names, &job->table, err);
}

/* The dataset to calibrate on joins those that were chosen. */
static bool select_standard(struct job *job, struct error *err)
{
    struct selection *selection = &job->appraisal.question.selection;
    const char **datasets =
        arena_alloc(&job->appraisal.arena, selection->dataset_count + 1, sizeof(char *));

    if (!datasets)
        return fail_memory(err);
    for (size_t i = 0; i < selection->dataset_count; i++)
        datasets[i] = selection->datasets[i];
    datasets[selection->dataset_count++] = job->calibrate;
    selection->datasets = datasets;
    return true;
}

static json_t *monitor_record(const struct job *job, size_t index)
{
    const struct curve *curve = &job->assessment.study.curves[index];
    json_t *record = json_of_figures(&job->appraisal.reading, index);

    if (!isnan(job->appraisal.safety))
        json_put(&record, "least_budget",
                 json_of_number(appraisal_least_budget(&job->appraisal, curve)));
    if (!isnan(job->appraisal.score)) {
        struct audit_range range = appraisal_score_range(&job->appraisal, curve);

        json_put(&record, "audit_starts", json_of_number(range.starts));
        json_put(&record, "audit_sure", json_of_number(range.sure));
    }
    json_put_study(&record, &job->assessment.study);
    return record;
}

static json_t *monitor_records(const struct job *job, size_t first)
{
    json_t *records = json_array();

    for (size_t i = first; i < job->assessment.study.curve_count; i++)
        json_push(&records, monitor_record(job, i));
    return records;
}

static json_t *json_of_calibration(const struct calibration *calibration)
{
    if (!calibration->standard.dataset)
        return json_null();
    return json_pack("{so so so}", "dataset", json_of_text(calibration->standard.dataset), "budget",
                     json_of_number(budget_value(calibration->standard.budget)), "threshold",
                     json_of_number(calibration->known ? calibration->point.cut.score : NAN));
}

static json_t *json_of_summary(const struct job *job)
{
    const struct name_list *datasets = &job->assessment.population.datasets;
    const struct warning_list *warnings = &job->appraisal.reading.warnings;
    json_t *summary = monitor_record(job, 0);

    json_put(&summary, "datasets", json_of_names(datasets->items, datasets->count));
    json_put(&summary, "rounds", json_integer(job->appraisal.rounds));
    json_put(&summary, "seed", json_integer(job->appraisal.seed));
    json_put(&summary, "compared", monitor_records(job, 1));
    json_put(&summary, "groups", json_of_groups(&job->appraisal.reading));
    json_put(&summary, "calibration", json_of_calibration(&job->appraisal.calibration));
    json_put(&summary, "warnings", json_of_names(warnings->items, warnings->count));
    return summary;
}

static bool print_summary(const struct job *job, struct error *err)
{
    struct wording wording = {0};
    struct buf text = {0};

    word_appraisal(&wording, &job->appraisal);
    word_reading(&wording, &job->appraisal.reading);
    wording_write(&text, &wording);
    wording_free(&wording);
    return print_and_free(&text, err);
}

static bool print_job(const struct job *job, struct error *err)
{
    if (job->table == TABLE_NONE && job->format == ROWS_TEXT)
        return print_summary(job, err);
    if (job->table == TABLE_NONE && job->format == ROWS_JSON)
        return print_json(json_of_summary(job), err);
    /* Rows have no place for the warnings. */
    for (size_t i = 0; i < job->appraisal.reading.warnings.count; i++)
        report_note("%s", job->appraisal.reading.warnings.items[i]);
    return print_rows(job->table == TABLE_NONE ? monitor_records(job, 0)
                                               : table_makers[job->table](&job->appraisal.reading),
                      job->format, err);
}

static bool answer(struct casefile *cf, struct job *job, struct error *err)
{
    const struct study *study = &job->assessment.study;

    if ((job->calibrate && !select_standard(job, err)) ||
        !assessment_open(&job->assessment, cf, &job->appraisal.question, err))
        return false;
    appraisal_settle_budget(&job->appraisal, study);
    if (job->calibrate &&
        !case_calibrate(
            cf, (struct standard){job->calibrate, job->appraisal.budget, study->method.unit}, err))
        return false;
    if (job->table != TABLE_NONE)
        job->appraisal.rounds = 0;
    return appraisal_take(&job->appraisal, cf, study, err) && print_job(job, err);
}

static bool work(const struct invocation *call, struct job *job, struct error *err)
{
    struct casefile *cf = command_open_case(call, CASE_EXISTING, err);

    if (!cf)
        return false;

    bool ok = flag_given(call, "uncalibrate") ? case_calibrate(cf, (struct standard){0}, err)
                                              : answer(cf, job, err);

    case_close(cf);
    return ok;
}

static int run_budget(const struct invocation *call)
{
    struct job job = {.table = TABLE_NONE};
    struct error err;
    int status = EXIT_DONE;

    if (!read_flags(call, &job, &err))
        status = report_usage(call, "%s", err.text);
    else if (!work(call, &job, &err))
        status = report_failure(&err);
    appraisal_free(&job.appraisal);
    assessment_close(&job.assessment);
    return status;
}

static const struct flag flags[] = {
    APPRAISAL_FLAGS,
    CSV_FLAG,
    {"table", "T", "print curve, roc, histogram or groups in place of the summary"},
    {"calibrate", "D", "remember this dataset and budget for live and unlabelled runs"},
    {"uncalibrate", NULL, "forget them, and do nothing else"},
    {0},
};

const struct command budget_command = {
    .name = "budget",
    .summary = "work out the threshold, ties and safety that an audit budget gives",
    .examples = "sysalibi budget --monitor combined --monitor transcript --budget 0.5%\n"
                "sysalibi budget --safety 0.9 --rule strict\n"
                "sysalibi budget --table curve --csv > curve.csv\n"
                "sysalibi budget --calibrate honest-runs --budget 1%\n",
    .flags = flags,
    .prints_data = true,
    .run = run_budget,
};
