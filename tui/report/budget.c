/* The page of a budget analysis: the charts, what `budget` says, and the table of `ties`. */
#include <inttypes.h>

#include "core/case/digest.h"
#include "tui/budget/inspection.h"
#include "tui/budget/numerals.h"
#include "tui/report/charts.h"
#include "tui/report/html.h"
#include "tui/report/pages.h"

/* For each label, so that a flood of honest ties cannot push the attacks off the page. */
enum {
    MOST_TIES = 200,
};

/* Frees the wording. `gap` is the markup between its sections. */
static void add_wording(struct buf *out, struct wording *wording, const char *gap)
{
    for (size_t i = 0; i < wording->count; i++) {
        const struct sentence *sentence = &wording->items[i];

        if (!*sentence->text) {
            buf_add_text(out, gap);
            continue;
        }
        buf_add_text(out, "<p class=\"row\">");
        html_element(out, "span", sentence->style, sentence->text);
        buf_add_text(out, "</p>\n");
    }
    out->failed |= wording->arena.failed;
    wording_free(wording);
}

static bool add_setting(struct buf *out, struct casefile *cf, const struct appraisal *appraisal,
                        struct error *err)
{
    struct wording wording = {0};
    struct digest digest;

    if (!case_digest(cf, &digest, err))
        return false;
    word_appraisal(&wording, appraisal);
    if (appraisal->rounds > 0)
        wording_add(&wording, STYLE_MUTED,
                    "intervals from %" PRId64 " bootstrap rounds, seed %" PRId64, appraisal->rounds,
                    appraisal->seed);
    wording_add(&wording, STYLE_MUTED, "case digest %s", digest_text(digest).text);
    add_wording(out, &wording, "");
    return true;
}

static void add_figures(struct buf *out, const struct reading *reading)
{
    struct wording wording = {0};

    word_reading(&wording, reading);
    buf_add_text(out, "<h2>Figures</h2>\n<div class=\"figures\"><div class=\"card\">\n");
    add_wording(out, &wording, "</div><div class=\"card\">\n");
    buf_add_text(out, "</div></div>\n");
}

static bool tabulate(struct table *table, struct casefile *cf, const struct inspection *inspection,
                     size_t *left_out, struct error *err)
{
    size_t attacks = 0, honest = 0;

    for (size_t i = 0; i < inspection->rows.count; i++) {
        const struct tie_row *row = &inspection->rows.items[i];
        size_t *listed = row->attack ? &attacks : &honest;
        struct tie tie;

        if (row->place == PLACE_TIED && ++*listed > MOST_TIES) {
            ++*left_out;
            continue;
        }
        if (!inspection_read(inspection, cf, i, &table->arena, &tie, err))
            return false;
        inspection_tabulate(inspection, &tie, table);
    }
    return true;
}

static bool add_ties(struct buf *out, struct casefile *cf, const struct inspection *inspection,
                     struct error *err)
{
    struct wording wording = {0};
    struct table table = {0};
    size_t left_out = 0;
    bool ok = tabulate(&table, cf, inspection, &left_out, err);

    word_stakes(&wording, inspection);
    if (left_out > 0)
        wording_add(&wording, STYLE_WARNING, "%s more ties are cut: `sysalibi ties` lists them",
                    count_text(left_out).text);
    if (inspection->rows.count > 0)
        buf_add_text(out, "<h2>On and around the threshold</h2>\n");
    add_wording(out, &wording, "");
    html_table(out, &table);
    table_free(&table);
    return ok;
}

static bool inspect(struct inspection *inspection, struct casefile *cf, struct appraisal *appraisal,
                    struct error *err)
{
    if (!inspection_open(inspection, cf, &appraisal->question, err))
        return false;
    appraisal_settle_budget(appraisal, inspection->reading.study);
    if (budget_compare(appraisal->budget, inspection->budget) != 0) {
        inspection->budget = appraisal->budget;
        if (!inspection_refresh(inspection, err))
            return false;
    }
    return appraisal_take(appraisal, cf, inspection->reading.study, err);
}

static bool write_page(struct buf *out, struct casefile *cf, struct appraisal *appraisal,
                       const struct inspection *inspection, struct error *err)
{
    const struct reading *reading = &appraisal->reading;
    const char *title = arena_printf(&appraisal->arena, "%s at a budget of %s",
                                     reading->study->curves[0].sheet->monitor,
                                     percent_text(budget_value(reading->budget)).text);

    if (!title)
        return fail_memory(err);
    html_open(out, "audit budget", title);
    if (!add_setting(out, cf, appraisal, err))
        return false;
    buf_add_text(out, "<h2>Curves</h2>\n");
    html_charts(out, reading);
    add_figures(out, reading);
    if (!add_ties(out, cf, inspection, err))
        return false;
    html_close(out);
    return true;
}

bool write_budget_page(struct buf *out, struct casefile *cf, struct appraisal *appraisal,
                       struct error *err)
{
    struct inspection inspection = {.budget = appraisal->budget, .near = DEFAULT_NEAR};
    bool ok = inspect(&inspection, cf, appraisal, err) &&
              write_page(out, cf, appraisal, &inspection, err);

    reading_free(&appraisal->reading); /* it borrows the inspection's study */
    inspection_close(&inspection);
    return ok;
}
