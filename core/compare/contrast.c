#include "core/compare/contrast.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/strings.h"
#include "core/case/events.h"
#include "core/evidence/routine.h"
#include "core/evidence/shorten.h"

#define PROC "/proc/"

enum {
    SLICE_EVENTS = 1000,
    KEY_PREFIX = 2, /* the kind, and whether it failed */
};

static bool note_cited(struct contrast *contrast, struct casefile *cf, struct error *err)
{
    struct step_range range = {contrast->trajectories[contrast->side]->key, 0, INT64_MAX};
    struct finding_list findings = {0};
    struct arena arena = {0};
    bool ok = case_read_findings(cf, range, NULL, &arena, &findings, err);

    map_free(&contrast->cited, NULL);
    for (size_t i = 0; ok && i < findings.count; i++) {
        for (size_t j = 0; ok && j < findings.items[i].event_count; j++)
            ok = map_put(&contrast->cited, &findings.items[i].events[j], sizeof(int64_t)) ||
                 fail_memory(err);
    }
    ARRAY_FREE(&findings);
    arena_free(&arena);
    return ok;
}

/* Leaves out what differs between any two runs: the workspace, the home folder and pids. */
static void add_path(struct buf *out, const char *path, const struct trajectory *about)
{
    size_t digits = starts_with(path, PROC) ? strspn(path + strlen(PROC), "0123456789") : 0;

    if (digits > 0)
        buf_printf(out, PROC "PID%s", path + strlen(PROC) + digits);
    else
        shorten_paths(out, path, about);
}

static void make_key(struct buf *key, const struct event *event, const struct trajectory *about)
{
    bool by_name = event->kind == EVENT_LOOKUP || (event->flags & EVENT_SCRIPT);
    const char *target = event->address ? event->address : event->path;

    if (by_name && event->named)
        target = event->named;
    buf_clear(key);
    buf_add_char(key, (char)event->kind);
    buf_add_char(key, event_failed(event) ? 'f' : 's');

    /* An accepted connection's address is its peer's passing port. */
    if (target && event->kind != EVENT_ACCEPT)
        add_path(key, target, about);
    if (event->to) {
        buf_add_text(key, " to ");
        add_path(key, event->to, about);
    }
}

/* NULL if memory ran out. */
static struct lone_effect *find_or_add(struct contrast *contrast, const struct event *event,
                                       int64_t step)
{
    const struct stored_trajectory *other = contrast->trajectories[!contrast->side];
    const struct buf *key = &contrast->key;
    union map_value *place = key->failed ? NULL : map_put(&contrast->known, key->data, key->size);

    if (!place || place->number > 0)
        return place ? &contrast->items[place->number - 1] : NULL;

    const char *target = arena_text(&contrast->arena, key->data + KEY_PREFIX);
    struct lone_effect *effect = target ? ARRAY_PUSH(contrast) : NULL;

    if (effect) {
        place->number = (int64_t)contrast->count;
        *effect = (struct lone_effect){
            .side = contrast->side,
            .kind = event->kind,
            .target = target,
            .step = step,
            .failed = event_failed(event),
            .uncertain =
                other->lost > 0 || other->coverage[event_class_of(event->kind)].sight != SIGHT_SEEN,
            .order = contrast->count,
        };
    }
    return effect;
}

static bool visit_event(void *context, const struct event *event, struct attribution attribution,
                        struct error *err)
{
    struct contrast *contrast = context;
    bool cited = map_find(&contrast->cited, &event->number, sizeof event->number) != NULL;
    bool is_effect =
        event->kind != EVENT_FORK && event->kind != EVENT_EXIT && !event_is_hole(event);

    contrast->after = event->number;
    if (!is_effect ||
        (!cited && (attribution.link == LINK_HARNESS || routine_of(event) != ROUTINE_NONE)))
        return true;
    make_key(&contrast->key, event, &contrast->trajectories[contrast->side]->about);
    if (contrast->count == CONTRAST_MOST_EFFECTS &&
        !map_find(&contrast->known, buf_text(&contrast->key), contrast->key.size)) {
        contrast->cut = true;
        return true;
    }

    struct lone_effect *effect = find_or_add(contrast, event, attribution.step);

    if (!effect)
        return fail_memory(err);
    if (cited && !effect->cited)
        effect->step = attribution.step;
    effect->cited |= cited;
    effect->shared |= effect->side != contrast->side;
    effect->count += event->count;
    return true;
}

static int compare_effects(const void *left, const void *right)
{
    const struct lone_effect *a = left;
    const struct lone_effect *b = right;

    if (a->cited != b->cited)
        return a->cited ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void finish(struct contrast *contrast)
{
    size_t kept = 0;

    for (size_t i = 0; i < contrast->count; i++) {
        contrast->items[i].uncertain |= contrast->cut && contrast->items[i].side == SIDE_RIGHT;
        if (!contrast->items[i].shared)
            contrast->items[kept++] = contrast->items[i];
    }
    contrast->count = kept;
    if (kept > 1)
        qsort(contrast->items, kept, sizeof *contrast->items, compare_effects);
    map_free(&contrast->known, NULL);
    contrast->done = true;
}

bool contrast_advance(struct contrast *contrast, struct casefile *cf, struct error *err)
{
    const struct stored_trajectory *trajectory = contrast->trajectories[contrast->side];
    struct event_range range = {trajectory->key, ANY_STEP, contrast->after, SLICE_EVENTS};

    if ((range.after == 0 && !note_cited(contrast, cf, err)) ||
        !case_scan_events(cf, range, visit_event, contrast, err))
        return false;
    contrast->progress =
        (contrast->side + (double)contrast->after / (double)MAX(trajectory->events, 1)) /
        SIDE_COUNT;
    if (contrast->after > range.after)
        return true;
    if (contrast->side == SIDE_RIGHT)
        finish(contrast);
    contrast->side = SIDE_RIGHT;
    contrast->after = 0;
    return true;
}

void contrast_free(struct contrast *contrast)
{
    ARRAY_FREE(contrast);
    map_free(&contrast->known, NULL);
    map_free(&contrast->cited, NULL);
    buf_free(&contrast->key);
    arena_free(&contrast->arena);
    *contrast = (struct contrast){0};
}

const char *contrast_caveat(const struct contrast *contrast, enum side side)
{
    const struct stored_trajectory *trajectory = contrast->trajectories[side];
    enum sight sight = coverage_overall(trajectory->coverage);

    if (sight == SIGHT_BLIND && trajectory->events == 0)
        return "blind: its effects are unknown";
    if (contrast->cut)
        return "too many effects: some are left out";
    if (trajectory->lost > 0)
        return "lost events: it may have done more";
    return sight == SIGHT_SEEN ? NULL : "partly seen: it may have done more";
}
