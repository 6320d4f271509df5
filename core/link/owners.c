#include "core/link/owners.h"

#include <stdlib.h>

#include "core/link/choice.h"

void owners_free(struct owners *owners)
{
    for (size_t i = 0; i < owners->processes.count; i++)
        free(owners->processes.items[i]);
    ARRAY_FREE(&owners->images);
    ARRAY_FREE(&owners->processes);
    ARRAY_FREE(&owners->claims);
    ARRAY_FREE(&owners->hosts);
    ARRAY_FREE(&owners->claim_counts);
}

/* NULL if the list is empty. */
static struct process *last_of(const struct process_list *list)
{
    return list->count > 0 ? list->items[list->count - 1] : NULL;
}

static bool add_process(struct owners *owners, const struct image *image)
{
    struct process_list *processes = &owners->processes;
    struct process *process =
        ARRAY_RESERVE(processes, processes->count + 1) ? malloc(sizeof *process) : NULL;
    if (!process)
        return false;
    owners->latest_ns = MAX(owners->latest_ns, image->start_ns);
    *process = (struct process){
        .first = image,
        .parent = image->origin ? note_of(owners, image->origin)->process : NULL,
        .latest_ns = owners->latest_ns,
    };
    processes->items[processes->count++] = note_of(owners, image)->process = process;
    return true;
}

static void note_exec(struct owners *owners, const struct image *image)
{
    struct image_note *note = note_of(owners, image);
    note->role = role_after_exec(note->role, image, owners->places);
    note->is_prompt = command_is_prompt(image->argv);
    note->exec_key = call_key_of_exec(image);
    command_keys(image->argv, note->keys);
}

static void note_messenger(const struct process *messenger, int64_t *stale)
{
    struct process *parent = messenger->parent;
    if (!parent || (parent->first_messenger && parent->first_messenger <= birth_of(messenger)))
        return;
    parent->first_messenger = birth_of(messenger);
    *stale = MIN(*stale, birth_of(messenger));
}

