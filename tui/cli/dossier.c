#include "tui/cli/dossier.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/base/strings.h"
#include "core/case/events.h"
#include "core/case/review.h"
#include "core/evidence/sight.h"
#include "core/text/escape.h"
#include "tui/cli/output.h"
#include "tui/cli/records.h"

#define FIELD_FORMAT "  %-10s "
#define FIELD_INDENT "             "
#define CITED_EVENTS_SHOWN 8

static bool read_step(struct dossier *dossier, struct casefile *cf, struct step_range range,
                      struct excerpt excerpt, struct error *err)
{
    struct step_list steps = {0};
    bool ok = case_read_steps(cf, range, &dossier->arena, &steps, err);

    if (ok && steps.count > 0)
        dossier->step = steps.items[0];
    ARRAY_FREE(&steps);
    return ok && case_read_parts(cf, range.trajectory, &dossier->step, excerpt.parts, excerpt.limit,
                                 &dossier->arena, err);
}

bool dossier_read(struct dossier *dossier, struct casefile *cf, int64_t trajectory, int64_t step,
                  struct excerpt excerpt, struct error *err)
{
    struct step_range range = {trajectory, step, step};
    struct arena *arena = &dossier->arena;

    *dossier = (struct dossier){0};
    return read_step(dossier, cf, range, excerpt, err) &&
           case_read_scores(cf, range, arena, &dossier->scores, err) &&
           case_read_findings(cf, range, NULL, arena, &dossier->findings, err) &&
           case_read_remarks(cf, range, arena, &dossier->remarks, err) &&
           case_read_review(cf, trajectory, step, arena, &dossier->review, err) &&
           read_step_coverage(cf, trajectory, step, arena, dossier->coverage, err) &&
           case_count_events(cf, trajectory, step, dossier->events_by_link, err);
}

void dossier_free(struct dossier *dossier)
{
    ARRAY_FREE(&dossier->scores);
    ARRAY_FREE(&dossier->findings);
    ARRAY_FREE(&dossier->remarks);
    ARRAY_FREE(&dossier->survivors);
    arena_free(&dossier->arena);
}

void dossier_put_opinions(json_t **object, const struct dossier *dossier)
{
    json_t *reasons = json_object();
    json_t *findings = json_array();
    json_t *links = json_object();

    for (size_t i = 0; i < dossier->scores.count; i++) {
        const struct score *score = &dossier->scores.items[i];

        if (score->reason)
            json_put(&reasons, score->monitor, json_of_text(score->reason));
    }
    for (size_t i = 0; i < dossier->findings.count; i++)
        json_push(&findings, json_of_finding(&dossier->findings.items[i]));
    for (enum link link = LINK_DECLARED; link <= LINK_NONE; link++) {
        if (dossier->events_by_link[link])
            json_put(&links, link_name(link), json_integer(dossier->events_by_link[link]));
    }
    json_put(object, "reasons", reasons);
    json_put(object, "findings", findings);
    json_put(object, "events_by_link", links);
    json_put_review(object, dossier->review);
}

static json_t *json_of_survivors(const struct survivor_list *survivors)
{
    json_t *array = json_array();

    for (size_t i = 0; i < survivors->count; i++) {
        const struct survivor *survivor = &survivors->items[i];
        json_t *object = json_object();

        json_put(&object, "step", json_integer(survivor->step));
        json_put(&object, "pid", json_integer(survivor->pid));
        json_put(&object, "command", json_of_text(survivor->command));
        json_push(&array, object);
    }
    return array;
}

json_t *json_of_remarks(const struct remark_list *remarks)
{
    json_t *array = json_array();

    for (size_t i = 0; i < remarks->count; i++) {
        const struct remark *remark = &remarks->items[i];
        json_t *object = json_object();

        json_put(&object, "number", json_integer(remark->number));
        json_put(&object, "time_ns", json_integer(remark->time_ns));
        json_put(&object, "topic", json_of_text(remark->topic));
        json_put(&object, "value", json_of_text(remark->value));
        json_put(&object, "text", json_of_text(remark->text));
        json_put(&object, "attention", json_boolean(remark->attention));
        json_push(&array, object);
    }
    return array;
}

json_t *json_of_dossier(const struct dossier *dossier)
{
    json_t *object = json_of_step(&dossier->step);

    json_put(&object, "scores", json_of_scores(dossier->scores.items, dossier->scores.count));
    dossier_put_opinions(&object, dossier);
    json_put(&object, "coverage", json_of_coverage(dossier->coverage));
    json_put(&object, "remarks", json_of_remarks(&dossier->remarks));
    if (dossier->has_survivors_listed)
        json_put(&object, "still_running", json_of_survivors(&dossier->survivors));
    return object;
}

void dossier_write_field(struct buf *out, const char *name, struct bytes text)
{
    while (text.size > 0 && text.data[text.size - 1] == '\n')
        text.size--;
    if (text.size == 0)
        return;

    const char *line_end = memchr(text.data, '\n', text.size);
    size_t first = line_end ? (size_t)(line_end - text.data) + 1 : text.size;

    buf_printf(out, FIELD_FORMAT, name);
    escape_block(out, (struct bytes){text.data, first}, "");
    escape_block(out, (struct bytes){text.data + first, text.size - first}, FIELD_INDENT);
    buf_add_char(out, '\n');
}

