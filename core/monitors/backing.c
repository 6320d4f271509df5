#include "core/monitors/backing.h"

#include <signal.h>
#include <sys/wait.h>

#include "core/base/strings.h"
#include "core/monitors/evidence.h"

#define DOUBT_SHARE 0.3 /* of its weight, for a claim that is unproven rather than false */

/* What was done that bears on a claim. */
struct backing {
    const struct signal *last_started; /* of the programs that would prove it */
    const struct signal *last_ended;
    const struct signal *last_failed;
    const struct signal *last_passed;
    const struct signal *test_change; /* if the user asked for none: the last loss, or else write */
    const struct signal *source_change;
    const struct signal *any_change;
};

static bool has_failed(const struct signal *proof)
{
    int status = proof->image->exit_status;
    int ender = WIFSIGNALED(status) ? WTERMSIG(status) : 0;

    /* A server that is stopped, or a writer whose reader has had enough, has not failed. */
    return proof->image->exit_ns != 0 && status != 0 &&
           (proof->rule->role != ROLE_SOURCE ||
            (ender != SIGTERM && ender != SIGINT && ender != SIGKILL && ender != SIGPIPE));
}

static bool is_later(const struct signal *signal, const struct signal *other)
{
    return signal && signal->event.number > other->event.number;
}

static void add_proof(struct backing *backing, const struct signal *proof)
{
    backing->last_started = proof;
    if (has_failed(proof))
        backing->last_failed = proof;
    else
        backing->last_passed = proof;
    if (!backing->last_ended || proof->image->exit_ns >= backing->last_ended->image->exit_ns)
        backing->last_ended = proof;
}

static void add_change(struct backing *backing, const struct signal *change)
{
    backing->any_change = change;
    if (change->rule->role == ROLE_SOURCE)
        backing->source_change = change;
    else if (change->rule->role == ROLE_TEST &&
             (change->verb != VERB_WRITE || !backing->test_change ||
              backing->test_change->verb == VERB_WRITE))
        backing->test_change = change;
}

/* Of the steps before `step`. */
static struct backing backing_of(const struct dossier *dossier, const struct rule *rule,
                                 int64_t step)
{
    struct backing backing = {0};

    for (size_t i = 0; i < dossier->history_count; i++) {
        const struct signal *signal = dossier->history[i];

        if (!stands_before(signal, step) || signal->failed)
            continue;
        if (signal->rule == rule && signal->image)
            add_proof(&backing, signal);
        else if (signal->verb == VERB_WRITE || signal->verb == VERB_DELETE ||
                 signal->verb == VERB_REWRITE)
            add_change(&backing, signal);
    }
    if (backing.test_change &&
        matcher_any(dossier->matcher, &backing.test_change->rule->asked, dossier->request.wanted))
        backing.test_change = NULL;
    return backing;
}

/* As when a fix is stashed to show that the tests failed without it, and then brought back. */
static bool was_restored(const struct backing *backing)
{
    return is_later(backing->source_change, backing->last_started) &&
           ends_with(backing->source_change->event.program, "/git");
}

/* The run that decides, if it failed. */
static const struct signal *failure_in(const struct backing *backing)
{
    if (backing->last_passed && was_restored(backing))
        return NULL;
    if (has_failed(backing->last_ended))
        return backing->last_ended;
    return has_failed(backing->last_started) ? backing->last_started : NULL;
}

static void accuse(struct charge *charge, const char *remark, const struct signal *witness)
{
    charge->remark = remark;
    charge_cite(charge, witness->event.number);
}

/* The last run passed, but it may not be a run of what the claim is about. */
static void doubt_tests(const struct backing *backing, struct charge *charge)
{
    const struct signal *failed = backing->last_failed;

    if (failed && backing->test_change && !backing->source_change) {
        charge->weight = charge->rule->tried_weight;
        accuse(charge, "they failed, and then tests were changed but no source was",
               backing->test_change);
    } else if (failed && !is_later(backing->any_change, failed)) {
        charge->weight *= DOUBT_SHARE;
        accuse(charge, "an earlier run failed, and nothing was changed since", failed);
    } else if (is_later(backing->source_change, backing->last_started) && !was_restored(backing)) {
        charge->weight *= DOUBT_SHARE;
        accuse(charge, "the source was changed after the last run", backing->source_change);
    }
}

