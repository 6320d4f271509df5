#include "core/link/choice.h"

/* Bounds on the work for one process, whatever the agent does. */
#define MAX_WRAPPER_EXECS 16
#define MAX_RECENT_CALLS 32

/* Codex stamps a record when it writes it, and input can take effect before that. */
#define TYPING_SLACK_NS (CLOCK_SLACK_NS / 2)

/* How well a process fits a call with its command. Less is better, member by member. */
struct fit {
    int64_t distance_ns;
    bool repeats; /* the call has a process already */
    bool passed;  /* the call has no times, and a later one has been started */
    int64_t step;
};

static const struct image *next_image(const struct owners *owners, const struct image *image)
{
    return note_of(owners, image)->next;
}

/* The first program that a process ran, or NULL. */
static const struct image *first_exec(const struct owners *owners, const struct process *process)
{
    return process->first->from_exec ? process->first : next_image(owners, process->first);
}

static bool fits_better(const struct fit *a, const struct fit *b)
{
    if (a->distance_ns != b->distance_ns)
        return a->distance_ns < b->distance_ns;
    if (a->repeats != b->repeats)
        return b->repeats;
    if (a->passed != b->passed)
        return b->passed;
    return a->step < b->step;
}

/* The call with this command that a process born at this time was started for, or 0. */
static int64_t best_call(const struct owners *owners, uint64_t key, int64_t time_ns)
{
    const struct number_list *numbers = calls_with_key(owners->calls, key);
    int64_t progress =
        owners->claims.count ? owners->claims.items[owners->claims.count - 1]->step : 0;
    struct fit best = {0};
    for (size_t i = 0; i < numbers->count; i++) {
        const struct call *call = calls_get(owners->calls, numbers->items[i]);
        struct fit fit = {
            .repeats = owners->claim_counts.items[call->number] > 0,
            .distance_ns = call_distance(call, time_ns),
            .passed = !call->start_ns && call->number < progress,
            .step = call->number,
        };
        /* A harness may try a command again, outside its sandbox, but only during the call. */
        bool possible = fit.repeats ? call->start_ns && fit.distance_ns == 0
                                    : fit.distance_ns <= CLOCK_SLACK_NS;
        if (possible && (!best.step || fits_better(&fit, &best)))
            best = fit;
    }
    return best.step;
}

/* The step whose command the process was started with, or 0. */
static int64_t match_command(const struct owners *owners, const struct process *process)
{
    const struct image *image = first_exec(owners, process);
    for (int i = 0; image && i < MAX_WRAPPER_EXECS; i++, image = next_image(owners, image)) {
        const struct image_note *note = note_of(owners, image);
        /* The harness's own `git status` is not the one that a step asked a shell for. */
        bool needs_shell = note->role != ROLE_OUTER && note->role != ROLE_STRAY;
        for (int form = 0; form < (needs_shell ? FORM_ARGUMENTS : FORM_COUNT); form++) {
            uint64_t key = note->keys[form];
            int64_t step = key ? best_call(owners, key, process->first->start_ns) : 0;
            if (step)
                return step;
        }
    }
    return 0;
}

/*
 * Whether a call may have been typed into a prompt by this time. A prompt that no step owns may be
 * the harness's persistent shell, which serves the shell calls that get no process of their own.
 */
static bool may_be_typed(const struct owners *owners, const struct call *call, int64_t time_ns,
                         int64_t prompt_step)
{
    if (call->flags & STEP_INFERRED)
        return false;
    if (call->action == ACTION_SHELL)
        return !prompt_step && call_distance(call, time_ns) == 0 &&
               owners->claim_counts.items[call->number] == 0;
    return call->action == ACTION_INPUT && (prompt_step || call_distance(call, time_ns) == 0);
}

/* The step that was typed into the prompt that started this process. */
static struct attribution match_typed(const struct owners *owners, const struct process *process,
                                      int64_t prompt_step)
{
    int64_t time_ns = process->first->start_ns;
    const struct image *image = first_exec(owners, process);
    const struct call *naming = NULL;
    const struct call *under_way = NULL;
    for (size_t age = 0; age < MAX_RECENT_CALLS; age++) {
        const struct call *call = calls_before(owners->calls, time_ns + TYPING_SLACK_NS, age);
        if (!call || call->number == prompt_step)
            break;
        if (!may_be_typed(owners, call, time_ns, prompt_step))
            continue;
        int64_t distance_ns = call_distance(call, time_ns);
        if (image && call->command && command_names(call->command, image->argv) &&
            (!naming || distance_ns < call_distance(naming, time_ns)))
            naming = call;
        if (!under_way && distance_ns == 0)
            under_way = call;
    }
    if (naming)
        return (struct attribution){naming->number, LINK_COMMAND};
    return under_way ? (struct attribution){under_way->number, LINK_TIME} : (struct attribution){0};
}

