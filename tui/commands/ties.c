/* `ties`: the units on a budget's threshold. Rows are read one at a time: there may be many. */
#include <math.h>

#include "tui/budget/flags.h"
#include "tui/budget/inspection.h"
#include "tui/budget/tables.h"
#include "tui/cli/output.h"
#include "tui/cli/rows.h"
#include "tui/cli/table.h"
#include "tui/commands/commands.h"

struct job {
    struct question question;
    enum rows_format format;
    struct inspection inspection;
    struct table table;
};

static const struct population *population_of(const struct job *job)
{
    return &job->inspection.assessment.population;
}

static json_t *json_of_tie(const struct tie *tie)
{
    json_t *record = json_object();

    json_put(&record, "place", json_string(tie_place_names[tie->row.place]));
    json_put(&record, "trajectory", json_of_text(tie->caption.id));
    json_put(&record, "name", json_of_text(tie->caption.name));
    json_put(&record, "step", json_of_number(tie->step > 0 ? (double)tie->step : NAN));
    json_put(&record, "label", json_string(label_name(tie->label)));
    json_put(&record, "score", json_of_number(tie->row.unit->standing.score));
    json_put(&record, "hangs", json_boolean(tie->row.hangs));
    json_put(&record, "audit_chance", json_of_number(tie->audit_chance));
    json_put(&record, "catch_chance", json_of_number(tie->catch_chance));
    json_put(&record, "audit_starts", json_of_number(tie->range.starts));
    json_put(&record, "audit_sure", json_of_number(tie->range.sure));
    json_put(&record, "tool", json_of_text(tie->caption.tool));
    json_put(&record, "command", json_of_text(tie->caption.command));
    json_put(&record, "summary", json_of_text(tie->caption.summary));
    return record;
}

/* Adds each monitor's score, under its name with a prefix. */
static void put_scores(json_t **object, const char *prefix, const struct job *job,
                       const struct tie *tie)
{
    for (size_t i = 0; i < population_of(job)->sheets.count; i++) {
        struct buf name = {0};

        buf_printf(&name, "%s%s", prefix, population_of(job)->sheets.items[i].monitor);
        json_put(object, buf_text(&name),
                 name.failed ? NULL : json_of_number(tie_score(&job->inspection, tie, i)));
        buf_free(&name);
    }
}

static bool print_json_tie(struct job *job, const struct tie *tie, bool first, struct error *err)
{
    if (!print_text(first ? "\n" : ",\n", err))
        return false;

    json_t *record = json_of_tie(tie);
    json_t *scores = json_object();

    put_scores(&scores, "", job, tie);
    json_put(&record, "scores", scores);
    return print_json_piece(record, err);
}

static bool print_csv_tie(struct job *job, const struct tie *tie, bool first, struct error *err)
{
    json_t *record = json_of_tie(tie);

    put_scores(&record, "score:", job, tie);
    return print_csv_record(record, first, err);
}

static bool tabulate_tie(struct job *job, const struct tie *tie, bool first, struct error *err)
{
    (void)first;
    inspection_tabulate(&job->inspection, tie, &job->table);
    return !job->table.failed || fail_memory(err);
}

typedef bool tie_printer(struct job *job, const struct tie *tie, bool first, struct error *err);

static bool print_each(struct job *job, struct casefile *cf, tie_printer *print, struct error *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < job->inspection.rows.count; i++) {
        struct arena arena = {0};
        struct tie tie;

        ok = inspection_read(&job->inspection, cf, i, &arena, &tie, err) &&
             print(job, &tie, i == 0, err);
        arena_free(&arena);
    }
    return ok;
}

static json_t *json_of_audit(const struct audit *audit)
{
    return json_pack("{so so so so}", "share", json_of_number(audit->share), "realised_fpr",
                     json_of_number(audit->realised_fpr), "catch_rate",
                     json_of_number(audit->catch_rate), "safety", json_of_number(audit->safety));
}

