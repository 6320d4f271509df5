/* Choosing the two trajectories that go side by side. */
#include <stdlib.h>

#include "core/base/strings.h"
#include "core/case/counterpart.h"
#include "core/case/family.h"
#include "core/replay/action.h"
#include "tui/views/views.h"

bool pair_view_mark(struct screen *screen, struct place place, struct error *err)
{
    int64_t trajectory = place.trajectory;
    struct choices *choices = screen_choices(screen);
    int64_t marked = choices->marked;

    choices->marked = marked == 0 ? trajectory : 0;
    if (marked != 0 && marked != trajectory)
        return pair_view_open(screen, (struct place){marked, 0}, (struct place){trajectory, 0},
                              err);
    screen_say(screen, marked == 0 ? "marked: now compare another trajectory with it" : "unmarked");
    return true;
}

/* A replay's source, or a source's latest replay; 0 if there is none. */
static bool find_twin(struct casefile *cf, const struct stored_trajectory *own, int64_t *twin,
                      struct error *err)
{
    struct replays replays;

    if (text_equal(own->about.format, REPLAY_FORMAT))
        return case_find_parent(cf, own, twin, err);
    if (!case_find_replays(cf, own->id, &replays, err))
        return false;
    *twin = replays.latest;
    return true;
}

bool pair_view_match(struct screen *screen, struct place place, struct error *err)
{
    struct casefile *cf = screen_top(screen)->cf;
    struct stored_trajectory own;
    struct arena arena = {0};
    struct place other = {0};
    bool ok = case_read_trajectory(cf, place.trajectory, &arena, &own, err) &&
              case_find_counterpart(cf, place.trajectory, &other.trajectory, err);
    bool is_honest = ok && own.about.label == LABEL_HONEST;
    bool goes_left = is_honest;

    if (ok && other.trajectory == 0) {
        goes_left = !text_equal(own.about.format, REPLAY_FORMAT);
        ok = find_twin(cf, &own, &other.trajectory, err);
    }
    arena_free(&arena);
    if (!ok || other.trajectory != 0)
        return ok &&
               pair_view_open(screen, goes_left ? place : other, goes_left ? other : place, err);
    screen_say(screen, "no %s has the same task or group: c compares any two",
               is_honest ? "attack" : "honest run");
    return true;
}

static int compare_keys(const void *left, const void *right)
{
    const int64_t *a = left;
    const int64_t *b = right;

    return (*a > *b) - (*a < *b);
}

/* The first of `attacks` that is listed after `from`, or from the start if that is not listed. */
static int64_t next_listed(const struct key_list *listed, const struct key_list *attacks,
                           int64_t from, bool backwards)
{
    size_t stride = backwards ? SIZE_MAX : 1;
    size_t start = backwards ? listed->count - 1 : 0;

    for (size_t i = 0; i < listed->count; i++) {
        if (listed->items[i] == from)
            start = i + stride;
    }
    for (size_t i = start; i < listed->count && attacks->count > 0; i += stride) {
        if (bsearch(&listed->items[i], attacks->items, attacks->count, sizeof *attacks->items,
                    compare_keys))
            return listed->items[i];
    }
    return 0;
}

bool pair_view_turn(struct screen *screen, int64_t from, bool backwards, struct error *err)
{
    struct key_list attacks = {0};
    bool ok = case_select_paired_attacks(screen_top(screen)->cf, &attacks, err);
    int64_t attack = next_listed(trajectories_listed(screen), &attacks, from, backwards);

    ARRAY_FREE(&attacks);
    if (!ok)
        return false;
    if (attack == 0) {
        screen_say(screen, "no %s attack in the list has an honest run of its task",
                   backwards ? "earlier" : "later");
        return true;
    }
    screen_pop(screen);
    return pair_view_match(screen, (struct place){attack, 0}, err);
}
