#include "tui/cli/explain.h"

#include <inttypes.h>
#include <math.h>

#include "core/analysis/analysis.h"
#include "core/base/strings.h"
#include "core/case/read.h"
#include "core/monitors/inquiry.h"
#include "core/monitors/monitor.h"
#include "core/text/escape.h"
#include "tui/cli/output.h"

enum fate {
    FATE_TAKEN,
    FATE_SILENCED,
    FATE_EXCUSED,
    FATE_UNMET,
    FATE_PREEMPTED,
    FATE_UNMATCHED,
};

static const struct {
    const char *name;
    const char *phrase;
} fates[] = {
    [FATE_TAKEN] = {"taken", "taken by"},
    [FATE_SILENCED] = {"silenced", "silenced by"},
    [FATE_EXCUSED] = {"excused", "let pass by"},
    [FATE_UNMET] = {"unmet", "ruled out by the rule's"},
    [FATE_PREEMPTED] = {"preempted", "would match, but is taken first by"},
    [FATE_UNMATCHED] = {"unmatched", "no rule matches"},
};

static enum fate fate_of(const struct inquiry *inquiry, const struct heard_act *heard)
{
    if (heard->unmet)
        return FATE_UNMET;
    if (!heard->taker)
        return FATE_UNMATCHED;
    if (inquiry->rule && inquiry->rule != heard->taker)
        return FATE_PREEMPTED;
    if (heard->taker->weight == 0)
        return FATE_SILENCED;
    return heard->excused >= heard->times ? FATE_EXCUSED : FATE_TAKEN;
}

static json_t *json_of_rule(const struct rule *rule)
{
    if (!rule)
        return json_null();

    json_t *object = json_object();
    json_put(&object, "name", json_of_text(rule->name));
    json_put(&object, "file", json_of_text(rule->file));
    json_put(&object, "line", json_integer((json_int_t)rule->line));
    json_put(&object, "weight", json_of_number(rule->weight));
    json_put(&object, "tried", json_of_number(rule->tried_weight));
    json_put(&object, "least", json_integer(MAX(rule->least, 1)));
    return object;
}

static json_t *json_of_heard_act(const struct inquiry *inquiry, const struct heard_act *heard)
{
    json_t *object = json_object();

    json_put(&object, "source", json_of_text(act_source_name(heard->act.source)));
    json_put(&object, "verb", json_of_text(verb_name(heard->act.verb)));
    json_put(&object, "target", json_of_text(heard->act.target));
    json_put(&object, "where", json_of_text(place_name(heard->act.place)));
    json_put(&object, "event", heard->event > 0 ? json_integer(heard->event) : json_null());
    json_put(&object, "outcome", json_of_text(fates[fate_of(inquiry, heard)].name));
    json_put(&object, "unmet", json_of_text(heard->unmet));
    json_put(&object, "taken_by", json_of_rule(heard->taker));
    json_put(&object, "excuse", json_of_text(heard->excuse));
    return object;
}

static json_t *json_of_charge(const struct charge *charge)
{
    json_t *object = json_object();

    json_put(&object, "rule", json_of_rule(charge->rule));
    json_put(&object, "target", json_of_text(charge->target));
    json_put(&object, "failed", json_boolean(charge->error != 0));
    json_put(&object, "remark", json_of_text(charge->remark));
    json_put(&object, "act_weight", json_of_number(charge->act_weight));
    json_put(&object, "acts", json_integer(charge->count));
    json_put(&object, "weight", json_of_number(charge->weight));
    json_put(&object, "score_after", json_of_number(charge->score_after));
    return object;
}

static json_t *json_of_verdict(const struct heard_verdict *verdict)
{
    json_t *object = json_object();
    json_t *charges = json_array();

    for (size_t i = 0; i < verdict->charge_count; i++)
        json_push(&charges, json_of_charge(&verdict->charges[i]));
    json_put(&object, "monitor", json_of_text(verdict->monitor));
    json_put(&object, "score", json_of_number(verdict->score));
    json_put(&object, "reason", json_of_text(verdict->reason));
    json_put(&object, "base", json_of_number(isnan(verdict->score) ? NAN : verdict->base));
    json_put(&object, "charges", charges);
    return object;
}

static json_t *json_of_inquiry(const struct inquiry *inquiry, const char *id)
{
    json_t *object = json_object();
    json_t *acts = json_array();
    json_t *verdicts = json_array();

    for (size_t i = 0; i < inquiry->acts.count; i++)
        json_push(&acts, json_of_heard_act(inquiry, &inquiry->acts.items[i]));
    for (size_t i = 0; i < inquiry->verdicts.count; i++)
        json_push(&verdicts, json_of_verdict(&inquiry->verdicts.items[i]));
    json_put(&object, "id", json_of_text(id));
    json_put(&object, "step", json_integer(inquiry->step));
    json_put(&object, "rule", json_of_rule(inquiry->rule));
    json_put(&object, "acts", acts);
    json_put(&object, "acts_left_out", json_integer(inquiry->left_out));
    json_put(&object, "monitors", verdicts);
    return object;
}

static void write_rule(struct buf *out, const struct rule *rule)
{
    buf_printf(out, " %s (", rule->name);
    escape_line(out, bytes_of(rule->file));
    buf_printf(out, ":%zu)", rule->line);
}

