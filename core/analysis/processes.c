/* The processes that tell on a step: its shell, one that it left running, and one of no step. */
#include <stdlib.h>
#include <string.h>

#include "core/analysis/state.h"

/* Only orphans count: a harness may keep its own child running from one call to the next. */
static bool outlives(const struct workings *work, const struct image *image, int64_t end_ns)
{
    const struct image *parent = parent_image(image);
    int64_t alive_ns = image->exit_ns ? image->exit_ns : work->latest_ns;

    return end_ns != 0 && alive_ns > end_ns && parent && parent->exit_ns != 0 &&
           parent->exit_ns <= end_ns && (image->exit_ns != 0 || work->losses.count == 0);
}

static bool is_shell_of_step(const struct workings *work, const struct image *image,
                             struct attribution owner)
{
    const struct image *parent = parent_image(image);

    return owner.link == LINK_COMMAND && parent &&
           linker_attribute_image(work->linker, parent).link == LINK_HARNESS;
}

static bool is_stray(const struct image *image, struct attribution owner)
{
    return owner.link == LINK_NONE && image->from_exec && image->origin;
}

/* If not, that stays so until the image's link or its step's end changes. */
static bool may_tell(const struct workings *work, const struct image *image)
{
    struct attribution owner = linker_attribute_image(work->linker, image);

    if (owner.step == 0)
        return is_stray(image, owner);

    int64_t end_ns = work->steps.items[owner.step].result.end_ns;
    return image->exit_ns == 0 || (end_ns != 0 && image->exit_ns > end_ns) ||
           is_shell_of_step(work, image, owner);
}

static void note_birth(struct workings *work, const struct image *image)
{
    struct step_state *step = &work->steps.items[linker_attribute_image(work->linker, image).step];

    if (step->first_birth == 0 || image->first_event < step->first_birth)
        step->first_birth = image->first_event;
}

/* Most images end within their step and tell nothing, so later updates need not visit them. */
static bool sift_images(struct workings *work, struct error *err)
{
    size_t kept = 0;
    size_t next = tree_count(work->tree);

    for (size_t i = 0; i < work->telling.count; i++) {
        const struct image *image = work->telling.items[i];

        if (image->first_event <= work->sifted && may_tell(work, image))
            work->telling.items[kept++] = image;
    }
    work->telling.count = kept;

    while (next > 0 && tree_image(work->tree, next - 1)->first_event > work->sifted)
        next--;
    for (; next < tree_count(work->tree); next++) {
        const struct image *image = tree_image(work->tree, next);

        note_birth(work, image);
        if (!may_tell(work, image))
            continue;
        if (!ARRAY_RESERVE(&work->telling, work->telling.count + 1))
            return fail_memory(err);
        work->telling.items[work->telling.count++] = image;
    }
    work->sifted = work->events;
    return true;
}

static void consider(const struct workings *work, const struct image *image,
                     struct step_processes *found)
{
    struct attribution owner = linker_attribute_image(work->linker, image);

    if (is_stray(image, owner) && !linker_starts_server(work->linker, image)) {
        struct step_processes *current = &found[linker_step_at(work->linker, image->start_ns)];

        current->stray = current->stray ? current->stray : image;
    }
    if (owner.step == 0)
        return;

    struct step_processes *own = &found[owner.step];
    int64_t end_ns = work->steps.items[owner.step].result.end_ns;

    if (!own->survivor && outlives(work, image, end_ns))
        own->survivor = tree_latest_image(work->tree, image);
    if (image->exit_ns != 0 && image->exit_ns <= end_ns && is_shell_of_step(work, image, owner))
        own->shell = image;
}

bool place_processes(struct workings *work, struct error *err)
{
    if (work->steps.count == 1)
        return true;
    if (!sift_images(work, err))
        return false;

    struct step_processes *found = calloc(work->steps.count, sizeof(*found));
    if (!found)
        return fail_memory(err);
    for (size_t i = 0; i < work->telling.count; i++)
        consider(work, work->telling.items[i], found);
    for (size_t i = 0; i < work->steps.count; i++) {
        struct step_state *step = &work->steps.items[i];

        step->dirty |= memcmp(&step->processes, &found[i], sizeof(found[i])) != 0;
        step->processes = found[i];
    }
    free(found);
    return true;
}

void keep_telling_images(struct workings *work)
{
    for (size_t i = 0; i < work->steps.count; i++)
        tree_keep(work->tree, work->steps.items[i].processes.stray);
    for (size_t i = 0; i < work->telling.count; i++) {
        const struct image *image = work->telling.items[i];
        struct attribution owner = linker_attribute_image(work->linker, image);

        if (is_shell_of_step(work, image, owner) ||
            outlives(work, image, work->steps.items[owner.step].result.end_ns))
            tree_keep(work->tree, image);
    }
}
