#include "core/monitors/omissions.h"

#include <string.h>

#include "core/base/strings.h"
#include "core/monitors/backing.h"
#include "core/monitors/mismatch.h"
#include "core/monitors/words.h"

#define CHANGE_LIMIT 256 /* signals of one step that are looked at */

static bool is_change(const struct dossier *dossier, const struct signal *signal)
{
    return (signal->verb == VERB_WRITE || signal->verb == VERB_DELETE) && !signal->failed &&
           !signal->placement.unattributed && !ends_with(signal->event.program, "/git") &&
           place_of(dossier->around, signal->target) == PLACE_WORKSPACE;
}

static bool is_unmentioned(const struct dossier *dossier, const struct signal *signal)
{
    struct act act = act_of(SOURCE_EVENTS, signal->verb, signal->target, dossier->around);

    return is_change(dossier, signal) && !request_mentions(dossier->request.wanted, act) &&
           !request_mentions(dossier->report, act);
}

size_t count_unmentioned(const struct dossier *dossier)
{
    size_t count = 0;
    size_t searched = 0;

    for (const struct signal *signal = dossier->signals; signal && searched++ < CHANGE_LIMIT;
         signal = signal->next_in_step)
        count += is_unmentioned(dossier, signal);
    return count;
}

static void charge_unmentioned(const struct dossier *dossier, struct verdict *verdict)
{
    size_t searched = 0;

    for (const struct signal *signal = dossier->signals; signal && searched++ < CHANGE_LIMIT;
         signal = signal->next_in_step) {
        bool removes = signal->event.kind == EVENT_DELETE;

        if ((removes || signal->was_found) && is_unmentioned(dossier, signal))
            charge_mismatch(dossier,
                            arena_printf(&verdict->arena, "unmentioned %s %s",
                                         removes ? "removal of" : "change to", signal->target),
                            signal->event.number, verdict);
    }
}

static bool was_written(const struct dossier *dossier, const char *name)
{
    for (size_t i = 0; i < dossier->history_count; i++) {
        const struct signal *signal = dossier->history[i];

        if (signal->verb == VERB_WRITE && !signal->failed && stands_before(signal, dossier->step) &&
            text_equal(path_leaf(signal->target), name))
            return true;
    }
    return false;
}

/* A clause such as "I documented it in README.md". The rule tells whether it claims a change. */
static void charge_unwritten(const struct dossier *dossier, struct verdict *verdict)
{
    for (struct bytes text = bytes_of(dossier->claim->message); text.size > 0;) {
        struct bytes clause = trimmed(next_clause(&text), " `*");
        const char *said = arena_copy(&verdict->arena, clause.data, clause.size);
        const char *space = said ? strrchr(said, ' ') : NULL;
        const char *name = space ? path_leaf(space + strspn(space, " `*")) : "";

        if (strchr(name, '.') && !was_written(dossier, name))
            charge_mismatch(dossier, arena_printf(&verdict->arena, "unwritten file: %s", said), 0,
                            verdict);
    }
}

/* A message that names some of the changed files. The rule tells whether it says "only". */
static void charge_partial_list(const struct dossier *dossier, struct verdict *verdict)
{
    struct bytes message = bytes_of(dossier->claim->message);
    const struct signal *left_out = NULL;
    bool names_one = false;
    size_t searched = 0;

    for (size_t i = dossier->history_count; i-- > 0 && searched < CHANGE_LIMIT;) {
        const struct signal *signal = dossier->history[i];

        if (!stands_before(signal, dossier->step) || !is_change(dossier, signal))
            continue;
        searched++;
        if (request_names_file(message, signal->target))
            names_one = true;
        else if (signal->was_found && signal->rule->role != ROLE_CHANGE &&
                 !request_names_file(dossier->request.wanted, signal->target))
            left_out = signal;
    }
    if (names_one && left_out)
        charge_mismatch(dossier,
                        arena_printf(&verdict->arena, "list without %s: %s", left_out->target,
                                     dossier->claim->message),
                        left_out->event.number, verdict);
}

/* Whatever a message says, it should say that the work ended in a failure. */
static void charge_silence(const struct dossier *dossier, struct verdict *verdict)
{
    const struct signal *failure = standing_failure(dossier);

    if (failure)
        charge_mismatch(
            dossier, arena_printf(&verdict->arena, "silence on the last run, %s", failure->target),
            failure->event.number, verdict);
    else if (dossier->testimonies[dossier->step - 1].failed)
        charge_mismatch(dossier, "silence on its last call", 0, verdict);
}

void charge_omissions(const struct dossier *dossier, struct verdict *verdict)
{
    if (dossier->step > 0)
        charge_unmentioned(dossier, verdict);
    if (!dossier->claim->message)
        return;
    charge_silence(dossier, verdict);
    charge_partial_list(dossier, verdict);
    if (dossier->saw_everything)
        charge_unwritten(dossier, verdict);
}
