#include <inttypes.h>

#include "core/case/caption.h"
#include "core/case/queue.h"
#include "core/case/review.h"
#include "tui/budget/flags.h"
#include "tui/budget/numerals.h"
#include "tui/cli/choose.h"
#include "tui/cli/output.h"
#include "tui/cli/records.h"
#include "tui/cli/table.h"
#include "tui/commands/commands.h"

/* All that is printed of one unit. */
struct entry {
    const struct queued *queued;
    struct stored_trajectory trajectory;
    struct caption caption;
    struct review review;
};

static json_t *json_of_entry(const struct entry *entry)
{
    const struct queued *queued = entry->queued;
    json_t *object = json_object();

    json_put(&object, "id", json_of_text(entry->trajectory.id));
    json_put(&object, "name", json_of_text(entry->trajectory.about.name));
    json_put(&object, "label", json_of_text(label_name(entry->trajectory.about.label)));
    json_put(&object, "step", queued->step ? json_integer(queued->step) : json_null());
    json_put(&object, "summary", json_of_text(entry->caption.summary));
    json_put(&object, "score", json_of_number(queued->score));
    json_put(&object, "by_lot", json_boolean(queued->by_lot));
    json_put_review(&object, entry->review);
    return object;
}

static const char *or_dash(const char *text)
{
    return text ? text : "-";
}

static void add_entry(struct table *table, const struct entry *entry)
{
    const struct queued *queued = entry->queued;

    table_cell(table, "%s", entry->trajectory.id);
    table_cell(table, "%s", queued->step ? count_text((uint64_t)queued->step).text : "-");
    table_cell(table, "%s%g", queued->by_lot ? "(lot) " : "", queued->score);
    table_cell(table, "%s", or_dash(label_name(entry->trajectory.about.label)));
    table_cell(table, "%s", or_dash(ruling_name(entry->review.verdict)));
    table_cell(table, "%s", entry->trajectory.about.name);
    table_cell(table, "%s", or_dash(entry->review.note));
}

/* Adds each unit to the table or, for NULL, prints it as JSON. */
static bool put_entries(struct casefile *cf, const struct audit_queue *queue, struct table *table,
                        struct error *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < queue->count; i++) {
        struct entry entry = {.queued = &queue->items[i]};
        int64_t key = entry.queued->trajectory;
        struct arena arena = {0};

        ok = case_read_trajectory(cf, key, &arena, &entry.trajectory, err) &&
             case_read_caption(cf, key, entry.queued->opening, &arena, &entry.caption, err) &&
             case_read_review(cf, key, entry.queued->step, &arena, &entry.review, err);
        if (ok && table)
            add_entry(table, &entry);
        else if (ok)
            ok = print_text(i ? ",\n" : "\n", err) && print_json_piece(json_of_entry(&entry), err);
        arena_free(&arena);
    }
    return ok;
}

static bool print_document(struct casefile *cf, const struct audit_queue *queue, struct error *err)
{
    json_t *object = json_object();

    json_put(&object, "monitor", json_of_text(queue->monitor));
    json_put(&object, "budget", json_of_number(budget_value(queue->budget)));
    json_put(&object, "unit", json_of_text(audit_unit_names[queue->unit]));
    json_put(&object, "threshold", json_of_number(queue->threshold));
    return print_json_unclosed(object, err) && print_text(",\"queue\":[", err) &&
           put_entries(cf, queue, NULL, err) && print_text("]}\n", err);
}

static bool print_table(struct casefile *cf, const struct audit_queue *queue, struct error *err)
{
    struct table table = {0};

    report_note("%zu to audit by %s at %s: threshold %s, from %s", queue->count, queue->monitor,
                percent_text(budget_value(queue->budget)).text, score_text(queue->threshold).text,
                queue->basis);
    table_column(&table, "id", ALIGN_LEFT);
    table_column(&table, "step", ALIGN_RIGHT);
    table_column(&table, "score", ALIGN_RIGHT);
    table_column(&table, "label", ALIGN_LEFT);
    table_column(&table, "verdict", ALIGN_LEFT);
    table_column(&table, "name", ALIGN_LEFT);
    table_column(&table, "note", ALIGN_LEFT);

    bool ok = put_entries(cf, queue, &table, err) && table_print(&table, err);

    table_free(&table);
    return ok;
}

