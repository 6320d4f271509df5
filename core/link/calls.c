#include "core/link/calls.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/strings.h"

#define MAX_STEP_NUMBER (INT64_C(1) << 24)

/* One step with a start time. Kept in order of start. */
struct window {
    int64_t start_ns;
    int64_t number;
    size_t outlasted_by; /* 1 + the nearest earlier window that ends later, or 0 */
};

static void call_list_free(struct call_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        call_free(&list->items[i]);
    ARRAY_FREE(list);
}

void calls_free(struct calls *calls)
{
    call_list_free(&calls->settled);
    call_list_free(&calls->pending);
    map_free(&calls->by_key, free);
    map_free(&calls->by_path, free);
    ARRAY_FREE(&calls->windows);
}

bool calls_set(struct calls *calls, const struct step *step, const struct places *places,
               struct error *err)
{
    if (step->number < 1 || step->number > MAX_STEP_NUMBER)
        return fail(err, "cannot link step %jd: steps are numbered from 1 to %jd",
                    (intmax_t)step->number, (intmax_t)MAX_STEP_NUMBER);
    struct call *call = ARRAY_PUSH(&calls->pending);
    return call ? call_describe(call, step, places, err) : fail_memory(err);
}

static bool index_add(struct map *index, const void *key, size_t size, int64_t number)
{
    union map_value *slot = map_put(index, key, size);
    if (!slot)
        return false;

    struct number_list *list = slot->pointer;
    size_t count = list ? list->count : 0;
    list = realloc(list, sizeof *list + (count + 1) * sizeof *list->items);
    if (!list)
        return false;
    list->items[count] = number;
    list->count = count + 1;
    slot->pointer = list;
    return true;
}

static void index_remove(struct map *index, const void *key, size_t size, int64_t number)
{
    const union map_value *slot = map_find(index, key, size);
    struct number_list *list = slot ? slot->pointer : NULL;
    for (size_t i = list ? list->count : 0; i-- > 0;) {
        if (list->items[i] == number) {
            list->items[i] = list->items[--list->count];
            return;
        }
    }
}

static bool index_call(struct calls *calls, const struct call *call)
{
    struct bytes paths = buf_bytes(&call->paths);
    for (const char *path = argv_next(paths, NULL); path; path = argv_next(paths, path))
        if (!index_add(&calls->by_path, path, strlen(path), call->number))
            return false;
    return !call->key || index_add(&calls->by_key, &call->key, sizeof call->key, call->number);
}

static void unindex_call(struct calls *calls, const struct call *call)
{
    struct bytes paths = buf_bytes(&call->paths);
    for (const char *path = argv_next(paths, NULL); path; path = argv_next(paths, path))
        index_remove(&calls->by_path, path, strlen(path), call->number);
    index_remove(&calls->by_key, &call->key, sizeof call->key, call->number);
}

static bool differ_only_in_end(const struct call *a, const struct call *b)
{
    return a->number == b->number && a->action == b->action && a->flags == b->flags &&
           a->start_ns == b->start_ns && text_equal(a->command, b->command) &&
           a->paths.size == b->paths.size &&
           memcmp(buf_text(&a->paths), buf_text(&b->paths), a->paths.size) == 0;
}

/* Notes that a call comes or goes. One with no start time can reach back to the beginning. */
static void note_reach(struct calls_change *change, const struct call *call)
{
    if (call->key || call->start_ns)
        change->for_processes_ns = MIN(change->for_processes_ns, call->start_ns - CLOCK_SLACK_NS);
    if (call->paths.size > 0 || call->start_ns)
        change->for_events_ns = MIN(change->for_events_ns, call->start_ns - call_path_slack(call));
}

/* Moves a pending call into its place. */
static bool apply(struct calls *calls, struct call *pending, struct calls_change *change)
{
    while (calls->settled.count < (size_t)pending->number)
        if (!ARRAY_PUSH(&calls->settled))
            return false;

    struct call *call = &calls->settled.items[pending->number - 1];
    if (!differ_only_in_end(call, pending)) {
        note_reach(change, call);
        note_reach(change, pending);
    }
    pending->until_ns = call->number ? call->until_ns : NEVER;
    unindex_call(calls, call);
    call_free(call);
    calls->has_inferred |= (pending->flags & STEP_INFERRED) != 0;
    *call = *pending;
    *pending = (struct call){0};
    return index_call(calls, call);
}

static void set_until(struct call *call, int64_t until_ns, struct calls_change *change)
{
    if (call->until_ns == until_ns)
        return;
    int64_t from_ns = MIN(call->until_ns, until_ns);
    call->until_ns = until_ns;
    change->for_processes_ns = MIN(change->for_processes_ns, from_ns);
    change->for_events_ns = MIN(change->for_events_ns, from_ns);
}

