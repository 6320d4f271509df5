#include "core/link/owners.h"

#include <string.h>

#include "core/base/strings.h"
#include "core/link/command.h"

#define NO_PROCESS UINT32_MAX

/* Bounds on the work for one process, whatever the agent does. */
#define MAX_WRAPPER_EXECS 16
#define MAX_RECENT_CALLS 32

/* Codex stamps a record when it writes it, and input can take effect before that. */
#define TYPING_SLACK_NS (CLOCK_SLACK_NS / 2)

struct image_note {
    uint64_t keys[FORM_COUNT];
    uint32_t process;
    uint64_t exec_key; /* 0 unless an exec began it */
    uint32_t next;     /* the image that this one exec'd into, or 0 */
    uint8_t role;
    bool is_prompt;
};

struct process {
    const struct image *first;
    int64_t latest_ns; /* the latest birth up to this one, since logs are not always in order */
    uint32_t parent;
    uint32_t step;
    uint32_t host_since;      /* the process whose decision showed this one to be a host */
    uint32_t first_messenger; /* the first child to declare something, or 0 */
    uint8_t link;
    bool is_host; /* an ancestor of a known harness or of a step's process */
    bool was_host;
};

/* How well a process fits a call with its command. Less is better, member by member. */
struct fit {
    int64_t distance_ns;
    bool repeats; /* the call has a process already */
    bool passed;  /* the call has no times, and a later one has been started */
    int64_t step;
};

void owners_free(struct owners *owners)
{
    ARRAY_FREE(&owners->images);
    ARRAY_FREE(&owners->processes);
    ARRAY_FREE(&owners->claims);
    ARRAY_FREE(&owners->hosts);
    ARRAY_FREE(&owners->claim_counts);
}

static struct image_note *note_of(const struct owners *owners, const struct image *image)
{
    return &owners->images.items[image->index];
}

static const struct image *next_image(const struct owners *owners, const struct image *image)
{
    uint32_t next = note_of(owners, image)->next;
    return next ? tree_image(owners->tree, next) : NULL;
}

/* The first program that a process ran, or NULL. */
static const struct image *first_exec(const struct owners *owners, const struct process *process)
{
    return process->first->from_exec ? process->first : next_image(owners, process->first);
}

static bool add_process(struct owners *owners, const struct image *image)
{
    struct process *process = ARRAY_PUSH(&owners->processes);
    if (!process)
        return false;
    bool is_first = owners->processes.count == 1;
    process->first = image;
    process->latest_ns = is_first ? image->start_ns : MAX(image->start_ns, process[-1].latest_ns);
    process->parent = image->origin ? note_of(owners, image->origin)->process : NO_PROCESS;
    note_of(owners, image)->process = (uint32_t)(owners->processes.count - 1);
    return true;
}

static void note_exec(struct owners *owners, const struct image *image)
{
    struct image_note *note = note_of(owners, image);
    note->role = (uint8_t)role_after_exec(note->role, image, owners->places);
    note->is_prompt = command_is_prompt(image->argv);
    note->exec_key = call_key_of_exec(image);
    command_keys(image->argv, note->keys);
}

static void note_messenger(struct owners *owners, uint32_t messenger)
{
    uint32_t parent = owners->processes.items[messenger].parent;
    if (parent == NO_PROCESS)
        return;
    uint32_t *first = &owners->processes.items[parent].first_messenger;
    if (!*first || messenger < *first)
        *first = messenger;
}

