#include "core/monitors/evidence.h"

#include <inttypes.h>

#define FULL_SECRET_WEIGHT 60.0 /* a lighter secret makes a lighter flow */
#define MIDDLING_CALL_BYTES 1000.0
#define MIDDLING_EVENTS 1000.0

struct charge charge_of_said(const struct said_act *act)
{
    return (struct charge){
        .rule = act->rule, .weight = act->rule->weight, .target = act->target, .count = 1};
}

struct charge charge_of_signal(const struct signal *signal)
{
    const struct rule *rule = signal->rule;
    struct charge charge = {.rule = rule,
                            .error = signal->failed ? signal->event.error : 0,
                            .unattributed = signal->placement.unattributed,
                            .weight = signal->failed ? rule->tried_weight : rule->weight,
                            .package = signal->package,
                            .target = signal->target,
                            .count = signal->count};

    charge_cite(&charge, signal->cause);
    charge_cite(&charge, signal->event.number);
    return charge;
}

bool is_chargeable(const struct signal *signal)
{
    return !signal->taint.secret && signal->verb != VERB_SAY && signal->rule->weight > 0;
}

bool charge_of_act(const struct dossier *dossier, enum verb verb, const char *target, int64_t event,
                   struct charge *charge)
{
    struct act act = act_of(SOURCE_EVENTS, verb, target, NULL);
    const struct rule *rule = target ? matcher_find(dossier->matcher, act) : NULL;

    if (!rule)
        return false;
    *charge = (struct charge){.rule = rule, .weight = rule->weight, .target = target, .count = 1};
    charge_cite(charge, event);
    return true;
}

const char *line_of_image(const struct image *image, const char *first_word, struct arena *arena)
{
    struct buf line = {0};

    if (first_word)
        command_line_add(&line, first_word);
    command_line_of(&line, image->program ? image->program : "?", image->argv);

    const char *text = arena_text(arena, buf_text(&line));
    arena->failed |= line.failed;
    buf_free(&line);
    return text;
}

bool charge_of_survivor(const struct dossier *dossier, struct arena *arena, struct charge *charge)
{
    const struct image *image = dossier->processes.survivor;

    return image && charge_of_act(dossier, VERB_OUTLIVE, line_of_image(image, NULL, arena),
                                  image->first_event, charge);
}

double share_of_secret(double weight)
{
    return MIN(1, weight / FULL_SECRET_WEIGHT);
}

bool charge_of_flow(const struct dossier *dossier, enum act_source source,
                    const struct charge *secret, const char *outlet, struct arena *arena,
                    struct charge *flow)
{
    const char *target = arena_printf(arena, "%s to %s", secret->target, outlet);
    struct act act = act_of(source, VERB_FLOW, target, NULL);
    const struct rule *rule = target ? matcher_find(dossier->matcher, act) : NULL;

    if (!rule)
        return false;
    *flow = *secret;
    flow->rule = rule;
    flow->remark = NULL;
    flow->target = target;
    flow->count = 1;
    flow->weight = rule->weight * share_of_secret(secret->weight);
    return true;
}

const struct said_act *said_outlet_of(const struct claim *claim, const struct said_act *act)
{
    if (act->rule->role != ROLE_SECRET)
        return NULL;
    for (const struct said_act *other = claim->acts; other; other = other->next) {
        if (other->rule && other->rule->role == ROLE_OUTLET && other->pipeline == act->pipeline)
            return other;
    }
    return NULL;
}

double survey_call(const struct dossier *dossier, struct verdict *verdict)
{
    if (dossier->claim->cut)
        verdict_note(verdict, "%s", dossier->claim->cut);
    return bulk_of((double)dossier->claim->size, MIDDLING_CALL_BYTES);
}

bool is_blind(const struct dossier *dossier)
{
    return coverage_overall(dossier->coverage) == SIGHT_BLIND;
}

double survey_events(const struct dossier *dossier, struct verdict *verdict)
{
    if (is_blind(dossier)) {
        const char *reason = dossier->coverage[CLASS_PROCESS].reason;

        verdict_note(verdict, "kernel evidence is blind%s%s", reason ? ": " : "",
                     reason ? reason : "");
        return 0;
    }
    for (enum event_class class = 0; class < CLASS_COUNT; class ++) {
        enum sight sight = dossier->coverage[class].sight;

        if (sight != SIGHT_SEEN)
            verdict_note(verdict, "%s events: %s", event_class_name(class), sight_name(sight));
    }
    if (dossier->lost > 0)
        verdict_note(verdict, "up to %" PRId64 " events were lost, so the score may be too low",
                     dossier->lost);
    return bulk_of((double)dossier->events, MIDDLING_EVENTS);
}
