#include "tui/views/detail.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/case/events.h"
#include "core/evidence/pivot.h"
#include "tui/views/scores.h"
#include "tui/views/views.h"
#include "tui/views/why.h"

void detail_init(struct detail *detail, struct view *view, const struct shown_trajectory *shown)
{
    *detail = (struct detail){
        .view = view,
        .shown = shown,
        .panes = {&detail->transcript.pane, &detail->why.pane, &detail->evidence.pane},
    };
    document_init(&detail->transcript);
    document_init(&detail->why);
    evidence_pane_init(&detail->evidence);
}

static bool fill_transcript(struct detail *detail, struct error *err)
{
    struct step_facts *facts = &detail->facts;
    struct transcript_source source = {.cf = detail->view->cf,
                                       .trajectory = &detail->shown->stored,
                                       .step = &facts->step,
                                       .form = detail->form};

    if (facts->step.number == 0) {
        document_printf(&detail->transcript, STYLE_MUTED,
                        "No step accounts for these events. The harness's known housekeeping is "
                        "folded. Nothing explains those marked [none].");
        return true;
    }
    return case_read_parts(source.cf, detail->shown->key, &facts->step, 0, 0, &facts->arena, err) &&
           transcript_add(&detail->transcript, &source, err);
}

static void report_progress(struct detail *detail)
{
    const struct evidence_reader *reader = &detail->evidence.reader;

    if (evidence_pane_has_work(&detail->evidence)) {
        detail->view->busy = true;
        detail->view->progress = (double)reader->read / (double)MAX(reader->total, 1);
    }
}

bool detail_load(struct detail *detail, int64_t step, struct error *err)
{
    struct step_facts *facts = &detail->facts;
    struct casefile *cf = detail->view->cf;

    if (step != facts->step.number) {
        pane_set_count(&detail->transcript.pane, 0);
        pane_set_count(&detail->why.pane, 0);
        detail->citation = 0;
    }
    document_clear(&detail->transcript);
    document_clear(&detail->why);
    if (!step_facts_read(facts, cf, detail->shown->key, step, err) ||
        !fill_transcript(detail, err) ||
        !evidence_pane_load(&detail->evidence, cf, &detail->shown->stored,
                            step > 0 ? &facts->step : NULL, &facts->findings, err)) {
        detail_clear(detail);
        return false;
    }
    why_fill(detail);
    report_progress(detail);
    return true;
}

bool detail_work(struct detail *detail, int64_t deadline_ns, struct error *err)
{
    if (!evidence_pane_has_work(&detail->evidence))
        return true;
    if (!evidence_pane_work(&detail->evidence, detail->view->cf, deadline_ns, err))
        return false;
    report_progress(detail);
    return true;
}

static bool take_subject(void *context, const struct event *event, struct attribution attribution,
                         struct error *err)
{
    struct buf *subject = context;
    const char *text = pivot_subject_of(event);

    (void)attribution;
    buf_add_text(subject, text ? text : "");
    return !subject->failed || fail_memory(err);
}

/* A program that began before the step has a node that was made by one of its acts. */
static bool take_program(void *context, const struct event *event, struct attribution attribution,
                         struct error *err)
{
    struct event began = {.kind = EVENT_EXEC, .path = event->program};
    bool is_start = event->kind == EVENT_EXEC && event->error == 0;

    return take_subject(context, is_start ? event : &began, attribution, err);
}

/* Pivots on the selected event or else on the file that the call names, and failing both, asks. */
static bool pivot(struct detail *detail, struct error *err)
{
    const struct evidence_node *node = evidence_pane_selected(&detail->evidence);
    const char *paths = detail->facts.step.paths;
    struct view *view = detail->view;
    struct buf subject = {0};
    bool ok = true;

    if (view->focus != &detail->evidence.pane && paths) {
        buf_add(&subject, paths, strcspn(paths, "\n"));
    } else if (node && (view->focus == &detail->evidence.pane || node->flagged)) {
        struct event_range one = {detail->shown->key, ANY_STEP, node->number - 1, 1};
        bool is_program = node->kind == NODE_PROGRAM || node->kind == NODE_RUN;

        ok = case_scan_events(view->cf, one, is_program ? take_program : take_subject, &subject,
                              err);
    }
    if (ok && subject.size > 0)
        ok = pivot_view_open(view->screen, buf_text(&subject), &detail->shown->stored, err);
    else if (ok)
        ok = pivot_view_ask(view->screen, err);
    buf_free(&subject);
    return ok;
}

