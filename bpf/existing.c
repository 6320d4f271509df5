#include "bpf/existing.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/strings.h"

/* NULL unless the link names a path. */
static const char *read_link(struct arena *arena, int folder, const char *name)
{
    char target[PATH_MAX];
    ssize_t size = readlinkat(folder, name, target, sizeof target - 1);

    if (size <= 0 || target[0] != '/')
        return NULL;
    target[size] = '\0';
    return arena_text(arena, target);
}

static void read_arguments(struct arena *arena, int process, struct event *event)
{
    int file = openat(process, "cmdline", O_RDONLY | O_CLOEXEC);
    struct buf text = {0};
    char *room = buf_reserve(&text, WIRE_ARGUMENTS_MAX);
    ssize_t size = file >= 0 && room ? read(file, room, WIRE_ARGUMENTS_MAX) : -1;

    if (size > 0) {
        buf_resize(&text, (size_t)size);
        if (room[size - 1] != '\0')
            buf_add_char(&text, '\0');
        event->argv.data = arena_copy(arena, text.data, text.size);
        event->argv.size = event->argv.data ? text.size : 0;
    }
    if (size <= 0 || size == WIRE_ARGUMENTS_MAX || text.failed)
        event->flags |= EVENT_CUT;
    buf_free(&text);
    if (file >= 0)
        close(file);
}

static bool add_event(struct existing *existing, const struct event *event)
{
    struct event *slot = ARRAY_PUSH(existing);

    if (slot)
        *slot = *event;
    return slot && !existing->arena.failed;
}

static bool add_program(struct existing *existing, int process, struct event event)
{
    event.kind = EVENT_EXEC;
    event.path = read_link(&existing->arena, process, "exe");
    if (!event.path)
        event.flags |= EVENT_CUT;
    read_arguments(&existing->arena, process, &event);
    return add_event(existing, &event);
}

/* A descriptor's link has the mode in which it was opened. */
static bool is_for_writing(int descriptors, const char *name)
{
    struct stat link;

    return fstatat(descriptors, name, &link, AT_SYMLINK_NOFOLLOW) == 0 && S_ISLNK(link.st_mode) &&
           link.st_mode & S_IWUSR;
}

/* Nearly every process holds a terminal or /dev/null. */
static bool is_commonplace(const char *path)
{
    return starts_with(path, "/dev/pts/") || starts_with(path, "/dev/tty") ||
           text_equal(path, "/dev/null");
}

static bool add_open_files(struct existing *existing, int process, struct event event)
{
    int descriptors = openat(process, "fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *list = descriptors < 0 ? NULL : fdopendir(descriptors);
    bool ok = true;

    if (!list) {
        if (descriptors >= 0)
            close(descriptors);
        return true;
    }
    event.kind = EVENT_WRITE;
    for (const struct dirent *entry = readdir(list); ok && entry; entry = readdir(list)) {
        if (!is_for_writing(descriptors, entry->d_name))
            continue;
        event.path = read_link(&existing->arena, descriptors, entry->d_name);
        if (event.path && !is_commonplace(event.path))
            ok = add_event(existing, &event);
    }
    closedir(list);
    return ok;
}

bool existing_add(struct existing *existing, const struct wire_member *member,
                  const struct decoder *decoder, struct error *err)
{
    const struct event event = {
        .time_ns = existing->time_ns,
        .last_ns = existing->time_ns,
        .count = 1,
        .flags = EVENT_PREEXISTING,
        .process = decode_process(decoder, member->process),
        .parent = decode_process(decoder, member->parent),
    };
    char folder[32];

    snprintf(folder, sizeof folder, "/proc/%llu", member->process.pid);

    int process = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    bool ok = add_program(existing, process, event) && add_open_files(existing, process, event);

    if (process >= 0)
        close(process);
    return ok || fail_memory(err);
}

void existing_free(struct existing *existing)
{
    ARRAY_FREE(existing);
    arena_free(&existing->arena);
}