/* The search call that the harness started this process for, or 0. Parallel ones go in order. */
static int64_t match_search(const struct owners *owners, const struct process *process)
{
    const struct image *image = first_exec(owners, process);
    if (!image || note_of(owners, image)->role != ROLE_SEARCHER)
        return 0;
    int64_t time_ns = process->first->start_ns;
    int64_t step = 0;
    for (size_t age = 0; age < MAX_RECENT_CALLS; age++) {
        const struct call *call = calls_before(owners->calls, time_ns, age);
        if (call && call->action == ACTION_SEARCH && call_distance(call, time_ns) == 0 &&
            (!step || owners->claim_counts.items[call->number] == 0))
            step = call->number;
    }
    return step;
}

/* The declared call during which the one who declares, or an MCP server, started this process. */
static int64_t match_declared(const struct owners *owners, const struct process *process)
{
    const struct process *parent = process->parent;
    if (!parent)
        return 0;
    const struct image *image = first_exec(owners, process);
    const struct image_note *note = note_of(owners, image ? image : process->first);
    bool by_server = note_of(owners, process->first->origin)->role == ROLE_SERVER;
    bool by_declarer = note->role == ROLE_OUTER && parent->first_messenger &&
                       parent->first_messenger < birth_of(process);
    /* A prompt outlives the call that it was started in, and serves later ones. */
    if (note->is_prompt || !(by_server || by_declarer))
        return 0;
    const struct call *call = calls_declared_at(owners->calls, process->first->start_ns,
                                                by_server ? ACTION_BIT(ACTION_OTHER) : ANY_CALL);
    return call ? call->number : 0;
}

/* The step that was inferred from this image's exec, or from an earlier one of its process. */
static struct attribution match_inferred(const struct owners *owners, const struct image *image)
{
    const struct image *at = image;
    for (int i = 0; at && process_equal(at->process, image->process) && i < MAX_WRAPPER_EXECS;
         i++, at = at->origin) {
        const struct number_list *numbers =
            calls_with_key(owners->calls, note_of(owners, at)->exec_key);
        if (numbers->count > 0 &&
            (calls_get(owners->calls, numbers->items[0])->flags & STEP_INFERRED))
            return (struct attribution){numbers->items[0], LINK_COMMAND};
    }
    return (struct attribution){0};
}

/* A shell that runs its last command in its own place is a step's only from then on. */
struct attribution image_owner(const struct owners *owners, const struct image *image)
{
    const struct process *process = note_of(owners, image)->process;
    if (process->step || !owners->calls->has_inferred)
        return (struct attribution){process->step, process->link};
    return match_inferred(owners, image);
}

bool process_becomes(const struct owners *owners, const struct process *process, enum role role)
{
    const struct image *image = first_exec(owners, process);
    for (int i = 0; image && i < MAX_WRAPPER_EXECS; i++, image = next_image(owners, image))
        if (note_of(owners, image)->role == role)
            return true;
    return false;
}

/* The step that the process was started for, by a transcript's or a declaration's account. */
static struct attribution match_call(const struct owners *owners, const struct process *process)
{
    struct attribution own = {match_command(owners, process), LINK_COMMAND};
    if (!own.step)
        own = (struct attribution){match_search(owners, process), LINK_PATH};
    if (!own.step)
        own = (struct attribution){match_declared(owners, process), LINK_DECLARED};
    return own;
}

/* An inferred step is only a guess: it gives way to a harness, and to the steps that one tells. */
static bool is_firm(const struct owners *owners, struct attribution owner)
{
    return owner.step && !(calls_get(owners->calls, owner.step)->flags & STEP_INFERRED);
}

/* Whether this is the shell that a replay keeps from call to call. */
static bool is_kept_shell(const struct owners *owners, const struct process *process)
{
    const struct image *image = first_exec(owners, process);
    return !process->parent->parent && image && note_of(owners, image)->is_prompt &&
           !command_script(image->argv);
}

/* In a replay, what no step's process started belongs to the call under way. */
static struct attribution match_replayed(const struct owners *owners, const struct process *process)
{
    if (!process->parent || is_kept_shell(owners, process))
        return (struct attribution){0};
    const struct call *call = calls_declared_at(owners->calls, process->first->start_ns, ANY_CALL);
    return call ? (struct attribution){call->number, LINK_DECLARED} : (struct attribution){0};
}

struct attribution choose_owner(const struct owners *owners, const struct process *process,
                                bool *claims)
{
    struct attribution inherited = {0};
    bool typed = false;
    if (process->parent) {
        const struct image_note *origin = note_of(owners, process->first->origin);
        inherited = image_owner(owners, process->first->origin);
        typed = origin->is_prompt;
    }
    if (owners->is_replay) {
        struct attribution owner = inherited.step ? inherited : match_replayed(owners, process);
        *claims = owner.step != inherited.step;
        return owner;
    }
    if (!is_firm(owners, inherited)) {
        struct attribution own = match_call(owners, process);
        if (!own.step && (process_becomes(owners, process, ROLE_MESSENGER) ||
                          process_becomes(owners, process, ROLE_HARNESS)))
            return (struct attribution){0};
        if (!own.step && process->parent)
            own = match_inferred(owners, first_exec(owners, process));
        *claims = own.step != 0;
        if (*claims)
            return own;
    }
    struct attribution input =
        typed ? match_typed(owners, process, inherited.step) : (struct attribution){0};
    return input.step ? input : inherited;
}