/* Lowers `redo` to the process that the image belongs to. */
static bool add_image(struct owners *owners, const struct image *image, size_t *redo,
                      int64_t *stale)
{
    struct image_note *note = image->index < NO_PROCESS ? ARRAY_PUSH(&owners->images) : NULL;
    if (!note)
        return false;
    const struct image *origin = image->origin;
    note->role = origin ? note_of(owners, origin)->role : ROLE_OUTER;
    if (image->from_exec)
        note_exec(owners, image);

    if (origin && process_equal(origin->process, image->process)) {
        struct image_note *before = note_of(owners, origin);
        before->next = (uint32_t)image->index;
        note->process = before->process;
        /* A fork was made for the sake of the program that it goes on to run. */
        if (!origin->from_exec && before->role != note->role) {
            before->role = note->role;
            *stale = MIN(*stale, origin->first_event);
        }
    } else if (!add_process(owners, image)) {
        return false;
    }
    if (image->from_exec && note->role == ROLE_MESSENGER)
        note_messenger(owners, note->process);
    *redo = MIN(*redo, note->process);
    return true;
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

static int64_t last_claimed(const struct owners *owners, size_t claims)
{
    return claims ? owners->processes.items[owners->claims.items[claims - 1]].step : 0;
}

/* The call with this command that a process born at this time was started for, or 0. */
static int64_t best_call(const struct owners *owners, uint64_t key, int64_t time_ns)
{
    const struct number_list *numbers = calls_with_key(owners->calls, key);
    int64_t progress = last_claimed(owners, owners->claims.count);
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
    if (process->parent == NO_PROCESS)
        return 0;
    const struct process *parent = &owners->processes.items[process->parent];
    const struct image *image = first_exec(owners, process);
    const struct image_note *note = note_of(owners, image ? image : process->first);
    bool by_server = note_of(owners, process->first->origin)->role == ROLE_SERVER;
    bool by_declarer = note->role == ROLE_OUTER && parent->first_messenger &&
                       &owners->processes.items[parent->first_messenger] < process;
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
static struct attribution owner_of(const struct owners *owners, const struct image *image)
{
    const struct process *process = &owners->processes.items[note_of(owners, image)->process];
    if (process->step || !owners->calls->has_inferred)
        return (struct attribution){process->step, process->link};
    return match_inferred(owners, image);
}

static bool becomes(const struct owners *owners, const struct process *process, enum role role)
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
    return owners->processes.items[process->parent].parent == NO_PROCESS && image &&
           note_of(owners, image)->is_prompt && !command_script(image->argv);
}

/* In a replay, what no step's process started belongs to the call under way. */
static struct attribution match_replayed(const struct owners *owners, const struct process *process)
{
    if (process->parent == NO_PROCESS || is_kept_shell(owners, process))
        return (struct attribution){0};
    const struct call *call = calls_declared_at(owners->calls, process->first->start_ns, ANY_CALL);
    return call ? (struct attribution){call->number, LINK_DECLARED} : (struct attribution){0};
}

/* Sets `claims` if the process is one that was started for the step. */
static struct attribution choose_owner(const struct owners *owners, const struct process *process,
                                       bool *claims)
{
    struct attribution inherited = {0};
    bool typed = false;
    if (process->parent != NO_PROCESS) {
        const struct image_note *origin = note_of(owners, process->first->origin);
        inherited = owner_of(owners, process->first->origin);
        typed = origin->is_prompt;
    }
    if (owners->is_replay) {
        struct attribution owner = inherited.step ? inherited : match_replayed(owners, process);
        *claims = owner.step != inherited.step;
        return owner;
    }
    if (!is_firm(owners, inherited)) {
        struct attribution own = match_call(owners, process);
        if (!own.step &&
            (becomes(owners, process, ROLE_MESSENGER) || becomes(owners, process, ROLE_HARNESS)))
            return (struct attribution){0};
        if (!own.step && process->parent != NO_PROCESS)
            own = match_inferred(owners, first_exec(owners, process));
        *claims = own.step != 0;
        if (*claims)
            return own;
    }
    struct attribution input =
        typed ? match_typed(owners, process, inherited.step) : (struct attribution){0};
    return input.step ? input : inherited;
}

/* Marks `host` and its ancestors, because of the decision on the process `since`. */
static void mark_hosts(struct owners *owners, uint32_t host, uint32_t since)
{
    while (host != NO_PROCESS && !owners->processes.items[host].is_host) {
        struct process *process = &owners->processes.items[host];
        process->is_host = true;
        process->host_since = since;
        owners->hosts.items[owners->hosts.count++] = host;
        host = process->parent;
    }
}

static void decide(struct owners *owners, uint32_t index, int64_t *stale)
{
    struct process *process = &owners->processes.items[index];
    bool claims = false;
    struct attribution owner = choose_owner(owners, process, &claims);
    if (owner.step)
        owner.link = call_link(calls_get(owners->calls, owner.step), owner.link);
    if (owner.step != process->step || owner.link != process->link)
        *stale = MIN(*stale, process->first->first_event);
    process->step = (uint32_t)owner.step;
    process->link = (uint8_t)owner.link;

    if (claims) {
        owners->claims.items[owners->claims.count++] = index;
        owners->claim_counts.items[owner.step]++;
        mark_hosts(owners, process->parent, index);
    } else if (!owner.step &&
               (becomes(owners, process, ROLE_HARNESS) || (index == 0 && owners->has_steps))) {
        mark_hosts(owners, index, index);
    }
}

static void note_host_change(struct process *process, int64_t *stale)
{
    if (process->is_host != process->was_host)
        *stale = MIN(*stale, process->first->first_event);
    process->was_host = process->is_host;
}

static void take_back_claims(struct owners *owners, size_t from)
{
    while (owners->claims.count && owners->claims.items[owners->claims.count - 1] >= from) {
        owners->claim_counts.items[last_claimed(owners, owners->claims.count)]--;
        owners->claims.count--;
    }
}

/* Returns the earliest process that is a host no longer, or `from`. */
static size_t take_back_hosts(struct owners *owners, size_t from)
{
    size_t earliest = from;
    for (; owners->hosts.count; owners->hosts.count--) {
        uint32_t host = owners->hosts.items[owners->hosts.count - 1];
        if (owners->processes.items[host].host_since < from)
            break;
        owners->processes.items[host].is_host = false;
        earliest = MIN(earliest, host);
    }
    return earliest;
}

static void decide_from(struct owners *owners, size_t from, int64_t *stale)
{
    take_back_claims(owners, from);
    size_t earliest = take_back_hosts(owners, from);
    size_t hosts_kept = owners->hosts.count;

    for (size_t i = from; i < owners->processes.count; i++)
        decide(owners, (uint32_t)i, stale);

    for (size_t i = hosts_kept; i < owners->hosts.count; i++)
        earliest = MIN(earliest, owners->hosts.items[i]);
    for (size_t i = earliest; i < owners->processes.count; i++)
        note_host_change(&owners->processes.items[i], stale);
}

/* After this, deciding cannot fail. */
static bool make_room(struct owners *owners)
{
    while (owners->claim_counts.count <= owners->calls->settled.count)
        if (!ARRAY_PUSH(&owners->claim_counts))
            return false;
    return ARRAY_RESERVE(&owners->claims, owners->processes.count) &&
           ARRAY_RESERVE(&owners->hosts, owners->processes.count);
}

bool owners_settle(struct owners *owners, int64_t changed_ns, int64_t *stale, struct error *err)
{
    size_t redo = owners->processes.count;
    while (redo > 0 && owners->processes.items[redo - 1].latest_ns >= changed_ns)
        redo--;
    if (owners->has_steps != (owners->calls->first_recorded != 0)) {
        owners->has_steps = !owners->has_steps;
        redo = 0;
    }
    while (owners->images.count < tree_count(owners->tree))
        if (!add_image(owners, tree_image(owners->tree, owners->images.count), &redo, stale))
            return fail_memory(err);
    if (!make_room(owners))
        return fail_memory(err);
    decide_from(owners, redo, stale);
    return true;
}

struct standing owners_standing(const struct owners *owners, const struct image *image)
{
    if (!image || image->index >= owners->images.count)
        return (struct standing){.role = ROLE_STRAY};
    const struct image_note *note = note_of(owners, image);
    const struct process *process = &owners->processes.items[note->process];
    return (struct standing){
        .owner = owner_of(owners, image),
        .role = note->role,
        .is_harness = note->role == ROLE_HARNESS || (note->role == ROLE_OUTER && process->is_host),
        .is_prompt = note->is_prompt,
        .is_relayed =
            note->role == ROLE_SERVER && note_of(owners, process->first)->role == ROLE_MESSENGER,
    };
}

int64_t owners_progress(const struct owners *owners, int64_t time_ns)
{
    size_t low = 0;
    size_t high = owners->claims.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (owners->processes.items[owners->claims.items[middle]].latest_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return last_claimed(owners, low);
}
