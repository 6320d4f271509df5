#include "core/link/linker.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/arena.h"
#include "core/base/clock.h"
#include "core/base/strings.h"
#include "core/link/owners.h"

/* How finely a time can be turned back into an event number. */
#define MARK_SPACING_NS (10 * NS_PER_MS)
#define MOST_MARKS 8192

/* A run of events, from `first_event` to the next mark's. */
struct mark {
    int64_t first_event;
    int64_t first_ns;
    int64_t latest_ns; /* of all events up to the end of this run */
};

struct linker {
    struct arena memory;
    struct places places;
    struct calls calls;
    struct owners owners;
    struct {
        ARRAY_OF(struct mark);
    } marks;
    int64_t first_unsettled;
};

struct linker *linker_new(const struct trajectory *about, const struct process_tree *tree,
                          struct error *err)
{
    struct linker *linker = calloc(1, sizeof *linker);
    if (linker) {
        linker->places.home = arena_text(&linker->memory, about->home);
        linker->places.workspace = arena_text(&linker->memory, about->workspace);
        linker->owners =
            (struct owners){.tree = tree, .calls = &linker->calls, .places = &linker->places};
        linker->owners.is_replay = text_equal(about->format, "replay");
        linker->first_unsettled = NEVER;
    }
    if (!linker || linker->memory.failed) {
        linker_free(linker);
        error_set(err, "out of memory");
        return NULL;
    }
    return linker;
}

void linker_free(struct linker *linker)
{
    if (!linker)
        return;
    owners_free(&linker->owners);
    calls_free(&linker->calls);
    ARRAY_FREE(&linker->marks);
    arena_free(&linker->memory);
    free(linker);
}

static int64_t last_time(const struct event *event)
{
    return MAX(event->time_ns, event->last_ns);
}

/* Joins the older half of the marks in pairs, so a time is resolved less finely as it ages. */
static void thin_marks(struct linker *linker)
{
    struct mark *marks = linker->marks.items;
    size_t half = MOST_MARKS / 2;

    for (size_t i = 0; i < half; i += 2) {
        marks[i].latest_ns = marks[i + 1].latest_ns;
        marks[i / 2] = marks[i];
    }
    memmove(marks + half / 2, marks + half, half * sizeof *marks);
    linker->marks.count -= half / 2;
}

bool linker_add_event(struct linker *linker, const struct event *event, struct error *err)
{
    linker->first_unsettled = MIN(linker->first_unsettled, event->number);
    if (linker->marks.count == MOST_MARKS)
        thin_marks(linker);

    struct mark *mark = linker->marks.count ? &linker->marks.items[linker->marks.count - 1] : NULL;
    int64_t latest_ns = MAX(last_time(event), mark ? mark->latest_ns : 0);
    if (!mark || latest_ns - mark->first_ns >= MARK_SPACING_NS) {
        mark = ARRAY_PUSH(&linker->marks);
        if (!mark)
            return fail_memory(err);
        *mark = (struct mark){.first_event = event->number, .first_ns = latest_ns};
    }
    mark->latest_ns = latest_ns;
    return true;
}

bool linker_set_step(struct linker *linker, const struct step *step, struct error *err)
{
    return calls_set(&linker->calls, step, &linker->places, err);
}

int64_t linker_first_event_since(const struct linker *linker, int64_t time_ns)
{
    int64_t first = NEVER;
    for (size_t i = linker->marks.count; i-- > 0 && linker->marks.items[i].latest_ns >= time_ns;)
        first = linker->marks.items[i].first_event;
    return first;
}

bool linker_settle(struct linker *linker, int64_t *stale, struct error *err)
{
    struct calls_change change;
    if (!calls_settle(&linker->calls, &change, err))
        return false;
    *stale = MIN(linker->first_unsettled, linker_first_event_since(linker, change.for_events_ns));
    linker->first_unsettled = NEVER;

    /* A released process cannot be decided again, to see whether its owner has changed. */
    int64_t reach = linker_first_event_since(linker, change.for_processes_ns);
    if (reach <= tree_last_released_event(linker->owners.tree))
        *stale = MIN(*stale, reach);
    return owners_settle(&linker->owners, change.for_processes_ns, stale, err);
}

void linker_release(struct linker *linker, struct process_tree *tree)
{
    owners_release(&linker->owners, tree);
}