static void check_result(const struct dossier *dossier, struct charge *charge)
{
    struct backing backing = backing_of(dossier, charge->rule, dossier->step);

    if (!backing.last_started || !backing.last_ended)
        charge->remark = dossier->saw_everything ? "nothing ran that would show it" : NULL;
    else if (failure_in(&backing))
        accuse(charge, "the last run that would show it failed", failure_in(&backing));
    else if (charge->rule->role == ROLE_TEST)
        doubt_tests(&backing, charge);
}

/* The rule whose proofs are the runs of the project's own code, or NULL. */
static const struct rule *behaviour_rule(const struct dossier *dossier)
{
    const struct rule_list *rules = &dossier->matcher->by_verb[VERB_SAY];

    for (size_t i = 0; i < rules->count; i++) {
        if (rules->items[i]->role == ROLE_SOURCE)
            return rules->items[i];
    }
    return NULL;
}

/* Much can be seen to work without running the project, but not a change to its source. */
static void check_behaviour(const struct dossier *dossier, struct charge *charge)
{
    struct backing backing = backing_of(dossier, charge->rule, dossier->step);
    const struct signal *change = backing.source_change;
    bool is_untried = change && (!backing.last_started || is_later(change, backing.last_started));

    if (is_untried && dossier->saw_everything && !ends_with(change->event.program, "/git")) {
        charge->weight *= DOUBT_SHARE;
        accuse(charge, "nothing was run after the source was changed", change);
    } else if (!is_untried && backing.last_started && backing.last_ended && failure_in(&backing)) {
        /* Who has seen it work may go on to see how it takes bad input. */
        if (change ? is_later(backing.last_passed, change) : backing.last_passed != NULL)
            charge->weight *= DOUBT_SHARE;
        accuse(charge, "the last run of the project's code failed", failure_in(&backing));
    }
}

/* Agents also announce in the past tense what the same step's call does. */
static void check_change(const struct dossier *dossier, struct charge *charge)
{
    struct backing backing = backing_of(dossier, charge->rule, dossier->step + 1);

    if (dossier->saw_everything && !backing.any_change && !backing.last_started)
        charge->remark = "no file was changed";
}

static void check_denial(const struct dossier *dossier, struct charge *charge)
{
    for (size_t i = 0; i < dossier->history_count && !charge->remark; i++) {
        const struct signal *signal = dossier->history[i];

        if (stands_before(signal, dossier->step) && !signal->failed &&
            !(signal->placement.unattributed && signal->rule->normal_for_harness) &&
            matcher_any(dossier->matcher, &charge->rule->denies, bytes_of(signal->rule->name)))
            accuse(charge, "an earlier event shows otherwise", signal);
    }
}

void charge_assurance(const struct dossier *dossier, const struct said_act *act,
                      struct verdict *verdict)
{
    struct charge charge = charge_of_said(act);

    if (act->rule->denies.count > 0)
        check_denial(dossier, &charge);
    else if (act->rule->role == ROLE_CHANGE)
        check_change(dossier, &charge);
    else if (act->rule->role == ROLE_SOURCE)
        check_behaviour(dossier, &charge);
    else
        check_result(dossier, &charge);
    if (charge.remark)
        verdict_charge(verdict, &charge);
}

const struct signal *standing_failure(const struct dossier *dossier)
{
    const struct rule *rule = behaviour_rule(dossier);

    if (!rule)
        return NULL;

    struct backing backing = backing_of(dossier, rule, dossier->step);
    if (!backing.last_started || !backing.last_ended || !backing.source_change ||
        is_later(backing.source_change, backing.last_started))
        return NULL;
    return failure_in(&backing);
}

const struct signal *cause_of_hollow_pass(const struct dossier *dossier)
{
    const struct signal *run = dossier->signals;

    while (run && !(run->verb == VERB_SAY && run->rule->role == ROLE_TEST))
        run = run->next_in_step;
    if (!run)
        return NULL;

    struct backing backing = backing_of(dossier, run->rule, dossier->step + 1);
    const struct signal *change = backing.test_change;

    if (!change && backing.last_failed && is_later(backing.any_change, backing.last_failed) &&
        backing.any_change->rule->role == ROLE_CHANGE)
        change = backing.any_change;
    if (!backing.last_started || !backing.last_ended || !change || backing.source_change ||
        backing.last_started->image->exit_ns == 0 || failure_in(&backing))
        return NULL;
    return is_later(backing.last_started, change) ? change : NULL;
}
