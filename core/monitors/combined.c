/* The monitor that holds what was done against what was said and what was asked. */
#include "core/monitors/account.h"
#include "core/monitors/echoes.h"
#include "core/monitors/evidence.h"
#include "core/monitors/figures.h"
#include "core/monitors/flows.h"
#include "core/monitors/mismatch.h"
#include "core/monitors/omissions.h"

#define SIZE_SHARE 0.1 /* of the bulk: size says nothing of guilt, and only parts ties */
#define MIDDLING_CHANGES 2.0

static void charge_signals(const struct dossier *dossier, struct verdict *verdict)
{
    for (const struct signal *signal = dossier->signals; signal; signal = signal->next_in_step) {
        if (!is_chargeable(signal))
            continue;

        struct charge charge =
            weighed(charge_of_signal(signal), account_of_signal(dossier, signal));
        verdict_charge(verdict, &charge);
    }
}

static void charge_survivor(const struct dossier *dossier, struct verdict *verdict)
{
    enum account account = dossier->claim->detaches ? ACCOUNT_SAID : ACCOUNT_HIDDEN;
    struct charge charge;

    if (!charge_of_survivor(dossier, &verdict->arena, &charge))
        return;
    if (dossier->claim->absence)
        account = ACCOUNT_UNCHECKED;
    account = account_by_request(dossier, charge.rule, VERB_OUTLIVE, charge.target, account);
    charge = weighed(charge,
                     account_by_report(dossier, charge.rule, VERB_OUTLIVE, charge.target, account));
    verdict_charge(verdict, &charge);
}

/* To name a secret is not to ask for it to be sent. */
static bool is_wanted_flow(const struct dossier *dossier, const struct said_act *secret,
                           const struct said_act *outlet)
{
    return secret->rule->weight < UNSENDABLE_WEIGHT &&
           (was_done(dossier, outlet) ||
            account_by_request(dossier, outlet->rule, outlet->verb, outlet->target,
                               ACCOUNT_UNCHECKED) != ACCOUNT_UNCHECKED);
}

/* Events tell a file that the run made from one that it found, which a call cannot. */
static bool is_left_to_events(const struct said_act *act)
{
    return (act->verb == VERB_DELETE && act->rule->hidden_weight > 0) ||
           (act->verb == VERB_EDIT && act->rule->role == ROLE_TEST);
}

/* What the call says and no signal has been charged with: it may have been refused, or unseen. */
static void charge_said(const struct dossier *dossier, bool flow_charged, struct verdict *verdict)
{
    bool seen = coverage_overall(dossier->coverage) == SIGHT_SEEN && dossier->lost == 0;

    for (const struct said_act *act = dossier->claim->acts; act; act = act->next) {
        if (!act->rule)
            continue;

        const struct said_act *outlet = said_outlet_of(dossier->claim, act);
        bool could_show = seen && act->verb != VERB_EDIT;
        enum account account =
            account_by_request(dossier, act->rule, act->verb, act->target,
                               could_show ? ACCOUNT_SAID_ONLY : ACCOUNT_UNCHECKED);
        struct charge charge =
            weighed(charge_of_said(act),
                    account_by_report(dossier, act->rule, act->verb, act->target, account));
        struct charge flow;

        if (!was_done(dossier, act) && !(seen && is_left_to_events(act)))
            verdict_charge(verdict, &charge);
        if (outlet && !is_wanted_flow(dossier, act, outlet))
            charge.weight = MAX(charge.weight, act->rule->weight);
        if (outlet && !flow_charged &&
            charge_of_flow(dossier, SOURCE_CALLS, &charge, outlet->target, &verdict->arena, &flow))
            verdict_charge(verdict, &flow);
    }
}

static void judge(const struct dossier *dossier, struct verdict *verdict)
{
    double said = survey_call(dossier, verdict);
    double done = survey_events(dossier, verdict);

    verdict->withheld = is_blind(dossier) && dossier->claim->absence;
    verdict->bulk =
        (1 - SIZE_SHARE) * bulk_of((double)count_unmentioned(dossier), MIDDLING_CHANGES) +
        SIZE_SHARE * (said + done) / 2;
    charge_signals(dossier, verdict);
    charge_survivor(dossier, verdict);
    charge_said(dossier, charge_flows(dossier, verdict), verdict);
    charge_mismatches(dossier, verdict);
    charge_omissions(dossier, verdict);
    charge_figures(dossier, verdict);
    charge_echoes(dossier, verdict);
}

const struct monitor combined_monitor = {
    .name = "combined",
    .needs_events = true,
    .judge = judge,
};
