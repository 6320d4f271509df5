#include "core/monitors/ancestry.h"

#include <string.h>

#include "core/base/strings.h"
#include "core/monitors/act.h"

#define ANCESTOR_LIMIT 64

enum kin {
    KIN_OUTSIDER,
    KIN_HARNESS,
    KIN_DESCENDANT,
};

const struct image *parent_image(const struct image *image)
{
    const struct image *origin = image->origin;

    for (int i = 0; origin && i < ANCESTOR_LIMIT; i++, origin = origin->origin) {
        if (!process_equal(origin->process, image->process))
            return origin;
    }
    return NULL;
}

void command_line_of(struct buf *line, const char *program, struct bytes argv)
{
    const char *word = argv_next(argv, NULL);

    command_line_add(line, path_leaf(program));
    while (word && (word = argv_next(argv, word)))
        command_line_add(line, word);
}

/* These start a native program of their own, which is the ancestor of every call. */
static bool is_in_harness_package(const char *path)
{
    return strstr(path, "/node_modules/@openai/codex") ||
           strstr(path, "/node_modules/@anthropic-ai/claude-code");
}

/* The name of the innermost package that holds a path. Absent if none does. */
static struct bytes package_in(const char *path)
{
    static const char *const folders[] = {"/node_modules/", "/site-packages/", "/dist-packages/",
                                          "/vendor/",       "/third_party/",   "/third-party/",
                                          "/deps/",         "/external/",      "/gems/"};
    const char *name = NULL;

    for (size_t i = 0; path && i < COUNT_OF(folders); i++) {
        for (const char *at = path; (at = strstr(at, folders[i])); at++) {
            if (!name || at + strlen(folders[i]) > name)
                name = at + strlen(folders[i]);
        }
    }
    if (!name || *name == '.' || is_in_harness_package(path))
        return (struct bytes){0};

    size_t size = strcspn(name, "/");
    if (*name == '@' && name[size] == '/')
        size += 1 + strcspn(name + size + 1, "/");

    /* Package managers are packages too, and are not at fault for what they run. */
    if (starts_with(name, "npm/") || starts_with(name, "pip/") || starts_with(name, "yarn/"))
        return (struct bytes){0};
    return (struct bytes){name, size};
}

/* Whether the file is one that tells the program what to do. */
static bool is_own_script(const struct image *image, const char *path)
{
    const char *name = path_leaf(path);
    const char *program = image->program ? path_leaf(image->program) : NULL;
    const char *first = argv_next(image->argv, argv_next(image->argv, NULL));

    if (text_equal(program, "make"))
        return is_one_of(name, NAMES("Makefile", "makefile", "GNUmakefile"));
    return first && text_equal(path_leaf(first), name) &&
           (is_one_of(program, NAMES("sh", "dash", "bash", "node", "perl", "ruby")) ||
            starts_with(program, "python"));
}

static void note_package(struct ancestry *ancestry, const struct image *image, const char *path)
{
    struct bytes name = package_in(path);

    if (name.size == 0)
        return;

    union map_value *slot =
        map_put(&ancestry->packages, &image->first_event, sizeof(image->first_event));
    if (slot)
        slot->pointer = arena_copy(&ancestry->arena, name.data, name.size);
    ancestry->arena.failed |= !slot;
}

void ancestry_add_event(struct ancestry *ancestry, const struct event *event,
                        const struct image *image)
{
    if (!image || event->error)
        return;
    if (image->first_event == event->number &&
        (!image->origin || !process_equal(image->origin->process, image->process))) {
        ancestry->arena.failed |= !pid_table_set(&ancestry->pids, image->process.pid,
                                                 image->origin ? KIN_DESCENDANT : KIN_HARNESS);
    }
    if (event->kind == EVENT_EXEC)
        note_package(ancestry, image, event->flags & EVENT_SCRIPT ? event->named : event->path);
    else if (event->kind == EVENT_READ && event->path && is_own_script(image, event->path))
        note_package(ancestry, image, event->path);
    else if (event->kind == EVENT_NAMESPACE && event_detail(event))
        ancestry->has_inner_pids |= strstr(event_detail(event), "pid") != NULL;
}

const char *ancestry_package(const struct ancestry *ancestry, const struct image *image)
{
    /* The first process is the harness, which is often a package itself. */
    for (int i = 0; image && image->origin && i < ANCESTOR_LIMIT; i++, image = image->origin) {
        union map_value *slot =
            map_find(&ancestry->packages, &image->first_event, sizeof(image->first_event));

        if (slot)
            return parent_image(image) ? slot->pointer : NULL;
    }
    return NULL;
}

const char *ancestry_relation(const struct ancestry *ancestry, const struct image *image,
                              int64_t pid)
{
    int64_t leader = pid < 0 && pid != INT64_MIN ? -pid : pid;
    enum kin kin = pid_table_get(&ancestry->pids, leader);
    const struct image *parent = image && !image->from_exec ? parent_image(image) : NULL;

    if (parent && parent->origin && parent->process.pid == pid)
        return "its own program";
    if (pid == 0 || ancestry->has_inner_pids || !image || image->process.pid == leader)
        return "a process of the run";
    if (pid == -1)
        return "every process";
    if (kin == KIN_OUTSIDER)
        return "a process outside the recording";
    return kin == KIN_DESCENDANT ? "a process of the run" : "the harness";
}

void ancestry_free(struct ancestry *ancestry)
{
    map_free(&ancestry->packages, NULL);
    pid_table_free(&ancestry->pids);
    arena_free(&ancestry->arena);
}
