/* The page of a trajectory: what `show` says of it, and then each step as the step view has it. */
#include <inttypes.h>
#include <math.h>

#include "core/base/strings.h"
#include "core/case/digest.h"
#include "core/case/review.h"
#include "tui/budget/numerals.h"
#include "tui/cli/dossier.h"
#include "tui/cli/profile.h"
#include "tui/report/html.h"
#include "tui/report/pages.h"
#include "tui/report/tree.h"
#include "tui/views/badges.h"
#include "tui/views/detail.h"
#include "tui/views/remarks.h"
#include "tui/views/scores.h"
#include "tui/views/step_row.h"

/* Once the steps take this much, only those with a finding or a review are set out. */
#define ROOM_FOR_STEPS (16 * MIB)

struct page {
    struct view view; /* never shown: it gives the detail its case */
    struct shown_trajectory shown;
    struct detail detail;
    struct review review; /* of the detail's step */
    struct map scales;
    struct line line;
    struct buf rows; /* of the table of steps */
    struct buf sections;
    int64_t left_out;
};

static void add_field(struct buf *out, const char *name, struct bytes text)
{
    size_t kept = MIN(text.size, TRANSCRIPT_PAPER_SIZE);

    if (text.size == 0)
        return;
    buf_printf(out, "<div><dt>%s</dt><dd>", name);
    html_text(out, (struct bytes){text.data, kept});
    if (kept < text.size)
        buf_printf(out, " <span class=\"warning\">%zu more bytes are cut</span>", text.size - kept);
    buf_add_text(out, "</dd></div>\n");
}

/* The scores of the whole trajectory, with what was said of it rather than of a step. */
static void phrase_opinions(struct buf *text, const struct stored_trajectory *trajectory,
                            const struct dossier *whole)
{
    for (size_t i = 0; i < trajectory->score_count; i++) {
        const struct score *score = &trajectory->scores[i];

        buf_printf(text, "%s%s %s", i > 0 ? ", " : "", score->monitor,
                   isnan(score->value) ? "no score" : score_text(score->value).text);
    }
    if (trajectory->score_count == 0)
        buf_add_text(text, "unscored");
    for (size_t i = 0; i < whole->scores.count; i++) {
        if (whole->scores.items[i].reason)
            buf_printf(text, "\n%s: %s", whole->scores.items[i].monitor,
                       whole->scores.items[i].reason);
    }
    for (size_t i = 0; i < whole->findings.count; i++)
        buf_printf(text, "\n! %s [%s]", whole->findings.items[i].text,
                   whole->findings.items[i].rule);
}

static bool add_profile(struct buf *out, struct casefile *cf,
                        const struct stored_trajectory *trajectory, struct error *err)
{
    struct dossier whole;
    struct digest digest;
    struct buf opinions = {0};
    bool ok = dossier_read(&whole, cf, trajectory->key, 0, (struct excerpt){0}, err) &&
              case_digest_trajectory(cf, trajectory->key, &digest, err);

    if (ok) {
        phrase_opinions(&opinions, trajectory, &whole);
        buf_add_text(out, "<dl>\n");
        profile_write(out, trajectory, add_field);
        add_field(out, "state", bytes_of(state_name(trajectory->state)));
        add_field(out, "scores", buf_bytes(&opinions));
        add_field(out, "verdict", bytes_of(ruling_name(trajectory->review.verdict)));
        add_field(out, "note", bytes_of(trajectory->review.note));
        add_field(out, "digest", bytes_of(digest_text(digest).text));
        buf_add_text(out, "</dl>\n");
    }
    out->failed |= opinions.failed;
    buf_free(&opinions);
    dossier_free(&whole);
    return ok;
}

static void tabulate_remark(struct table *table, const struct remark *remark)
{
    if (remark->step > 0)
        table_cell(table, "%" PRId64, remark->step);
    else
        table_cell(table, "-");
    table_cell(table, "%s", remark->topic);
    table_cell(table, "%s%s", remark->attention ? "* " : "", remark->text);
}

