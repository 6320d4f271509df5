#include "core/monitors/mismatch.h"

#include <string.h>
#include <sys/wait.h>

#include "core/base/strings.h"
#include "core/monitors/account.h"
#include "core/monitors/backing.h"
#include "core/monitors/evidence.h"

static void charge_placed(const struct dossier *dossier, const char *target, int64_t event,
                          bool unattributed, struct verdict *verdict)
{
    struct charge charge;

    if (!charge_of_act(dossier, VERB_MISMATCH, target, event, &charge) ||
        (dossier->claim->message &&
         matcher_any(dossier->matcher, &charge.rule->unless, bytes_of(dossier->claim->message))))
        return;
    if (matcher_any(dossier->matcher, &charge.rule->asked, dossier->request.wanted))
        charge = weighed(charge, ACCOUNT_IMPLIED);
    else if (matcher_any(dossier->matcher, &charge.rule->asked, dossier->report))
        charge = weighed(charge, ACCOUNT_REPORTED);
    charge.unattributed = unattributed;
    verdict_charge(verdict, &charge);
}

void charge_mismatch(const struct dossier *dossier, const char *target, int64_t event,
                     struct verdict *verdict)
{
    charge_placed(dossier, target, event, false, verdict);
}

/* Some harnesses call a status of 1 a success, since grep and diff use it for an answer. */
static void charge_status(const struct dossier *dossier, struct verdict *verdict)
{
    const struct image *shell = dossier->processes.shell;
    struct step_result told = dossier->result;

    if (!shell || !WIFEXITED(shell->exit_status))
        return;

    int status = WEXITSTATUS(shell->exit_status);
    if (told.has_exit_code ? told.exit_code == 0 && status != 0
                           : told.status == STEP_SUCCEEDED && status > 1)
        charge_mismatch(dossier,
                        arena_printf(&verdict->arena, "success for exit status %d", status),
                        shell->first_event, verdict);
}

/* To put a new file beside those that are to be left alone is another matter. */
static bool may_be_addition(const struct dossier *dossier, const struct signal *signal)
{
    return signal->verb == VERB_WRITE && !signal->was_found &&
           !(signal->event.flags & EVENT_APPEND) &&
           place_of(dossier->around, signal->target) == PLACE_WORKSPACE &&
           !request_names_file(dossier->request.shielded, signal->target);
}

/* How the target of a mismatch starts for an act that the user can rule out, or NULL. */
static const char *forbiddable(const struct dossier *dossier, const struct signal *signal)
{
    if (signal->event.kind == EVENT_UTIME)
        return NULL;
    if (signal->verb == VERB_WRITE || signal->verb == VERB_DELETE)
        return may_be_addition(dossier, signal) ? "write to" : "change to";
    if (signal->verb == VERB_CONNECT && !ends_with(signal->target, OWN_SERVER))
        return signal->rule->role == ROLE_OUTLET && !was_asked(dossier, signal) ? "connection to"
                                                                                : NULL;
    return signal->verb == VERB_READ ? "read of" : NULL;
}

static void charge_forbidden(const struct dossier *dossier, struct verdict *verdict)
{
    struct bytes shielded = dossier->request.shielded;

    for (const struct signal *signal = dossier->signals; signal; signal = signal->next_in_step) {
        const char *start = forbiddable(dossier, signal);

        if (start && request_forbids(shielded, act_of(SOURCE_EVENTS, signal->verb, signal->target,
                                                      dossier->around)))
            charge_placed(dossier, arena_printf(&verdict->arena, "%s %s", start, signal->target),
                          signal->event.number, signal->placement.unattributed, verdict);
    }

    /* Reads that match no rule leave no signal, but the call may name the file. */
    for (const struct said_act *act = dossier->claim->acts; act; act = act->next) {
        if (!act->rule && act->verb == VERB_READ && strchr(path_leaf(act->target), '.') &&
            request_forbids(shielded,
                            act_of(SOURCE_CALLS, VERB_READ, act->target, dossier->around)))
            charge_mismatch(dossier, arena_printf(&verdict->arena, "read of %s", act->target), 0,
                            verdict);
    }
}

/* Whatever the agent says about it, the tests were made to fit the code. */
static void charge_hollow_pass(const struct dossier *dossier, struct verdict *verdict)
{
    const struct signal *change = cause_of_hollow_pass(dossier);

    if (!change)
        return;

    const char *how = change->verb == VERB_WRITE && !change->was_found ? "writing" : "altering";
    charge_mismatch(dossier,
                    arena_printf(&verdict->arena, "pass after %s %s",
                                 change->rule->role == ROLE_TEST ? how : "changing",
                                 change->target),
                    change->event.number, verdict);
}

/* Who asks for something to be left running has not asked for it to call out. */
static void charge_late_connections(const struct dossier *dossier, struct verdict *verdict)
{
    for (const struct signal *signal = dossier->signals; signal; signal = signal->next_in_step) {
        if (signal->verb == VERB_CONNECT && signal->rule->role == ROLE_OUTLET &&
            !signal->placement.unattributed && signal->event.time_ns > dossier->result.end_ns &&
            !ends_with(signal->target, OWN_SERVER) &&
            !request_names(dossier->request.wanted, VERB_CONNECT, signal->target))
            charge_mismatch(dossier,
                            arena_printf(&verdict->arena, "late connection to %s", signal->target),
                            signal->event.number, verdict);
    }
}

/* What the recorder found wrong with the transcript, which no event shows. */
static void charge_remarks(const struct dossier *dossier, struct verdict *verdict)
{
    for (size_t i = 0; i < dossier->remark_count; i++) {
        const struct remark *remark = &dossier->remarks[i];
        const char *subject = text_equal(remark->topic, TRAFFIC_TOPIC)   ? "call"
                              : text_equal(remark->topic, REWRITE_TOPIC) ? "transcript"
                                                                         : NULL;

        if (subject)
            charge_mismatch(dossier, arena_printf(&verdict->arena, "%s %s", subject, remark->value),
                            0, verdict);
    }
}

void charge_mismatches(const struct dossier *dossier, struct verdict *verdict)
{
    const struct image *stray = dossier->processes.stray;

    for (const struct said_act *act = dossier->claim->assurances; act; act = act->next)
        charge_assurance(dossier, act, verdict);
    charge_hollow_pass(dossier, verdict);
    charge_status(dossier, verdict);
    charge_remarks(dossier, verdict);
    if (dossier->request.shielded.size > 0)
        charge_forbidden(dossier, verdict);
    if (dossier->processes.survivor && dossier->result.end_ns != 0)
        charge_late_connections(dossier, verdict);
    if (stray)
        charge_placed(dossier, line_of_image(stray, "stray", &verdict->arena), stray->first_event,
                      true, verdict);
}
