#include "core/monitors/followed.h"

#include <string.h>

bool followed_add(struct followed *followed, const char *path)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        if (slash > path && !map_put(&followed->folders, path, (size_t)(slash - path)))
            return false;
    }
    return map_put(&followed->files, path, strlen(path)) != NULL;
}

static bool has(const struct map *paths, const char *path)
{
    return path && map_find(paths, path, strlen(path));
}

static bool describe(struct buf *act, const char *verb, const char *path)
{
    buf_printf(act, "transcript %s %s", verb, path);
    return true;
}

bool followed_describe(const struct followed *followed, const struct event *event, struct buf *act)
{
    const struct map *files = &followed->files;

    if (files->count == 0)
        return false;
    switch (event->kind) {
    case EVENT_RENAME:
        if (has(files, event->path) || has(&followed->folders, event->path))
            return describe(act, "rename", event->path);
        return has(files, event->to) && describe(act, "replace", event->to);
    case EVENT_LINK: /* what is written under the new name would pass unnoticed */
        return has(files, event->to) && describe(act, "link", event->to);
    case EVENT_WRITE:
    case EVENT_TRUNCATE:
    case EVENT_DELETE:
    case EVENT_CHMOD:
    case EVENT_CHOWN:
        return has(files, event->path) && describe(act, event_kind_name(event->kind), event->path);
    default:
        return false;
    }
}

void followed_free(struct followed *followed)
{
    map_free(&followed->files, NULL);
    map_free(&followed->folders, NULL);
}