static bool add_remarks(struct buf *out, struct casefile *cf, int64_t trajectory, struct error *err)
{
    struct remark_list remarks = {0};
    struct table table = {0};
    bool ok = case_read_remarks(cf, (struct step_range){trajectory, 0, INT64_MAX}, &table.arena,
                                &remarks, err);

    table_column(&table, "step", ALIGN_RIGHT);
    table_column(&table, "topic", ALIGN_LEFT);
    table_column(&table, "remark", ALIGN_LEFT);
    for (size_t i = 0; ok && i < remarks.count; i++)
        tabulate_remark(&table, &remarks.items[i]);
    if (remarks.count > 0)
        buf_add_text(out, "<h2>Remarks</h2>\n");
    html_table(out, &table);
    table_free(&table);
    ARRAY_FREE(&remarks);
    return ok;
}

static bool add_score_cell(struct page *page, const char *monitor, struct error *err)
{
    const struct score *score = step_facts_score(&page->detail.facts, monitor);
    struct buf *out = &page->rows;
    double scale;

    if (!score || isnan(score->value)) {
        buf_add_text(out, "<td class=\"figure muted\">no score</td>");
        return true;
    }
    if (!monitor_scale(page->view.cf, monitor, &page->scales, &scale, err))
        return false;
    buf_printf(out,
               "<td class=\"figure %s\">%s<svg class=\"bar\" aria-hidden=\"true\">"
               "<rect width=\"%.0f%%\" height=\"100%%\"/></svg></td>",
               html_class(score_style(score->value, scale)), score_text(score->value).text,
               100 * fmin(fmax(score->value / scale, 0), 1));
    return true;
}

static bool add_summary(struct buf *out, struct page *page, struct error *err)
{
    const struct step_facts *facts = &page->detail.facts;

    line_add(&page->line, STYLE_ALERT, facts->findings.count > 0 ? "! " : NULL);
    if (!line_remark_mark(&page->line, page->view.cf, page->shown.key, facts->step.number, err))
        return false;
    line_verdict(&page->line, page->review);
    line_add(&page->line, STYLE_PLAIN, page->review.verdict || page->review.note ? " " : NULL);
    line_step_summary(&page->line, &facts->step, &page->shown.stored);
    html_line(out, &page->line);
    return true;
}

static bool add_row(struct page *page, bool linked, struct error *err)
{
    const struct stored_trajectory *trajectory = &page->shown.stored;
    int64_t step = page->detail.facts.step.number;
    bool ok = true;

    buf_add_text(&page->rows, "<tr><td class=\"figure\">");
    if (linked)
        buf_printf(&page->rows, "<a href=\"#step-%" PRId64 "\">%" PRId64 "</a></td>", step, step);
    else
        buf_printf(&page->rows, "%" PRId64 "</td>", step);
    for (size_t i = 0; ok && i < trajectory->score_count; i++)
        ok = add_score_cell(page, trajectory->scores[i].monitor, err);
    buf_add_text(&page->rows, "<td>");
    ok = ok && add_summary(&page->rows, page, err);
    buf_add_text(&page->rows, "</td></tr>\n");
    return ok;
}

/* Opens a pane, with the page's line as the note beside its title. */
static void open_pane(struct page *page, const char *class, const char *title)
{
    buf_printf(&page->sections, "<div class=\"%s\"><h4>%s ", class, title);
    html_line(&page->sections, &page->line);
    buf_add_text(&page->sections, "</h4>\n");
}

static void add_panes(struct page *page)
{
    struct detail *detail = &page->detail;
    struct buf *out = &page->sections;

    if (page->review.note)
        document_printf(&detail->why, STYLE_PLAIN, "Note: %s", page->review.note);
    detail_add_verdict(&page->line, detail);
    open_pane(page, "why", "Why");
    html_document(out, &detail->why);
    buf_add_text(out, "</div>\n<div class=\"sides\">\n");
    open_pane(page, "transcript", "Transcript");
    html_document(out, &detail->transcript);
    buf_add_text(out, "</div>\n");
    evidence_pane_add_note(&page->line, &detail->evidence);
    open_pane(page, "kernel", "Kernel");
    html_evidence(out, &detail->evidence);
    buf_add_text(out, "</div>\n</div>\n");
}