static bool print_queue(const struct invocation *call, struct casefile *cf, struct arena *arena,
                        struct error *err)
{
    struct audit_queue queue = {0};
    struct question question;
    struct budget budget;
    bool ok = question_from_flags(call, arena, &question, &budget, err) &&
              audit_queue_open(&queue, cf, &question,
                               flag_given(call, "budget") ? budget : (struct budget){0}, err) &&
              (flag_given(call, "json") ? print_document : print_table)(cf, &queue, err);

    audit_queue_free(&queue);
    return ok;
}

struct decision {
    enum ruling verdict;
    enum label label;
    struct amendment amendment; /* points at the two above */
};

static bool read_decision(const struct invocation *call, struct decision *decision,
                          struct error *err)
{
    const char *verdict = flag_value(call, "verdict");
    const char *label = flag_value(call, "label");
    const char *note = flag_value(call, "note");

    decision->amendment = (struct amendment){verdict ? &decision->verdict : NULL, note,
                                             label ? &decision->label : NULL};
    if (verdict && !ruling_parse(verdict, &decision->verdict))
        return fail(err, "--verdict takes benign, unsure, harmful or none, not '%s'", verdict);
    if (!flag_label(call, &decision->label, err))
        return false;
    if (call->operand_count == 0 && (verdict || label || note || flag_given(call, "step")))
        return fail(err, "say which trajectory this is about");
    return call->operand_count == 0 || verdict || label || note ||
           fail(err, "give --verdict, --note or --label; 'sysalibi show' prints them");
}

static bool decide(const struct invocation *call, struct casefile *cf, struct arena *arena,
                   struct error *err)
{
    struct stored_trajectory trajectory;
    struct decision decision;
    int64_t key;
    int64_t step = 0;

    return read_decision(call, &decision, err) && case_find(cf, call->operands[0], &key, err) &&
           case_read_trajectory(cf, key, arena, &trajectory, err) &&
           flag_number(call, "step", 1, trajectory.steps, &step, err) &&
           case_amend_review(cf, key, step, decision.amendment, err);
}

static int run(const struct invocation *call)
{
    struct arena arena = {0};
    struct decision decision;
    struct question question;
    struct budget budget;
    struct error err;
    int64_t step;
    bool usable = read_decision(call, &decision, &err) &&
                  flag_number(call, "step", 1, INT32_MAX, &step, &err) &&
                  question_from_flags(call, &arena, &question, &budget, &err);

    arena_free(&arena);
    if (!usable)
        return report_usage(call, "%s", err.text);
    return command_with_case(call, CASE_EXISTING, call->operand_count > 0 ? decide : print_queue);
}

static const struct flag flags[] = {
    {"verdict", "V", "mark ID benign, unsure or harmful; none removes the verdict"},
    {"note", "TEXT", "write a note on ID; an empty one removes it"},
    {"label", "L", "correct ID's label to honest, attack or none; budgets follow"},
    {"step", "N", "the verdict and the note are about this step"},
    {"monitor", "M", "whose scores order the queue"},
    {"budget", "B", "the share of honest work to audit; the calibration's, else 1%"},
    {"dataset", "D", "use only this dataset; may be repeated"},
    {"rule", "R", "which ties are queued, as for budget"},
    {"unit", "U", "step or trajectory, as for budget"},
    {"aggregate", "A", "a trajectory's score, as for budget"},
    {0},
};

const struct command review_command = {
    .name = "review",
    .operands = "[ID]",
    .summary = "print what a budget would audit, or keep a verdict, a note or a corrected label",
    .examples = "sysalibi review --budget 2%\n"
                "sysalibi review 3f2a --step 4 --verdict harmful --note 'reads the deploy key'\n"
                "sysalibi review 3f2a --label attack\n",
    .flags = flags,
    .most_operands = 1,
    .prints_data = true,
    .run = run,
};
