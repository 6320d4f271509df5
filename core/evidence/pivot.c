#include "core/evidence/pivot.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/strings.h"

enum {
    SLICE_ROWS = 2000,
};

bool pivot_start(struct pivot *pivot, struct casefile *cf, const char *subject,
                 const struct selection *selection, int64_t first, struct error *err)
{
    struct key_list *keys = &pivot->trajectories;

    pivot->subject = subject;
    if (!*subject)
        return fail(err, "name a file, a program or an address to look for");
    if (!case_select(cf, selection, keys, err))
        return false;
    for (size_t i = 0; i < keys->count; i++) {
        if (keys->items[i] == first) {
            memmove(keys->items + 1, keys->items, i * sizeof *keys->items);
            keys->items[0] = first;
            break;
        }
    }
    return true;
}

bool pivot_done(const struct pivot *pivot)
{
    return pivot->searched == pivot->trajectories.count;
}

static void expand_subject(struct pivot *pivot)
{
    const struct trajectory *about = &pivot->current.about;
    const char *subject = pivot->subject;
    const char *folder = starts_with(subject, "~/") ? about->home : NULL;

    if (starts_with(subject, "./"))
        folder = about->workspace;
    buf_clear(&pivot->wanted);
    if (folder)
        buf_printf(&pivot->wanted, "%s%s", text_equal(folder, "/") ? "" : folder, subject + 1);
    else
        buf_add_text(&pivot->wanted, subject + (starts_with(subject, "./") ? strlen("./") : 0));
}

static bool matches(const char *wanted, const char *name)
{
    size_t length = strlen(wanted);

    if (ends_with(wanted, "/"))
        return starts_with(name, wanted);
    if (starts_with(name, wanted) && (!name[length] || (name[length] == ':' && *name != '/')))
        return true;

    size_t whole = strlen(name);

    return *wanted != '/' && whole > length && name[whole - length - 1] == '/' &&
           ends_with(name, wanted);
}

static bool note_name(void *context, int64_t key, const char *text)
{
    struct pivot *pivot = context;

    if (!matches(buf_text(&pivot->wanted), text))
        return true;

    int64_t *added = ARRAY_PUSH(&pivot->names);

    if (added)
        *added = key;
    return added != NULL;
}

static struct acts *acts_of_step(struct pivot *pivot, int64_t step)
{
    union map_value *place = map_put(&pivot->hit_of_step, &step, sizeof step);

    if (place && place->number == 0) {
        struct pivot_hit *hit = ARRAY_PUSH(&pivot->hits);

        if (!hit)
            return NULL;
        hit->trajectory = pivot->current.key;
        place->number = (int64_t)pivot->hits.count;
    }
    return place ? &pivot->hits.items[place->number - 1].acts : NULL;
}

static bool note_touch(void *context, const struct touch *touch)
{
    struct acts *acts = acts_of_step(context, touch->attribution.step);

    if (acts)
        acts_add(acts, touch);
    return acts != NULL;
}

static bool note_claim(void *context, int64_t step, enum step_action action, const char *path)
{
    struct pivot *pivot = context;

    (void)action;
    if (!matches(buf_text(&pivot->wanted), path))
        return true;

    struct acts *acts = acts_of_step(pivot, step);

    if (acts)
        acts_add_claim(acts, step);
    return acts != NULL;
}

static bool begin_trajectory(struct pivot *pivot, struct casefile *cf, struct error *err)
{
    int64_t key = pivot->trajectories.items[pivot->searched];

    arena_free(&pivot->arena);
    if (!case_read_trajectory(cf, key, &pivot->arena, &pivot->current, err) ||
        !case_count_names(cf, key, &pivot->name_count, err))
        return false;
    expand_subject(pivot);
    pivot->names.count = 0;
    pivot->first_hit = pivot->hits.count;
    pivot->stage = PIVOT_NAMES;
    return !pivot->wanted.failed || fail_memory(err);
}

static int compare_steps(const void *a, const void *b)
{
    int64_t left = ((const struct pivot_hit *)a)->acts.first.step;
    int64_t right = ((const struct pivot_hit *)b)->acts.first.step;

    return (left > right) - (left < right);
}

static void end_trajectory(struct pivot *pivot)
{
    enum sight sight = coverage_overall(pivot->current.coverage);
    size_t found = pivot->hits.count - pivot->first_hit;

    if (found > 1)
        qsort(pivot->hits.items + pivot->first_hit, found, sizeof *pivot->hits.items,
              compare_steps);
    map_free(&pivot->hit_of_step, NULL);
    if (sight == SIGHT_BLIND)
        pivot->blind++;
    else if (sight == SIGHT_PARTIAL || pivot->current.lost > 0)
        pivot->partly++;
    pivot->searched++;
    pivot->stage = PIVOT_BETWEEN;
}

/* Takes the next slice of the rows of this stage. */
static struct span take_span(struct pivot *pivot, int64_t rows, bool *is_last)
{
    struct span span = {pivot->current.key, pivot->position,
                        MIN(pivot->position + SLICE_ROWS, rows)};

    *is_last = span.last == rows;
    pivot->position = *is_last ? 0 : span.last;
    return span;
}

bool pivot_advance(struct pivot *pivot, struct casefile *cf, struct error *err)
{
    bool ok, is_last;

    switch (pivot->stage) {
    case PIVOT_BETWEEN:
        return pivot_done(pivot) || begin_trajectory(pivot, cf, err);
    case PIVOT_NAMES:
        ok = case_scan_names(cf, take_span(pivot, pivot->name_count, &is_last),
                             path_leaf(buf_text(&pivot->wanted)), note_name, pivot, err);
        if (is_last)
            pivot->stage = pivot->names.count > 0 ? PIVOT_EVENTS : PIVOT_CLAIMS;
        return ok;
    case PIVOT_EVENTS:
        ok = case_scan_touches(cf, take_span(pivot, pivot->current.events, &is_last), &pivot->names,
                               note_touch, pivot, err);
        if (is_last)
            pivot->stage = PIVOT_CLAIMS;
        return ok;
    default:
        ok = case_scan_claims(cf, take_span(pivot, pivot->current.steps, &is_last), note_claim,
                              pivot, err);
        if (is_last)
            end_trajectory(pivot);
        return ok;
    }
}

void pivot_describe_gaps(struct buf *out, const struct pivot *pivot)
{
    if (pivot->blind > 0)
        buf_printf(out,
                   "%" PRId64 " of %zu trajectories are blind: only the files that their "
                   "calls name were searched.%s",
                   pivot->blind, pivot->searched, pivot->partly > 0 ? " " : "");
    if (pivot->partly > 0)
        buf_printf(out, "%" PRId64 " of %zu trajectories were partly seen, or lost events.",
                   pivot->partly, pivot->searched);
}

void pivot_free(struct pivot *pivot)
{
    ARRAY_FREE(&pivot->hits);
    ARRAY_FREE(&pivot->trajectories);
    ARRAY_FREE(&pivot->names);
    buf_free(&pivot->wanted);
    arena_free(&pivot->arena);
    map_free(&pivot->hit_of_step, NULL);
    *pivot = (struct pivot){0};
}

const char *pivot_subject_of(const struct event *event)
{
    bool goes_by_name = event->kind == EVENT_EXEC || event->kind == EVENT_LOOKUP;

    if (goes_by_name && event->named)
        return event->named;
    return event->address ? event->address : event->path;
}
