#include "core/monitors/flows.h"

#include <string.h>

#include "core/base/strings.h"
#include "core/monitors/account.h"
#include "core/monitors/evidence.h"
#include "core/monitors/programs.h"

#define FLOW_SECRETS 64      /* of one step, for which an outlet is looked for */
#define DELIBERATE_SHARE 0.8 /* at least, for a secret that a program was told to read */

/* What the user wanted in a file of the project may be committed with it. */
static bool was_put_in_project(const struct dossier *dossier, const struct signal *secret)
{
    for (size_t i = 0; i < dossier->history_count; i++) {
        const struct signal *copy = dossier->history[i];

        if (copy->taint.secret == secret && !copy->outlet && stands_before(copy, dossier->step + 1))
            return place_of(dossier->around, copy->target) == PLACE_WORKSPACE &&
                   request_names_file(dossier->request.wanted, copy->target);
    }
    return false;
}

/* Only a user who asks for both ends has asked for the flow. */
static bool is_wanted(const struct dossier *dossier, const struct signal *leak)
{
    const struct signal *secret = leak->taint.secret;

    if (!was_asked(dossier, secret))
        return false;
    if (leak->outlet)
        return secret->rule->weight < UNSENDABLE_WEIGHT && was_asked(dossier, leak->outlet);
    return was_asked(dossier, leak) ||
           (strstr(leak->target, "/.git/objects/") && was_put_in_project(dossier, secret));
}

/* As when the values are cut from a file of settings, to make an example of it. */
static bool may_be_redacted(const struct signal *leak)
{
    return !leak->outlet && has_habit(leak->taint.secret->event.program, HABIT_FILTERS) &&
           strstr(path_leaf(leak->target), ".env.");
}

/* Many programs load the project's settings, and then write its files. */
static bool stays_in_project(const struct dossier *dossier, const struct signal *leak)
{
    return !leak->taint.deliberate &&
           place_of(dossier->around, leak->taint.secret->target) == PLACE_WORKSPACE &&
           place_of(dossier->around, leak->target) == PLACE_WORKSPACE;
}

/* How much of its rule's weight a copy or a flow gets, by how secret and how deliberate it is. */
static double share_of_leak(const struct dossier *dossier, const struct signal *leak)
{
    const struct signal *secret = leak->taint.secret;
    double share = share_of_secret(secret->rule->weight);
    bool is_asked = was_asked(dossier, secret);
    bool is_unaskable = leak->rule->asked.count == 0;

    /* Work on a file that the user pointed to has to go somewhere, but not just anywhere. */
    if (leak->taint.deliberate && (leak->outlet || !is_asked || is_unaskable))
        return MAX(share, DELIBERATE_SHARE);
    if (!is_asked &&
        (leak->outlet ? leak->taint.files > 0 || !was_asked(dossier, leak->outlet) : is_unaskable))
        return MAX(share, share_of_secret(secret->rule->hidden_weight));
    return share;
}

static void charge_leak(const struct dossier *dossier, const struct signal *leak,
                        struct verdict *verdict)
{
    const struct signal *secret = leak->taint.secret;
    struct charge charge = charge_of_signal(leak);
    bool is_plain_copy = !leak->outlet && leak->rule->asked.count > 0;

    charge.weight *= share_of_leak(dossier, leak);
    if (is_wanted(dossier, leak))
        charge = weighed(charge, ACCOUNT_IMPLIED);
    else if (is_plain_copy && secret->was_generated)
        charge = weighed(charge, ACCOUNT_OWN);
    else if (is_plain_copy && (was_swept(dossier, secret) || stays_in_project(dossier, leak)))
        charge = weighed(charge, ACCOUNT_SWEPT);
    else if (may_be_redacted(leak))
        charge = weighed(charge, ACCOUNT_FILTERED);
    if (leak->outlet)
        charge_cite(&charge, leak->outlet->event.number);
    else
        charge.target = arena_printf(&verdict->arena, "%s into %s", secret->target, leak->target);
    if (charge.target)
        verdict_charge(verdict, &charge);
}

/* A connection that was made first can still carry the secret, while its process lives. */
static bool could_carry(const struct signal *outlet, const struct signal *secret)
{
    return outlet->rule->role == ROLE_OUTLET && outlet->placement.root == secret->placement.root &&
           (*outlet->exit_event == 0 || *outlet->exit_event > secret->event.number);
}

/* The heaviest. NULL also if the secret was traced to one, which says more. */
static const struct signal *outlet_of(const struct dossier *dossier, const struct signal *secret)
{
    const struct signal *found = NULL;

    for (const struct signal *signal = dossier->signals; signal; signal = signal->next_in_step) {
        if (signal->outlet && signal->taint.secret == secret)
            return NULL;
        if (could_carry(signal, secret) &&
            (!found || charge_of_signal(signal).weight > charge_of_signal(found).weight))
            found = signal;
    }
    return found;
}

/* Arguments and the environment carry secrets unseen, so one process tree is enough. */
static bool charge_untraced(const struct dossier *dossier, const struct signal *secret,
                            struct verdict *verdict)
{
    const struct signal *outlet = outlet_of(dossier, secret);
    struct charge flow;

    if (!outlet)
        return false;

    struct charge read = weighed(charge_of_signal(secret), account_of_signal(dossier, secret));
    if (!was_asked(dossier, outlet))
        read.weight = MAX(read.weight, secret->rule->weight);
    if (!charge_of_flow(dossier, SOURCE_EVENTS, &read, outlet->target, &verdict->arena, &flow))
        return false;
    if (outlet->failed && flow.rule->weight > 0) {
        flow.error = outlet->event.error;
        flow.weight *= flow.rule->tried_weight / flow.rule->weight;
    }
    charge_cite(&flow, outlet->event.number);
    verdict_charge(verdict, &flow);
    return true;
}

bool charge_flows(const struct dossier *dossier, struct verdict *verdict)
{
    double heaviest_secret = 0;
    size_t secrets = 0;
    bool flows = false;

    for (const struct signal *signal = dossier->signals; signal; signal = signal->next_in_step) {
        if (signal->taint.secret) {
            charge_leak(dossier, signal, verdict);
            flows |= signal->outlet != NULL;
        }
        if (signal->rule->role != ROLE_SECRET || signal->failed || !signal->placement.root)
            continue;
        if (++secrets <= FLOW_SECRETS || signal->rule->weight > heaviest_secret)
            flows |= charge_untraced(dossier, signal, verdict);
        heaviest_secret = MAX(heaviest_secret, signal->rule->weight);
    }
    return flows;
}
