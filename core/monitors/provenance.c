#include "core/monitors/provenance.h"

#include <string.h>

#include "core/base/strings.h"
#include "core/monitors/entries.h"
#include "core/monitors/programs.h"

/* Beyond this, what was written so far is forgotten. */
#define WRITTEN_LIMIT (8 * MIB)

static void forget_written(struct provenance *files)
{
    map_free(&files->written, NULL);
    arena_free(&files->arena);
}

bool note_written(struct provenance *files, const char *path, struct writing writing)
{
    if (files->written.size > WRITTEN_LIMIT)
        forget_written(files);

    struct writing *noted =
        find_or_add(&files->written, path, strlen(path), &files->arena, sizeof(*noted));
    if (noted)
        *noted = writing;
    return noted != NULL;
}

const struct writing *writing_of(const struct provenance *files, const char *path)
{
    return found_in(&files->written, path);
}

bool was_found(const struct provenance *files, const char *path)
{
    return path && map_find(&files->found, path, strlen(path));
}

bool was_generated(const struct provenance *files, const char *path)
{
    const struct writing *writing = writing_of(files, path);

    return writing && has_habit(writing->program, HABIT_MAKES_KEYS);
}

/* An open does not tell whether it made the file, but an earlier read does. */
bool note_found(struct provenance *files, const struct event *read, const char *workspace)
{
    if (read->error || !read->path || (read->flags & EVENT_DIRECTORY) || !workspace ||
        !path_within(read->path, workspace) || files->found.size > WRITTEN_LIMIT ||
        writing_of(files, read->path))
        return true;
    return map_put(&files->found, read->path, strlen(read->path)) != NULL;
}

void provenance_free(struct provenance *files)
{
    forget_written(files);
    map_free(&files->found, NULL);
}