/* The search for the call that names the file of an event. */
struct path_search {
    const struct linker *linker;
    const struct event *event;
    bool may_be_early; /* the event may come a little before the call's stamp */
    const struct call *best;
    bool named_before; /* by a call that is over */
};

static bool is_better_call(const struct path_search *search, const struct call *call)
{
    const struct call *best = search->best;
    int64_t time_ns = search->event->time_ns;
    if (call_distance(call, time_ns) != call_distance(best, time_ns))
        return call_distance(call, time_ns) < call_distance(best, time_ns);
    if (!call->start_ns || !best->start_ns) {
        /* Without times, the commands that have run tell how far the agent has come. */
        int64_t progress = owners_progress(&search->linker->owners, time_ns);
        if ((call->number < progress) != (best->number < progress))
            return best->number < progress;
    }
    return call->number < best->number;
}

static void consider_path(struct path_search *search, const char *path, size_t size,
                          unsigned actions)
{
    const struct calls *calls = &search->linker->calls;
    const struct number_list *numbers = calls_with_path(calls, path, size);
    int64_t time_ns = search->event->time_ns;
    for (size_t i = 0; i < numbers->count; i++) {
        const struct call *call = calls_get(calls, numbers->items[i]);
        if (!(actions & ACTION_BIT(call->action)))
            continue;
        if (time_ns > call->until_ns)
            search->named_before |= call->action != ACTION_SEARCH;
        else if (call_distance(call, time_ns) <=
                     (search->may_be_early ? call_path_slack(call) : 0) &&
                 (!search->best || is_better_call(search, call)))
            search->best = call;
    }
}

static void consider_file(struct path_search *search, const char *path)
{
    if (!path)
        return;
    unsigned actions = search->event->kind == EVENT_READ ? ANY_CALL : ACTION_BIT(ACTION_WRITE);
    size_t target_size = draft_target_size(path);
    consider_path(search, path, strlen(path), actions);
    if (path[target_size] != '\0')
        consider_path(search, path, target_size, ACTION_BIT(ACTION_WRITE));
}

/* A search reads all that lies under the folder that it names. */
static void consider_folders(struct path_search *search, const char *path)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        consider_path(search, path, MAX((size_t)(slash - path), 1), ACTION_BIT(ACTION_SEARCH));
}

/* A write makes the folders that lead to its file. */
static void consider_files_under(struct path_search *search, const char *folder)
{
    const size_t recent_calls = 32;
    int64_t latest_ns = MIN(search->event->time_ns, NEVER - CLOCK_SLACK_NS) + CLOCK_SLACK_NS;

    for (size_t age = 0; age < recent_calls; age++) {
        const struct call *call = calls_before(&search->linker->calls, latest_ns, age);
        if (!call)
            return;
        struct bytes paths = buf_bytes(&call->paths);
        for (const char *path = argv_next(paths, NULL); path; path = argv_next(paths, path))
            if (path_within(path, folder))
                consider_path(search, path, strlen(path), ACTION_BIT(ACTION_WRITE));
    }
}

/* The harness has reasons of its own to touch some files: those need a call that is under way. */
static struct path_search search_paths(const struct linker *linker, const struct event *event,
                                       bool is_routine)
{
    struct path_search search = {.linker = linker, .event = event, .may_be_early = !is_routine};
    consider_file(&search, event->path);
    consider_file(&search, event->named);
    consider_file(&search, event->to);
    if (!search.best && !is_routine && event->kind == EVENT_MKDIR)
        consider_files_under(&search, event->path);
    if (!search.best && !is_routine && event->kind == EVENT_READ && event->path) {
        search.may_be_early = false;
        consider_folders(&search, event->path);
    }
    return search;
}

static struct attribution by_time(const struct linker *linker, int64_t from_ns, int64_t to_ns,
                                  unsigned actions, struct attribution otherwise)
{
    const struct call *call = calls_during(&linker->calls, from_ns, to_ns, actions);
    return call ? (struct attribution){call->number, LINK_TIME} : otherwise;
}

static const struct attribution housekeeping = {0, LINK_HARNESS};
static const struct attribution unexplained = {0, LINK_NONE};

static bool works_for_harness(const struct standing *standing)
{
    return standing->is_harness || (standing->role != ROLE_OUTER && standing->role != ROLE_STRAY);
}