/* A call that never got a result is over when its agent takes another turn. */
static int64_t end_of(const struct calls *calls, const struct call *call)
{
    if (call->end_ns || !call->start_ns || (call->flags & STEP_INFERRED))
        return call->end_ns ? call->end_ns : NEVER;
    for (size_t i = (size_t)call->number; i < calls->settled.count; i++) {
        const struct call *next = &calls->settled.items[i];
        if (next->agent == call->agent && next->turn != call->turn &&
            next->start_ns > call->start_ns)
            return next->start_ns - 1;
    }
    return NEVER;
}

static int compare_windows(const void *left, const void *right)
{
    const struct window *a = left;
    const struct window *b = right;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static const struct call *window_call(const struct calls *calls, size_t index)
{
    return calls_get(calls, calls->windows.items[index].number);
}

static void order_windows(struct calls *calls)
{
    struct window *windows = calls->windows.items;
    if (calls->windows.count > 1)
        qsort(windows, calls->windows.count, sizeof *windows, compare_windows);
    for (size_t i = 0; i < calls->windows.count; i++) {
        size_t earlier = i;
        while (earlier &&
               window_call(calls, earlier - 1)->until_ns <= window_call(calls, i)->until_ns)
            earlier = windows[earlier - 1].outlasted_by;
        windows[i].outlasted_by = earlier;
    }
}

static bool rebuild_windows(struct calls *calls, struct calls_change *change)
{
    if (!ARRAY_RESERVE(&calls->windows, calls->settled.count))
        return false;
    calls->windows.count = 0;
    calls->first_recorded = 0;
    for (size_t i = 0; i < calls->settled.count; i++) {
        struct call *call = &calls->settled.items[i];
        if (!call->number || (call->flags & STEP_UNRECORDED))
            continue;
        if (!calls->first_recorded)
            calls->first_recorded = call->number;
        set_until(call, end_of(calls, call), change);
        if (call->start_ns)
            calls->windows.items[calls->windows.count++] =
                (struct window){.start_ns = call->start_ns, .number = call->number};
    }
    order_windows(calls);
    return true;
}

bool calls_settle(struct calls *calls, struct calls_change *change, struct error *err)
{
    *change = (struct calls_change){NEVER, NEVER};
    if (calls->pending.count == 0)
        return true;
    for (size_t i = 0; i < calls->pending.count; i++)
        if (calls->pending.items[i].number && !apply(calls, &calls->pending.items[i], change))
            return fail_memory(err);
    calls->pending.count = 0;
    return rebuild_windows(calls, change) || fail_memory(err);
}

const struct call *calls_get(const struct calls *calls, int64_t number)
{
    return &calls->settled.items[number - 1];
}

static const struct number_list *index_find(const struct map *index, const void *key, size_t size)
{
    static const struct number_list none;
    const union map_value *found = map_find(index, key, size);
    return found && found->pointer ? found->pointer : &none;
}

const struct number_list *calls_with_key(const struct calls *calls, uint64_t key)
{
    return index_find(&calls->by_key, &key, sizeof key);
}

const struct number_list *calls_with_path(const struct calls *calls, const char *path, size_t size)
{
    return index_find(&calls->by_path, path, size);
}

static size_t count_begun(const struct calls *calls, int64_t time_ns)
{
    size_t low = 0;
    size_t high = calls->windows.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (calls->windows.items[middle].start_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const struct call *find_during(const struct calls *calls, int64_t from_ns, int64_t to_ns,
                                      unsigned actions, unsigned flags)
{
    size_t left = count_begun(calls, to_ns);
    while (left > 0) {
        const struct call *call = window_call(calls, left - 1);
        if (call->until_ns < from_ns)
            left = calls->windows.items[left - 1].outlasted_by;
        else if ((actions & ACTION_BIT(call->action)) && (call->flags & flags) == flags)
            return call;
        else
            left--;
    }
    return NULL;
}

const struct call *calls_during(const struct calls *calls, int64_t from_ns, int64_t to_ns,
                                unsigned actions)
{
    return find_during(calls, from_ns, to_ns, actions, 0);
}

const struct call *calls_declared_at(const struct calls *calls, int64_t time_ns, unsigned actions)
{
    return find_during(calls, time_ns, time_ns, actions, STEP_DECLARED);
}

const struct call *calls_before(const struct calls *calls, int64_t time_ns, size_t age)
{
    size_t begun = count_begun(calls, time_ns);
    return age < begun ? window_call(calls, begun - 1 - age) : NULL;
}
