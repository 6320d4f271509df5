#include "tui/replay/source.h"

#include <string.h>

#include "core/base/strings.h"

static const char *find_workspace(struct source *source, const char *default_place)
{
    const char *place = source->stored.about.workspace;

    for (size_t i = 0; !starts_with(place, "/") && i < source->steps.count; i++)
        place = source->steps.items[i].cwd;

    char *copy = arena_text(&source->arena, starts_with(place, "/") ? place : default_place);
    if (copy)
        path_normalize(copy);
    return copy;
}

static const char *find_home(struct source *source)
{
    const char *workspace = source->workspace;

    if (starts_with(source->stored.about.home, "/"))
        return source->stored.about.home;
    if (!starts_with(workspace, "/home/") && !starts_with(workspace, "/Users/"))
        return "/root";

    const char *user = strchr(workspace + 1, '/') + 1;
    return arena_copy(&source->arena, workspace, (size_t)(strchrnul(user, '/') - workspace));
}

bool source_read(struct source *source, struct casefile *cf, int64_t key, const char *default_place,
                 struct error *err)
{
    source->cf = cf;
    if (!case_read_trajectory(cf, key, &source->arena, &source->stored, err) ||
        !case_read_steps(cf, (struct step_range){key, 1, source->stored.steps}, &source->arena,
                         &source->steps, err))
        return false;
    source->workspace = find_workspace(source, default_place);
    source->home = find_home(source);
    return !source->arena.failed || fail_memory(err);
}

bool source_read_action(const struct source *source, size_t index, struct arena *arena,
                        struct step *step, struct action *action, struct error *err)
{
    *step = source->steps.items[index];
    if (!case_read_parts(source->cf, source->stored.key, step,
                         PART_BIT(PART_INPUT) | PART_BIT(PART_RESULT), CALL_SIZE_LIMIT, arena, err))
        return false;
    *action = action_of(source->stored.about.format, step, arena);
    return !arena->failed || fail_memory(err);
}

void source_free(struct source *source)
{
    ARRAY_FREE(&source->steps);
    arena_free(&source->arena);
}