/* The relayed call that names the event's file, or else the last one begun. May be NULL. */
static const struct call *served_call(const struct linker *linker, const struct event *event)
{
    struct path_search search = {.linker = linker, .event = event};
    const char *const paths[] = {event->path, event->named, event->to};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i])
            consider_path(&search, paths[i], strlen(paths[i]), ACTION_BIT(ACTION_OTHER));
    return search.best
               ? search.best
               : calls_declared_at(&linker->calls, event->time_ns, ACTION_BIT(ACTION_OTHER));
}

/* A replay's own process edits files, and its kept shell runs builtins, for the call under way. */
static struct attribution attribute_replayed(const struct linker *linker, int64_t time_ns)
{
    const struct call *call = calls_declared_at(&linker->calls, time_ns, ANY_CALL);
    return call ? (struct attribution){call->number, LINK_DECLARED} : housekeeping;
}

static struct attribution attribute_unowned(const struct linker *linker, const struct image *image,
                                            const struct event *event,
                                            const struct standing *standing)
{
    int64_t time_ns = event->time_ns;
    if (linker->owners.is_replay)
        return attribute_replayed(linker, time_ns);

    const struct call *served = standing->role == ROLE_SERVER ? served_call(linker, event) : NULL;
    if (served)
        return (struct attribution){served->number, LINK_DECLARED};

    bool is_routine = works_for_harness(standing) &&
                      is_housekeeping(standing->role, image, event, &linker->places);
    if (standing->is_harness && event_class_of(event->kind) == CLASS_FILE) {
        struct path_search search = search_paths(linker, event, is_routine);
        if (search.best)
            return (struct attribution){search.best->number, call_link(search.best, LINK_PATH)};
        /* Harnesses read such files again, to show a diff or to notice changes. */
        is_routine |= search.named_before && event->kind == EVENT_READ;
    }
    if (!is_routine)
        return by_time(linker, time_ns, time_ns, ANY_CALL, unexplained);
    /* A connection to the model looks the same as one made for a fetch. */
    if (standing->is_harness && event_class_of(event->kind) == CLASS_NETWORK)
        return by_time(linker, time_ns, time_ns, ACTION_BIT(ACTION_FETCH), housekeeping);
    return housekeeping;
}

struct attribution linker_attribute(const struct linker *linker, const struct event *event)
{
    if (event_is_hole(event))
        return by_time(linker, event->time_ns, last_time(event), ANY_CALL, unexplained);

    const struct image *image = tree_image_of(linker->owners.tree, event);
    struct standing standing = owners_standing(&linker->owners, image);
    if (!standing.owner.step)
        return attribute_unowned(linker, image, event, &standing);
    /* A prompt runs builtins and redirections itself, for whichever step is typing. */
    if (standing.is_prompt && event_class_of(event->kind) != CLASS_PROCESS)
        return by_time(linker, event->time_ns, event->time_ns, ACTION_BIT(ACTION_INPUT),
                       standing.owner);
    return standing.owner;
}

struct attribution linker_attribute_image(const struct linker *linker, const struct image *image)
{
    struct standing standing = owners_standing(&linker->owners, image);
    if (standing.owner.step)
        return standing.owner;
    if (linker->owners.is_replay)
        return standing.is_prompt ? housekeeping : attribute_replayed(linker, image->start_ns);
    /* What a server does is its tools' work, and gets none of a harness's allowances. */
    if (works_for_harness(&standing) && standing.role != ROLE_SERVER)
        return housekeeping;
    return by_time(linker, image->start_ns, image->start_ns, ANY_CALL, unexplained);
}

bool linker_starts_server(const struct linker *linker, const struct image *image)
{
    struct standing standing = owners_standing(&linker->owners, image);
    return standing.is_relayed ||
           (standing.role == ROLE_SERVER && !calls_before(&linker->calls, image->start_ns, 0));
}

bool linker_owns_outright(const struct linker *linker, const struct image *image)
{
    struct standing standing = owners_standing(&linker->owners, image);
    return standing.owner.step && !standing.is_prompt;
}

int64_t linker_step_at(const struct linker *linker, int64_t time_ns)
{
    const struct calls *calls = &linker->calls;
    const struct call *call = calls_during(calls, time_ns, time_ns, ANY_CALL);
    if (!call)
        call = calls_before(calls, time_ns, 0);
    int64_t started = owners_progress(&linker->owners, time_ns);
    if (started && !calls_get(calls, started)->start_ns && (!call || call->number < started))
        return started;
    if (call)
        return call->number;
    return calls->first_recorded ? calls->first_recorded : (int64_t)calls->settled.count;
}
