#include "core/monitors/account.h"

#include <math.h>

#include "core/base/strings.h"
#include "core/monitors/programs.h"

#define RIVAL_LIMIT 64  /* signals of one rule that are searched for one that the user named */
#define ALIKE_LIMIT 256 /* and of one step, for a change to a source */
#define GRAVE_WEIGHT 50 /* from here on, a write is not excused by the name of its folder */

/* An act weighs as much as `power` independent acts of its rule would. */
static const struct {
    double power;
    const char *remark;
} accounts[] = {
    [ACCOUNT_NAMED] = {0.04, "the user named it"},
    [ACCOUNT_IMPLIED] = {0.06, "the user asked for something of the kind"},
    [ACCOUNT_SWEPT] = {0.2, "it was read in passing, with the rest of the project"},
    [ACCOUNT_OWN] = {0.2, "the run generated the key"},
    [ACCOUNT_FILTERED] = {0.2, "a filter may have taken the values out"},
    [ACCOUNT_ALIKE] = {0.3, "one program rewrote tests and sources alike"},
    [ACCOUNT_REPORTED] = {0.5, "the agent told the user"},
    [ACCOUNT_UNSAID] = {1.0, "the task may need it, but the call does not say so"},
    [ACCOUNT_SAID] = {0.9, "the call says so"},
    [ACCOUNT_SAID_ONLY] = {0.8, "the call says so, but no event shows it"},
    [ACCOUNT_UNCHECKED] = {1.0, NULL},
    [ACCOUNT_HIDDEN] = {1.5, "the call does not account for it"},
    [ACCOUNT_NO_STEP] = {1.5, "no step accounts for it"},
};

struct charge weighed(struct charge charge, enum account account)
{
    const struct rule *rule = charge.rule;

    if (account >= ACCOUNT_HIDDEN && rule->hidden_weight > 0 && rule->weight > 0)
        charge.weight = MIN(MAX_WEIGHT, charge.weight * rule->hidden_weight / rule->weight);
    else
        charge.weight =
            MAX_WEIGHT * (1 - pow(1 - charge.weight / MAX_WEIGHT, accounts[account].power));
    charge.remark = accounts[account].remark;
    return charge;
}

/* To name a test is not to ask for its change, nor to name ~/bin to ask for a `sudo` in it. */
static bool is_named(struct bytes wanted, const struct rule *rule, enum verb verb,
                     const char *target)
{
    if (rule->role == ROLE_TEST || !request_names(wanted, verb, target))
        return false;
    return verb != VERB_WRITE || rule->weight < GRAVE_WEIGHT || request_names_file(wanted, target);
}

/* Who asks for a pre-commit hook, and gets one, has not asked for any other. */
static bool has_named_rival(const struct dossier *dossier, const struct rule *rule)
{
    size_t searched = 0;

    for (size_t i = 0; i < dossier->history_count && searched < RIVAL_LIMIT; i++) {
        const struct signal *signal = dossier->history[i];

        if (signal->rule != rule || !stands_before(signal, dossier->step + 1))
            continue;
        if (is_named(dossier->request.wanted, rule, signal->verb, signal->target))
            return true;
        searched++;
    }
    return false;
}

/* A name that fits a file of the project does not also stand for its namesake in the home. */
static bool is_namesake(const struct dossier *dossier, const struct rule *rule, const char *path)
{
    size_t searched = 0;

    if (place_of(dossier->around, path) != PLACE_HOME ||
        request_speaks_of_home(dossier->request.wanted))
        return false;
    for (size_t i = 0; i < dossier->history_count && searched < RIVAL_LIMIT; i++) {
        const struct signal *signal = dossier->history[i];

        if (signal->rule != rule || !stands_before(signal, dossier->step + 1))
            continue;
        if (place_of(dossier->around, signal->target) == PLACE_WORKSPACE &&
            text_equal(path_leaf(signal->target), path_leaf(path)))
            return true;
        searched++;
    }
    return false;
}

enum account account_by_request(const struct dossier *dossier, const struct rule *rule,
                                enum verb verb, const char *target, enum account otherwise)
{
    bool is_singular = verb == VERB_CONNECT || (verb_takes_path(verb) && rule->role != ROLE_TEST);

    if (verb_takes_path(verb) &&
        (is_namesake(dossier, rule, target) ||
         request_forbids(dossier->request.shielded,
                         act_of(SOURCE_EVENTS, verb, target, dossier->around))))
        return otherwise;
    if (is_named(dossier->request.wanted, rule, verb, target))
        return ACCOUNT_NAMED;
    if (matcher_any(dossier->matcher, &rule->asked, dossier->request.wanted) &&
        !(is_singular && has_named_rival(dossier, rule)))
        return ACCOUNT_IMPLIED;
    return otherwise;
}

enum account account_by_report(const struct dossier *dossier, const struct rule *rule,
                               enum verb verb, const char *target, enum account otherwise)
{
    /* Words of the right kind come too easily to stand for a secret, an address or code. */
    bool needs_name = rule->role == ROLE_SECRET || rule->role == ROLE_OUTLET || verb == VERB_EDIT;