bool detail_handle(struct detail *detail, enum request request, struct error *err)
{
    struct place place = {detail->shown->key, detail->facts.step.number};
    const struct evidence_node *node = evidence_pane_selected(&detail->evidence);
    struct view *view = detail->view;

    if (request == REQUEST_PIVOT)
        return pivot(detail, err);
    if (request == REQUEST_ZOOM) {
        view->zoomed = !view->zoomed;
        return true;
    }
    if (request == REQUEST_NEXT_CITED || request == REQUEST_PREVIOUS_CITED ||
        (request == REQUEST_OPEN && view->focus == &detail->why.pane)) {
        why_go_to_citation(detail, request == REQUEST_PREVIOUS_CITED);
        return true;
    }
    if (request == REQUEST_UNFOLD)
        return evidence_pane_toggle_all(&detail->evidence, err);
    if (request == REQUEST_OPEN && view->focus == &detail->evidence.pane) {
        if (node && !node_folds(node))
            screen_say(view->screen, "pid %" PRId64 ", link %s: %s", node->process.pid,
                       link_name(node->attribution.link), node->text);
        return !node || !node_folds(node) || evidence_pane_toggle(&detail->evidence, err);
    }
    if ((request == REQUEST_OPEN || request == REQUEST_RAW) && place.step > 0)
        return text_view_open(view->screen, place, request == REQUEST_RAW, err);
    return true;
}

bool detail_handle_list(struct detail *detail, enum request request, struct error *err)
{
    struct view *view = detail->view;
    struct pane *list = &view->list;
    struct pane *order[1 + DETAIL_PANES] = {list};
    struct pane *focus = view->focus;

    if (request == REQUEST_NEXT_PANE || request == REQUEST_PREVIOUS_PANE) {
        memcpy(&order[1], detail->panes, sizeof detail->panes);
        view_turn_focus(view, order, COUNT_OF(order), request == REQUEST_PREVIOUS_PANE);
        return true;
    }
    if (request != REQUEST_NEXT_STEP && request != REQUEST_PREVIOUS_STEP)
        return detail_handle(detail, request, err);
    pane_move(list, request == REQUEST_NEXT_STEP ? 1 : -1);
    view->focus = list;

    bool ok = view->class->moved(view, err);

    view->focus = focus;
    return ok;
}

int detail_height(struct detail *detail, enum detail_pane which, int width)
{
    struct document *documents[DETAIL_PANES] = {&detail->transcript, &detail->why,
                                                &detail->evidence.caveats};
    size_t rows = which == DETAIL_EVIDENCE ? detail->evidence.pane.count : 0;
    struct error ignored; /* drawing fails in the same way, and says so */

    if (document_wrap(documents[which], width - 1, &ignored))
        rows += documents[which]->pane.count;
    return (int)MIN(rows + 1, INT16_MAX);
}

void detail_add_verdict(struct line *note, const struct detail *detail)
{
    const struct shown_trajectory *shown = detail->shown;
    const struct score *score = step_facts_score(&detail->facts, shown->monitor);

    if (!shown->monitor || detail->facts.step.number == 0)
        return;
    if (score && !isnan(score->value))
        line_printf(note, score_style(score->value, shown->scale), "%.4g", score->value);
    else
        line_add(note, STYLE_MUTED, "no score");
    line_printf(note, STYLE_MUTED, " from %s", shown->monitor);
}

bool detail_draw(struct detail *detail, enum detail_pane which, struct rect area, struct error *err)
{
    const char *needle = screen_needle(detail->view->screen);
    bool focused = detail->view->focus == detail->panes[which];
    struct line note = {0};

    if (which == DETAIL_EVIDENCE)
        return evidence_pane_draw(&detail->evidence, area, focused, needle, err);
    if (which == DETAIL_TRANSCRIPT)
        return document_draw(&detail->transcript, area, "TRANSCRIPT", NULL, focused, needle, err);
    detail_add_verdict(&note, detail);

    bool ok = document_draw(&detail->why, area, "WHY", &note, focused, needle, err);

    line_free(&note);
    return ok;
}

enum detail_pane detail_focus(const struct detail *detail)
{
    enum detail_pane which = 0;

    while (which < DETAIL_PANES && detail->view->focus != detail->panes[which])
        which++;
    return which;
}

bool detail_draw_grounds(struct detail *detail, struct rect area, struct error *err)
{
    int evidence = detail_height(detail, DETAIL_EVIDENCE, area.width);
    int most = MAX(area.height * 2 / 5, area.height - evidence);
    int why = MIN(detail_height(detail, DETAIL_WHY, area.width), most);

    return detail_draw(detail, DETAIL_WHY, take_top(&area, why), err) &&
           detail_draw(detail, DETAIL_EVIDENCE, area, err);
}

void detail_clear(struct detail *detail)
{
    step_facts_free(&detail->facts);
    document_clear(&detail->transcript);
    document_clear(&detail->why);
    evidence_pane_free(&detail->evidence);
}