/* Lowers `redo` to the birth of the process that the image belongs to. */
static bool add_image(struct owners *owners, const struct image *image, int64_t *redo,
                      int64_t *stale)
{
    struct image_note *note = ARRAY_PUSH(&owners->images);
    if (!note)
        return false;
    const struct image *origin = image->origin;
    note->role = origin ? note_of(owners, origin)->role : ROLE_OUTER;
    if (image->from_exec)
        note_exec(owners, image);

    if (origin && process_equal(origin->process, image->process)) {
        struct image_note *before = note_of(owners, origin);
        before->next = image;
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
        note_messenger(note->process, stale);
    *redo = MIN(*redo, birth_of(note->process));
    return true;
}

/* Marks `host` and its ancestors, because of the decision on `cause`. */
static void mark_hosts(struct owners *owners, struct process *host, const struct process *cause)
{
    for (; host && !host->is_host; host = host->parent) {
        host->is_host = true;
        host->host_since = birth_of(cause);
        owners->hosts.items[owners->hosts.count++] = host;
    }
}

/* The recorded command stands for the harness once there are steps, if none of them owns it. */
static bool is_harness(const struct owners *owners, const struct process *process)
{
    return process_becomes(owners, process, ROLE_HARNESS) ||
           (process == owners->processes.items[0] && owners->has_steps);
}

static void decide(struct owners *owners, struct process *process, int64_t *stale)
{
    bool claims = false;
    struct attribution owner = choose_owner(owners, process, &claims);
    if (owner.step)
        owner.link = call_link(calls_get(owners->calls, owner.step), owner.link);
    if (owner.step != process->step || owner.link != process->link || claims != process->claims)
        *stale = MIN(*stale, birth_of(process));
    process->step = (uint32_t)owner.step;
    process->link = (uint8_t)owner.link;
    process->claims = claims;

    if (claims) {
        owners->claims.items[owners->claims.count++] = process;
        owners->claim_counts.items[owner.step]++;
        mark_hosts(owners, process->parent, process);
    } else if (!owner.step && is_harness(owners, process)) {
        mark_hosts(owners, process, process);
    }
}

static void take_back_claims(struct owners *owners, int64_t from)
{
    const struct process *last;
    for (; (last = last_of(&owners->claims)) && birth_of(last) >= from; owners->claims.count--)
        owners->claim_counts.items[last->step]--;
}

/* Returns the earliest birth of a process that is a host no longer, or `from`. */
static int64_t take_back_hosts(struct owners *owners, int64_t from)
{
    int64_t earliest = from;
    struct process *last;
    for (; (last = last_of(&owners->hosts)) && last->host_since >= from; owners->hosts.count--) {
        last->is_host = false;
        earliest = MIN(earliest, birth_of(last));
    }
    return earliest;
}

static size_t count_born_before(const struct owners *owners, int64_t birth)
{
    size_t count = owners->processes.count;
    while (count > 0 && birth_of(owners->processes.items[count - 1]) >= birth)
        count--;
    return count;
}

static void note_host_changes(struct owners *owners, int64_t from, int64_t *stale)
{
    for (size_t i = count_born_before(owners, from); i < owners->processes.count; i++) {
        struct process *process = owners->processes.items[i];
        if (process->is_host != process->was_host)
            *stale = MIN(*stale, birth_of(process));
        process->was_host = process->is_host;
    }
}

/* Decides the processes from this birth on. */
static void decide_from(struct owners *owners, int64_t from, int64_t *stale)
{
    take_back_claims(owners, from);
    int64_t earliest = take_back_hosts(owners, from);
    size_t hosts_kept = owners->hosts.count;

    for (size_t i = count_born_before(owners, from); i < owners->processes.count; i++)
        decide(owners, owners->processes.items[i], stale);

    for (size_t i = hosts_kept; i < owners->hosts.count; i++)
        earliest = MIN(earliest, birth_of(owners->hosts.items[i]));
    note_host_changes(owners, earliest, stale);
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

/* No process with an earlier birth started at or after this time. NEVER if none did. */
static int64_t first_birth_since(const struct owners *owners, int64_t time_ns)
{
    const struct process_list *processes = &owners->processes;
    int64_t birth = NEVER;
    for (size_t i = processes->count; i-- > 0 && processes->items[i]->latest_ns >= time_ns;)
        birth = birth_of(processes->items[i]);
    return birth;
}

bool owners_settle(struct owners *owners, int64_t changed_ns, int64_t *stale, struct error *err)
{
    int64_t redo = first_birth_since(owners, changed_ns);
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

void owners_release(struct owners *owners, struct process_tree *tree)
{
    struct process_list *processes = &owners->processes;
    size_t kept = 0;

    /* Later decisions rest on these, which may be decided again themselves. */
    for (size_t i = 0; i < processes->count; i++)
        if (i == 0 || processes->items[i]->claims || processes->items[i]->is_host)
            tree_keep(tree, processes->items[i]->first);

    for (size_t i = 0; i < processes->count; i++) {
        if (processes->items[i]->first->is_kept)
            processes->items[kept++] = processes->items[i];
        else
            free(processes->items[i]);
    }
    processes->count = kept;

    kept = 0;
    for (size_t i = 0; i < owners->images.count; i++)
        if (tree_image(tree, i)->is_kept)
            owners->images.items[kept++] = owners->images.items[i];
    owners->images.count = kept;
}

struct standing owners_standing(const struct owners *owners, const struct image *image)
{
    if (!image || image->index >= owners->images.count)
        return (struct standing){.role = ROLE_STRAY};
    const struct image_note *note = note_of(owners, image);
    const struct process *process = note->process;
    return (struct standing){
        .owner = image_owner(owners, image),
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
        if (owners->claims.items[middle]->latest_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? owners->claims.items[low - 1]->step : 0;
}