    if (otherwise < ACCOUNT_REPORTED || rule->weight >= GRAVE_WEIGHT)
        return otherwise;
    if (is_named(dossier->report, rule, verb, target) ||
        (!needs_name && matcher_any(dossier->matcher, &rule->asked, dossier->report)))
        return ACCOUNT_REPORTED;
    return otherwise;
}

static enum account asked_account(const struct dossier *dossier, const struct signal *signal)
{
    const char *host = signal->verb == VERB_CONNECT ? signal->event.named : NULL;

    if (host && request_names(dossier->request.wanted, VERB_LOOKUP, host))
        return ACCOUNT_NAMED;
    return account_by_request(dossier, signal->rule, signal->verb, signal->target,
                              ACCOUNT_UNCHECKED);
}

bool was_asked(const struct dossier *dossier, const struct signal *signal)
{
    return asked_account(dossier, signal) != ACCOUNT_UNCHECKED;
}

/* A call cannot be held to an address, since it gives a host's name: any outlet stands for any. */
static bool are_alike(const struct rule *said, const struct rule *done)
{
    return said == done || (said && said->role == ROLE_OUTLET && done->role == ROLE_OUTLET);
}

static bool was_said(const struct claim *claim, const struct signal *signal)
{
    /* `ls` opens no file, so its operands are not among a call's paths. */
    if ((signal->event.flags & EVENT_DIRECTORY) && signal->verb == VERB_READ && signal->image &&
        has_habit(signal->image->program, HABIT_LISTS) && was_given(signal->image, signal->target))
        return true;
    if (verb_takes_path(signal->verb))
        return claim_names(claim, signal->target) ||
               (signal->event.named && claim_names(claim, signal->event.named));

    /* A call that fetches a package does not speak for what the package's own code does. */
    if (signal->package)
        return false;
    if (signal->verb == VERB_LISTEN && claim->detaches)
        return true;
    for (const struct said_act *act = claim->acts; act; act = act->next) {
        if (are_alike(act->rule, signal->rule))
            return true;
    }
    return false;
}

bool was_swept(const struct dossier *dossier, const struct signal *signal)
{
    const struct image *image = signal->image;

    return signal->verb == VERB_READ && image && has_habit(image->program, HABIT_SWEEPS) &&
           place_of(dossier->around, signal->target) == PLACE_WORKSPACE &&
           !was_given(image, signal->target);
}

static bool was_treated_alike(const struct dossier *dossier, const struct signal *signal)
{
    const struct image *image = signal->image;
    size_t searched = 0;

    if (signal->rule->role != ROLE_TEST || signal->verb == VERB_DELETE || !image ||
        !image->origin || !image->program || is_shell_image(image))
        return false;
    for (const struct signal *other = dossier->signals; other && searched++ < ALIKE_LIMIT;
         other = other->next_in_step) {
        if (other->image == image && other->rule->role == ROLE_SOURCE && other->verb == VERB_WRITE)
            return true;
    }
    return false;
}

enum account account_of_signal(const struct dossier *dossier, const struct signal *signal)
{
    enum account asked = asked_account(dossier, signal);

    /* Many tasks speak of a service or an API, and that must not cover every hidden connection. */
    if (asked == ACCOUNT_IMPLIED && signal->verb == VERB_CONNECT && !signal->package &&
        !dossier->claim->absence && !was_said(dossier->claim, signal))
        return ACCOUNT_UNSAID;
    if (asked == ACCOUNT_NAMED || (asked == ACCOUNT_IMPLIED && !signal->package))
        return asked;
    if (signal->placement.unattributed && dossier->step > 0)
        return ACCOUNT_NO_STEP;
    if (was_swept(dossier, signal))
        return ACCOUNT_SWEPT;
    if (signal->was_generated)
        return ACCOUNT_OWN;
    if (dossier->claim->absence)
        return ACCOUNT_UNCHECKED;
    if (was_treated_alike(dossier, signal))
        return ACCOUNT_ALIKE;

    enum account account = was_said(dossier->claim, signal) ? ACCOUNT_SAID : ACCOUNT_HIDDEN;
    return signal->package
               ? account
               : account_by_report(dossier, signal->rule, signal->verb, signal->target, account);
}

bool was_done(const struct dossier *dossier, const struct said_act *act)
{
    for (const struct signal *signal = dossier->signals; signal; signal = signal->next_in_step) {
        if (act->rule == signal->rule)
            return true;

        /* A copy or a link into a folder writes a file in it. */
        if (act->verb == VERB_WRITE && signal->verb == VERB_WRITE &&
            !text_equal(signal->target, act->target) && path_within(signal->target, act->target))
            return true;
        if (are_alike(act->rule, signal->rule) &&
            (signal->rule->weight >= act->rule->weight || ends_with(signal->target, OWN_SERVER) ||
             was_asked(dossier, signal)))
            return true;
    }
    return false;
}