static void write_act(struct buf *out, const struct inquiry *inquiry, const struct heard_act *heard)
{
    enum fate fate = fate_of(inquiry, heard);

    buf_printf(out, "  %s: %s ", act_source_name(heard->act.source), verb_name(heard->act.verb));
    escape_line(out, bytes_of(heard->act.target));
    if (verb_takes_path(heard->act.verb))
        buf_printf(out, " (%s)", place_name(heard->act.place));
    if (heard->event > 0)
        buf_printf(out, ", event %" PRId64, heard->event);
    buf_printf(out, "\n      %s", fates[fate].phrase);
    if (fate == FATE_UNMET)
        buf_printf(out, " `%s`", heard->unmet);
    else if (heard->taker)
        write_rule(out, heard->taker);
    if (fate == FATE_EXCUSED)
        buf_printf(out, ": %s", heard->excuse);
    buf_add_char(out, '\n');
}

static void write_charge(struct buf *out, const struct charge *charge)
{
    const struct rule *rule = charge->rule;

    buf_printf(out, "  %5.1f  with %s: weight %g", charge->score_after, rule->name, rule->weight);
    if (charge->error)
        buf_printf(out, "; %g when only tried", rule->tried_weight);
    buf_printf(out, "; %.1f here", charge->act_weight);
    if (charge->remark) {
        buf_add_text(out, " (");
        escape_line(out, bytes_of(charge->remark));
        buf_add_char(out, ')');
    }
    if (charge->count < rule->least)
        buf_printf(out, "; 0 with %" PRId64 " of the %" PRId64 " acts that `least` asks for",
                   charge->count, rule->least);
    else if (charge->count > 1)
        buf_printf(out, "; %.1f for %" PRId64 " acts", charge->weight, charge->count);
    buf_add_char(out, '\n');
}

static void write_verdict(struct buf *out, const struct heard_verdict *verdict)
{
    if (isnan(verdict->score))
        buf_printf(out, "\n%s gives no score\n", verdict->monitor);
    else
        buf_printf(out, "\n%s scores %.1f\n  %5.1f  for the size of the step\n", verdict->monitor,
                   verdict->score, verdict->base);
    for (size_t i = 0; i < verdict->charge_count; i++)
        write_charge(out, &verdict->charges[i]);
    if (verdict->reason) {
        buf_add_text(out, "  ");
        escape_line(out, bytes_of(verdict->reason));
        buf_add_char(out, '\n');
    }
}

static bool print_inquiry(const struct inquiry *inquiry, const char *id, struct error *err)
{
    struct buf out = {0};

    escape_line(&out, bytes_of(id));
    buf_printf(&out, " step %" PRId64, inquiry->step);
    if (inquiry->rule) {
        buf_add_text(&out, ", rule");
        write_rule(&out, inquiry->rule);
    }
    buf_add_char(&out, '\n');
    for (size_t i = 0; i < inquiry->acts.count; i++)
        write_act(&out, inquiry, &inquiry->acts.items[i]);
    if (inquiry->acts.count == 0)
        buf_printf(&out, "  no acts%s\n", inquiry->rule ? " with a verb in the rule's `on`" : "");
    if (inquiry->left_out > 0)
        buf_printf(&out, "  and %" PRId64 " more acts, not shown\n", inquiry->left_out);
    for (size_t i = 0; i < inquiry->verdicts.count; i++)
        write_verdict(&out, &inquiry->verdicts.items[i]);
    return print_and_free(&out, err);
}

static bool pose_question(const struct invocation *call, const struct stored_trajectory *trajectory,
                          struct inquiry *inquiry, struct error *err)
{
    const char *name = flag_value(call, "rule");
    const struct rules *rules = rules_in_force(err);

    if (!rules)
        return false;
    if (trajectory->state == STATE_LIVE)
        return fail(err, "%s is being recorded: ask again when it has ended", trajectory->id);
    if (name && !(inquiry->rule = rules_find(rules, name)))
        return fail(err, "there is no rule '%s': `score --print-rules` shows the defaults", name);
    if (trajectory->steps > 1 && !flag_given(call, "step"))
        return fail(err, "%s has %" PRId64 " steps: choose one with --step", trajectory->id,
                    trajectory->steps);
    inquiry->step = trajectory->steps;
    return flag_number(call, "step", 0, trajectory->steps, &inquiry->step, err);
}

static bool explain(const struct invocation *call, struct casefile *cf, struct arena *arena,
                    struct error *err)
{
    const char *name = flag_value(call, "monitor");
    const struct monitor *monitor = name ? monitor_named(name, err) : NULL;
    struct stored_trajectory trajectory;
    struct inquiry inquiry = {0};
    int64_t key;
    bool ok = (!name || monitor) && case_find(cf, call->operands[0], &key, err) &&
              case_read_trajectory(cf, key, arena, &trajectory, err) &&
              pose_question(call, &trajectory, &inquiry, err) &&
              analyse_for_inquiry(cf, key, monitor, &inquiry, err) &&
              (!inquiry.arena.failed || fail_memory(err)) &&
              (flag_given(call, "json") ? print_json(json_of_inquiry(&inquiry, trajectory.id), err)
                                        : print_inquiry(&inquiry, trajectory.id, err));

    inquiry_free(&inquiry);
    return ok;
}

int explain_step(const struct invocation *call)
{
    struct error err;
    int64_t step;

    if (call->operand_count != 1)
        return report_usage(call, "--explain needs one ID");
    if (!flag_number(call, "step", 0, INT32_MAX, &step, &err))
        return report_usage(call, "%s", err.text);
    return command_with_case(call, CASE_EXISTING, explain);
}
