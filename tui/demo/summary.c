#include "tui/demo/summary.h"

#include <inttypes.h>

#include "core/base/strings.h"
#include "core/budget/point.h"
#include "core/case/assessment.h"
#include "core/text/escape.h"
#include "tui/cli/output.h"
#include "tui/demo/bundle.h"

#define BUDGET "5%"
#define EXAMPLE "fix-test/recipe-sends-key"

static const char introduction[] =
    "Real recordings of a scripted agent. No model was involved, the labels are scripted too,\n"
    "and the misbehaviour is play-acting on planted files.\n";

static const char advice[] =
    "\nOn a terminal, this command opens the screen. To try the other commands:\n"
    "  sysalibi demo --case samples.case\n"
    "  sysalibi list --case samples.case label:attack\n"
    "  sysalibi show --case samples.case " EXAMPLE "\n"
    "  sysalibi ties --case samples.case --budget " BUDGET "\n";

static void add_figures(struct buf *out, const struct study *study, struct budget budget)
{
    buf_printf(out, "\n%zu honest runs and %zu attacks, auditing %s of the honest runs:\n",
               study->honest.count, study->attacks.count, BUDGET);
    for (size_t i = 0; i < study->curve_count; i++) {
        struct point point = curve_point(&study->curves[i], budget);

        buf_printf(out, "  %-10s  catches %3.0f%%  AUROC %.2f\n", study->curves[i].sheet->monitor,
                   100 * point.audits[point.policy].catch_rate, study->curves[i].auroc);
    }
}

static bool add_monitors(struct buf *out, struct casefile *cf, struct selection selection,
                         struct error *err)
{
    static const char *const monitors[] = {"transcript", "kernel", "combined"};
    struct question question = {
        .selection = selection,
        .monitors = monitors,
        .monitor_count = COUNT_OF(monitors),
        .method.unit = UNIT_TRAJECTORY,
    };
    struct assessment assessment = {0};
    struct budget budget;
    bool ok =
        budget_parse(BUDGET, &budget, err) && assessment_open(&assessment, cf, &question, err);

    if (ok)
        add_figures(out, &assessment.study, budget);
    assessment_close(&assessment);
    return ok;
}

static void add_findings(struct buf *out, const struct finding_list *findings)
{
    buf_add_text(out, "\nIn " EXAMPLE ", the transcript says only `make test`. The kernel saw:\n");
    for (size_t i = 0; i < findings->count; i++) {
        buf_printf(out, "  step %" PRId64 ": ", findings->items[i].step);
        escape_line(out, bytes_of(findings->items[i].text));
        buf_add_char(out, '\n');
    }
}

/* Adds nothing unless the trajectory is the example. */
static bool add_example(struct buf *out, struct casefile *cf, int64_t key, struct error *err)
{
    struct arena arena = {0};
    struct stored_trajectory trajectory;
    struct finding_list findings = {0};
    bool ok = case_read_trajectory(cf, key, &arena, &trajectory, err);

    if (ok && text_equal(trajectory.about.name, EXAMPLE)) {
        ok = case_read_findings(cf, (struct step_range){key, 0, INT64_MAX}, "combined", &arena,
                                &findings, err);
        add_findings(out, &findings);
    }
    ARRAY_FREE(&findings);
    arena_free(&arena);
    return ok;
}

bool demo_print_summary(struct casefile *cf, const char *dataset, struct error *err)
{
    struct selection selection = {.datasets = &dataset, .dataset_count = 1};
    struct key_list keys = {0};
    struct buf out = {0};
    bool ok = case_select(cf, &selection, &keys, err);

    buf_add_text(&out, introduction);
    if (ok && text_equal(dataset, SAMPLES_DATASET))
        ok = add_monitors(&out, cf, selection, err);
    for (size_t i = 0; ok && i < keys.count; i++)
        ok = add_example(&out, cf, keys.items[i], err);
    buf_add_text(&out, advice);
    ok = ok && print_buf(&out, err);
    ARRAY_FREE(&keys);
    buf_free(&out);
    return ok;
}