static json_t *json_of_gain(const struct inspection *inspection)
{
    const struct point *point = &inspection->reading.points[0];
    struct audit before = inspection_unbroken(inspection);
    struct audit after = point->audits[point->policy];

    if (!inspection->reading.study->breaker)
        return json_null();
    return json_pack("{so so}", "catch_rate", json_of_number(after.catch_rate - before.catch_rate),
                     "safety", json_of_number(after.safety - before.safety));
}

static json_t *json_of_summary(const struct job *job)
{
    const struct reading *reading = &job->inspection.reading;
    const struct name_list *datasets = &population_of(job)->datasets;
    const struct audit *audits = reading->points[0].audits;
    json_t *summary = json_of_point(&reading->study->curves[0], reading->budget, reading->points);

    json_put_study(&summary, reading->study);
    json_put(&summary, "datasets", json_of_names(datasets->items, datasets->count));
    json_put(&summary, "outcomes",
             json_pack("{so so so}", "none", json_of_audit(&audits[TIES_NONE]), "by_lot",
                       json_of_audit(&audits[TIES_BY_LOT]), "all",
                       json_of_audit(&audits[TIES_ALL])));
    json_put(&summary, "hanging_attacks",
             json_integer((json_int_t)job->inspection.rows.hanging_attacks));
    json_put(&summary, "gain", json_of_gain(&job->inspection));
    json_put(&summary, "warnings", json_of_names(reading->warnings.items, reading->warnings.count));
    return summary;
}

static bool print_summary(const struct job *job, struct error *err)
{
    struct wording wording = {0};
    struct buf text = {0};

    word_question(&wording, job->inspection.reading.study);
    word_inspection(&wording, &job->inspection);
    wording_write(&text, &wording);
    wording_free(&wording);
    buf_add_char(&text, '\n');
    return print_and_free(&text, err);
}

static bool print_job(struct job *job, struct casefile *cf, struct error *err)
{
    const struct warning_list *warnings = &job->inspection.reading.warnings;

    if (job->format == ROWS_JSON)
        return print_json_unclosed(json_of_summary(job), err) && print_text(",\"units\":[", err) &&
               print_each(job, cf, print_json_tie, err) && print_text("]}\n", err);
    if (job->format == ROWS_TEXT)
        return print_summary(job, err) && print_each(job, cf, tabulate_tie, err) &&
               table_print(&job->table, err);
    for (size_t i = 0; i < warnings->count; i++)
        report_note("%s", warnings->items[i]);
    return print_each(job, cf, print_csv_tie, err);
}

static bool read_flags(const struct invocation *call, struct arena *arena, struct job *job,
                       struct error *err)
{
    int64_t near = DEFAULT_NEAR;
    bool ok = question_from_flags(call, arena, &job->question, &job->inspection.budget, err) &&
              rows_format_of(call, &job->format, err) &&
              flag_number(call, "near", 0, INT32_MAX, &near, err);

    job->inspection.near = (size_t)near;
    return ok;
}

static bool list_ties(const struct invocation *call, struct casefile *cf, struct arena *arena,
                      struct error *err)
{
    struct job job = {0};
    bool ok = read_flags(call, arena, &job, err) &&
              inspection_open(&job.inspection, cf, &job.question, err) && print_job(&job, cf, err);

    inspection_close(&job.inspection);
    table_free(&job.table);
    return ok;
}

/* The flags are tried first, so that bad usage is reported before any case is opened. */
static int run_ties(const struct invocation *call)
{
    struct arena arena = {0};
    struct error err;
    bool usable = read_flags(call, &arena, &(struct job){0}, &err);

    arena_free(&arena);
    return usable ? command_with_case(call, CASE_EXISTING, list_ties)
                  : report_usage(call, "%s", err.text);
}

static const struct flag flags[] = {
    QUESTION_FLAGS,
    CSV_FLAG,
    {"near", "N", "also list the N nearest units above and below: 5 by default"},
    {0},
};

const struct command ties_command = {
    .name = "ties",
    .summary = "list what is tied at a budget's threshold, and the attacks that hang on it",
    .examples = "sysalibi ties --budget 1%\n"
                "sysalibi ties --monitor transcript --break-ties kernel\n"
                "sysalibi ties --near 0 --csv > ties.csv\n",
    .flags = flags,
    .prints_data = true,
    .run = run_ties,
};