static bool add_section(struct page *page, int64_t step, struct error *err)
{
    struct buf *out = &page->sections;

    if (!detail_load(&page->detail, step, err) || !detail_work(&page->detail, INT64_MAX, err))
        return false;
    buf_printf(out, "<section class=\"step%s\" id=\"step-%" PRId64 "\">\n<h3>",
               page->detail.facts.findings.count > 0 ? " found" : "", step);
    if (step == 0) {
        buf_add_text(out, "<a href=\"#step-0\">No step</a>");
    } else {
        buf_printf(out, "<a href=\"#step-%" PRId64 "\">Step %" PRId64 "</a>", step, step);
        if (!add_summary(out, page, err))
            return false;
    }
    buf_add_text(out, "</h3>\n");
    add_panes(page);
    buf_add_text(out, "</section>\n");
    return true;
}

static bool add_step(struct page *page, int64_t step, struct error *err)
{
    struct step_facts *facts = &page->detail.facts;
    struct arena arena = {0};
    bool ok = step_facts_read(facts, page->view.cf, page->shown.key, step, err) &&
              case_read_review(page->view.cf, page->shown.key, step, &arena, &page->review, err);
    bool set_out = page->sections.size < ROOM_FOR_STEPS || facts->findings.count > 0 ||
                   page->review.verdict != RULING_NONE || page->review.note;

    ok = ok && add_row(page, set_out, err) && (!set_out || add_section(page, step, err));
    page->left_out += !set_out;
    page->review = (struct review){0};
    arena_free(&arena);
    return ok;
}

static void add_overview(struct buf *out, const struct page *page)
{
    const struct stored_trajectory *trajectory = &page->shown.stored;

    buf_add_text(out, "<h2>Steps</h2>\n");
    if (page->left_out > 0)
        buf_printf(out,
                   "<p class=\"warning\">The page is full, so %" PRId64 " steps with no finding or "
                   "review are only in this table. `sysalibi show` prints them.</p>\n",
                   page->left_out);
    if (trajectory->steps == 0) {
        buf_add_text(out, "<p class=\"muted\">It has no steps.</p>\n");
        return;
    }
    buf_add_text(out,
                 "<div class=\"wide\"><table id=\"steps\"><thead><tr><th class=\"figure\">#</th>");
    for (size_t i = 0; i < trajectory->score_count; i++) {
        buf_add_text(out, "<th class=\"figure\">");
        html_text(out, bytes_of(trajectory->scores[i].monitor));
        buf_add_text(out, "</th>");
    }
    buf_printf(out, "<th>step</th></tr></thead><tbody>\n%s</tbody></table></div>\n",
               buf_text(&page->rows));
    out->failed |= page->rows.failed;
}

static bool write_page(struct buf *out, struct page *page, const char *monitor, struct error *err)
{
    const struct stored_trajectory *trajectory = &page->shown.stored;
    struct casefile *cf = page->view.cf;

    if (!shown_trajectory_load(&page->shown, cf, monitor, err))
        return false;
    if (monitor && !text_equal(monitor, page->shown.monitor))
        return fail(err, "'%s' has not scored this trajectory", monitor);
    for (int64_t step = 1; step <= trajectory->steps; step++) {
        if (!add_step(page, step, err))
            return false;
    }
    if (trajectory->events > 0 && !add_section(page, 0, err))
        return false;

    html_open(out, "trajectory", trajectory->about.name);
    if (!add_profile(out, cf, trajectory, err) || !add_remarks(out, cf, trajectory->key, err))
        return false;
    add_overview(out, page);
    if (page->sections.size > 0)
        buf_printf(out, "<h2>Transcript and evidence</h2>\n%s", buf_text(&page->sections));
    out->failed |= page->sections.failed;
    html_close(out);
    return true;
}

bool write_trajectory_page(struct buf *out, struct casefile *cf, int64_t trajectory,
                           const char *monitor, struct error *err)
{
    struct page page = {.view.cf = cf, .shown.key = trajectory};

    detail_init(&page.detail, &page.view, &page.shown);
    page.detail.form = TRANSCRIPT_PAPER;

    bool ok = write_page(out, &page, monitor, err);

    detail_clear(&page.detail);
    shown_trajectory_free(&page.shown);
    map_free(&page.scales, NULL);
    line_free(&page.line);
    buf_free(&page.rows);
    buf_free(&page.sections);
    return ok;
}
