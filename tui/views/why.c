#include "tui/views/why.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/strings.h"
#include "core/evidence/shorten.h"
#include "tui/budget/wording.h"

/* Monitors that build on one another repeat a rule. The one on show speaks, or else the first. */
static bool is_left_out(const struct detail *detail, const struct finding *finding)
{
    const struct finding_list *findings = &detail->facts.findings;
    const char *shown = detail->shown->monitor;

    if (detail->own_findings && !text_equal(finding->monitor, shown))
        return true;
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *other = &findings->items[i];

        if (other < finding && other->step == finding->step &&
            text_equal(other->monitor, finding->monitor) && text_equal(other->text, finding->text))
            return true;
        if (text_equal(finding->monitor, shown))
            continue;
        if (other->step == finding->step && text_equal(other->rule, finding->rule) &&
            !text_equal(other->monitor, finding->monitor) &&
            (other < finding || text_equal(other->monitor, shown)))
            return true;
    }
    return false;
}

static void add_finding(struct detail *detail, const struct finding *finding)
{
    struct buf text = {0};

    shorten_paths(&text, finding->text, &detail->shown->stored.about);
    buf_printf(&text, " [%s", finding->rule);
    if (!text_equal(finding->monitor, detail->shown->monitor))
        buf_printf(&text, ", from %s", finding->monitor);
    if (finding->unattributed)
        buf_printf(&text, "; unattributed, during step %" PRId64, finding->step);
    buf_add_char(&text, ']');
    document_add(&detail->why,
                 (struct paragraph){"! ", STYLE_ALERT, STYLE_PLAIN, buf_bytes(&text)});
    detail->why.failed |= text.failed;
    buf_free(&text);
}

static void add_other_scores(struct detail *detail)
{
    struct buf text = {0};

    for (size_t i = 0; i < detail->facts.scores.count; i++) {
        const struct score *score = &detail->facts.scores.items[i];

        if (text_equal(score->monitor, detail->shown->monitor))
            continue;
        buf_printf(&text, "%s%s ", text.size > 0 ? ", " : "", score->monitor);
        if (isnan(score->value))
            buf_add_text(&text, "no score");
        else
            buf_printf(&text, "%.4g", score->value);
    }
    if (text.size > 0)
        document_printf(&detail->why, STYLE_MUTED, "Others: %s", buf_text(&text));
    detail->why.failed |= text.failed;
    buf_free(&text);
}

static void add_audit_range(struct detail *detail, double score)
{
    const struct calibration *calibration = &detail->shown->calibration;
    struct buf text = {0};

    if (!calibration->ranged || isnan(score) || detail->facts.step.flags & STEP_UNCOUNTED)
        return;
    phrase_audit_range(&text, calibration_audit_range(calibration, score));
    document_printf(&detail->why, STYLE_MUTED, "Against %s: %s.", calibration_source(calibration),
                    buf_text(&text));
    detail->why.failed |= text.failed;
    buf_free(&text);
}

void why_fill(struct detail *detail)
{
    const struct step_facts *facts = &detail->facts;
    const struct score *score = step_facts_score(facts, detail->shown->monitor);
    struct document *why = &detail->why;

    for (size_t i = 0; i < facts->findings.count; i++) {
        if (!is_left_out(detail, &facts->findings.items[i]))
            add_finding(detail, &facts->findings.items[i]);
    }
    if (score && score->reason)
        document_printf(why, STYLE_PLAIN, "%s", score->reason);
    if (why->paragraphs.count == 0)
        document_printf(why, STYLE_MUTED, "%s",
                        detail->shown->monitor ? "No findings."
                                               : "Unscored: `sysalibi score` runs the monitors.");
    if (score && score->echo)
        document_printf(why, STYLE_MUTED, "The score is that of step %" PRId64 "'s whole turn.",
                        facts->step.turn);
    if (!detail->own_findings)
        add_other_scores(detail);
    add_audit_range(detail, score ? score->value : NAN);
}

/* Scrolls WHY to its finding at `position`, and marks that one. Each finding is a paragraph. */
static void point_at_finding(struct document *why, size_t position, size_t findings)
{
    for (size_t i = 0; i < MIN(findings, why->paragraphs.count); i++)
        why->paragraphs.items[i].style = i == position ? STYLE_STRONG : STYLE_PLAIN;
    for (size_t row = 0; row < why->rows.count; row++) {
        if (why->rows.items[row].paragraph == position) {
            pane_select(&why->pane, row);
            break;
        }
    }
}

void why_go_to_citation(struct detail *detail, bool backwards)
{
    const struct finding_list *findings = &detail->facts.findings;
    size_t total = 0, listed = 0, position = 0;

    for (size_t i = 0; i < findings->count; i++) {
        if (!is_left_out(detail, &findings->items[i])) {
            total += findings->items[i].event_count;
            listed++;
        }
    }
    if (total == 0) {
        screen_say(detail->view->screen, "no finding of this step cites an event");
        return;
    }
    if (backwards)
        detail->citation = detail->citation > 1 ? MIN(detail->citation - 1, total) : total;
    else
        detail->citation = detail->citation % total + 1;
    for (size_t i = 0, rest = detail->citation; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];

        if (is_left_out(detail, finding))
            continue;
        if (rest <= finding->event_count) {
            evidence_pane_go_to(&detail->evidence, finding->events[rest - 1]);
            screen_say(detail->view->screen, "%s: event %zu of %zu", finding->rule, rest,
                       finding->event_count);
            break;
        }
        rest -= finding->event_count;
        position++;
    }
    point_at_finding(&detail->why, position, listed);
    detail->view->focus = &detail->evidence.pane;
}