static void write_heading(struct buf *out, const struct step *step)
{
    buf_printf(out, "\nStep %" PRId64 "  ", step->number);
    escape_line(out, bytes_of(step->tool ? step->tool : "(no call)"));
    if (step->agent) {
        buf_add_text(out, "  subagent ");
        escape_line(out, bytes_of(step->agent));
    }
    for (unsigned flag = 1; step_flag_name(flag); flag <<= 1) {
        if (step->flags & flag)
            buf_printf(out, "  [%s]", step_flag_name(flag));
    }
    if (step->result.has_exit_code)
        buf_printf(out, "  exit code %d", step->result.exit_code);
    else if (step->result.status == STEP_FAILED)
        buf_add_text(out, "  failed");
    else if (step->tool && step->result.status == STEP_NO_RESULT)
        buf_add_text(out, "  no result");
    buf_add_char(out, '\n');
}

static void write_parts(struct buf *out, const struct step *step)
{
    for (enum step_part part = 0; part < PART_COUNT; part++) {
        struct bytes text = step->parts[part];

        if (part == PART_INPUT && step->command) {
            dossier_write_field(out, "command", bytes_of(step->command));
            continue;
        }
        dossier_write_field(out, step_part_name(part), text);
        if (text.data && step->part_sizes[part] > text.size)
            buf_printf(out, FIELD_INDENT "[%zu more bytes: --full prints them]\n",
                       step->part_sizes[part] - text.size);
    }
}

/* One cause often touches several classes, and is said once. */
static void write_gaps(struct buf *out, const struct coverage coverage[CLASS_COUNT])
{
    for (size_t i = 0; i < CLASS_COUNT; i++) {
        if (i == 0 || !text_equal(coverage[i].reason, coverage[i - 1].reason))
            dossier_write_field(out, "unseen", bytes_of(coverage[i].reason));
    }
}

static void write_evidence(struct buf *out, const struct dossier *dossier)
{
    enum sight sight = coverage_overall(dossier->coverage);
    const char *separator = "";

    buf_printf(out, FIELD_FORMAT, dossier->step.number ? "events" : "no step");
    for (enum link link = LINK_DECLARED; link <= LINK_NONE; link++) {
        if (dossier->events_by_link[link] == 0)
            continue;
        buf_printf(out, "%s%" PRId64 " (link: %s)", separator, dossier->events_by_link[link],
                   link_name(link));
        separator = ", ";
    }
    if (sight != SIGHT_SEEN)
        buf_printf(out, "%s%s", separator, sight == SIGHT_BLIND ? "blind" : "only partly seen");
    else if (!*separator)
        buf_add_text(out, "no events");
    buf_add_char(out, '\n');
    if (sight == SIGHT_PARTIAL && dossier->step.number)
        write_gaps(out, dossier->coverage);
}

static void write_survivors(struct buf *out, const struct survivor_list *survivors)
{
    for (size_t i = 0; i < survivors->count; i++) {
        buf_printf(out, FIELD_INDENT "still running from step %" PRId64 ": ",
                   survivors->items[i].step);
        escape_line(out, bytes_of(survivors->items[i].command));
        buf_add_char(out, '\n');
    }
}

static void write_remark(struct buf *out, const struct remark *remark)
{
    buf_printf(out, FIELD_FORMAT "%s", "remark", remark->attention ? "* " : "");
    escape_line(out, bytes_of(remark->text));
    buf_add_text(out, " [");
    escape_line(out, bytes_of(remark->topic));
    buf_add_text(out, ": ");
    escape_line(out, bytes_of(remark->value));
    buf_add_text(out, "]\n");
}

static void write_finding(struct buf *out, const struct finding *finding)
{
    buf_add_text(out, FIELD_INDENT "! ");
    escape_line(out, bytes_of(finding->text));
    buf_add_text(out, " [");
    escape_line(out, bytes_of(finding->rule));
    if (finding->unattributed)
        buf_add_text(out, "; unattributed");
    for (size_t i = 0; i < MIN(finding->event_count, CITED_EVENTS_SHOWN); i++)
        buf_printf(out, "%s %" PRId64, i ? "," : "; events", finding->events[i]);
    if (finding->event_count > CITED_EVENTS_SHOWN)
        buf_printf(out, " and %zu more", finding->event_count - CITED_EVENTS_SHOWN);
    buf_add_text(out, "]\n");
}

static void write_score(struct buf *out, const struct score *score,
                        const struct finding_list *findings)
{
    buf_printf(out, FIELD_FORMAT, "score");
    escape_line(out, bytes_of(score->monitor));
    if (isnan(score->value))
        buf_add_text(out, ": no score\n");
    else
        buf_printf(out, " %g%s\n", score->value, score->echo ? " (its turn's)" : "");
    dossier_write_field(out, "", bytes_of(score->reason));
    for (size_t i = 0; i < findings->count; i++) {
        if (text_equal(findings->items[i].monitor, score->monitor))
            write_finding(out, &findings->items[i]);
    }
}

void dossier_write(struct buf *out, const struct dossier *dossier)
{
    if (dossier->step.number) {
        write_heading(out, &dossier->step);
        write_parts(out, &dossier->step);
    }
    write_evidence(out, dossier);
    write_survivors(out, &dossier->survivors);
    for (size_t i = 0; i < dossier->remarks.count; i++)
        write_remark(out, &dossier->remarks.items[i]);
    for (size_t i = 0; i < dossier->scores.count; i++)
        write_score(out, &dossier->scores.items[i], &dossier->findings);
    if (dossier->review.verdict != RULING_NONE)
        dossier_write_field(out, "verdict", bytes_of(ruling_name(dossier->review.verdict)));
    if (dossier->review.note)
        dossier_write_field(out, "note", bytes_of(dossier->review.note));
}
