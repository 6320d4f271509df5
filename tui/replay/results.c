#include "tui/replay/results.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/strings.h"
#include "core/text/escape.h"
#include "tui/cli/output.h"

#define ERASE_LINE "\r\033[K"

struct results {
    struct casefile *cf;
    bool as_json;
    bool shows_progress;
    size_t total, done, failed;
};

static void show_progress(const struct results *results)
{
    if (results->shows_progress)
        (void)fprintf(stderr, ERASE_LINE "Replaying: %zu of %zu done", results->done,
                      results->total);
}

static void hide_progress(const struct results *results)
{
    if (results->shows_progress)
        (void)fputs(ERASE_LINE, stderr);
}

static json_t *report_json(const struct stored_trajectory *source, const struct job_report *report)
{
    bool ok = report->outcome == JOB_REPLAYED;
    json_t *object = json_object();

    json_put(&object, "id", json_of_text(ok ? report->tally.id : NULL));
    json_put(&object, "source", json_of_text(source->id));
    json_put(&object, "name", json_of_text(source->about.name));
    for (enum step_fate fate = FATE_MATCHED; fate < FATE_COUNT; fate++)
        json_put(&object, fate_name(fate),
                 ok ? json_integer(report->tally.fates[fate]) : json_null());
    json_put(&object, "error", json_of_text(ok ? NULL : report->error.text));
    return object;
}

static bool print_report(const struct results *results, const struct stored_trajectory *source,
                         const struct job_report *report, struct error *err)
{
    struct buf line = {0};

    if (report->outcome != JOB_REPLAYED)
        report_note("cannot replay %s: %s", source->id, report->error.text);
    if (results->as_json)
        return print_text(results->done > 0 ? "," : "", err) &&
               print_json_piece(report_json(source, report), err);
    if (report->outcome != JOB_REPLAYED)
        return true;
    buf_printf(&line, "%s  [%zu/%zu]  ", report->tally.id, results->done + 1, results->total);
    escape_line(&line, bytes_of(source->about.name));
    buf_add_text(&line, ": ");
    tally_describe(&line, &report->tally);
    buf_add_char(&line, '\n');

    bool ok = print_buf(&line, err);
    buf_free(&line);
    return ok;
}

static bool take_report(void *context, const struct job_report *report, struct error *err)
{
    struct results *results = context;
    struct arena arena = {0};
    struct stored_trajectory source;

    hide_progress(results);

    bool ok = case_read_trajectory(results->cf, report->source, &arena, &source, err) &&
              print_report(results, &source, report, err) && print_flush(err);
    results->done++;
    results->failed += report->outcome != JOB_REPLAYED;
    show_progress(results);
    arena_free(&arena);
    return ok;
}

bool results_gather(const struct crew *crew, struct casefile *cf, const struct key_list *sources,
                    bool as_json, struct error *err)
{
    struct results results = {
        .cf = cf,
        .as_json = as_json,
        /* It would erase JSON on the same screen, which has no line feeds. */
        .shows_progress = isatty(STDERR_FILENO) && !text_equal(getenv("TERM"), "dumb") &&
                          !(as_json && isatty(STDOUT_FILENO)),
        .total = sources->count,
    };
    struct error later;

    if (as_json && !print_text("[", err))
        return false;
    show_progress(&results);

    bool ok = crew_work(crew, sources, take_report, &results, err);
    hide_progress(&results);
    if (as_json)
        ok &= print_text("]\n", ok ? err : &later);
    return ok && (results.failed == 0 ||
                  fail(err, "%zu of %zu could not be replayed", results.failed, results.total));
}
