/*
 * Letting go of the processes that ended a while ago and that no verdict rests on. Only a late
 * record can need one again. The links from before the release are then stale, and the analysis
 * starts over from the case.
 */
#include "core/analysis/state.h"

/* A release visits all that is kept, so it waits for an eighth as much again, and this many. */
#define FEWEST_NEW_IMAGES 512

static void keep_what_is_cited(struct workings *work)
{
    for (size_t i = 0; i < work->signals.count; i++)
        tree_keep(work->tree, work->signals.items[i]->image);
    for (size_t i = 0; i < work->gaps.count; i++)
        tree_keep(work->tree, tree_image_of(work->tree, &work->gaps.items[i].event));
    keep_telling_images(work);
}

static void forget_the_rest(struct workings *work)
{
    size_t kept = 0;

    for (size_t i = 0; i < work->telling.count; i++) {
        if (work->telling.items[i]->is_kept)
            work->telling.items[kept++] = work->telling.items[i];
    }
    work->telling.count = kept;
    tree_release(work->tree);

    kept = 0;
    for (size_t i = 0; i < work->streaks.count; i++) {
        if (work->streaks.items[i].last > tree_last_released_event(work->tree))
            work->streaks.items[kept++] = work->streaks.items[i];
    }
    work->streaks.count = kept;
}

void release_processes(struct workings *work, int64_t patience_ns)
{
    size_t kept = work->images_kept;

    if (tree_count(work->tree) < kept + kept / 8 + FEWEST_NEW_IMAGES)
        return;
    tree_keep_active(work->tree,
                     linker_first_event_since(work->linker, work->latest_ns - patience_ns));
    keep_what_is_cited(work);
    linker_release(work->linker, work->tree);
    forget_the_rest(work);
    work->images_kept = tree_count(work->tree);
}

void reach_back_to(struct workings *work, int64_t event)
{
    if (event <= tree_last_released_event(work->tree))
        work->linked = 0;
}

bool needs_released(const struct workings *work)
{
    return work->linked < tree_last_released_event(work->tree);
}
