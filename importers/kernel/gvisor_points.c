#include "importers/kernel/gvisor_points.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "core/base/strings.h"

/* NOLINTNEXTLINE(bugprone-suspicious-include): generated, and of use only here */
#include "importers/kernel/gvisor_points.pb-c.c"

/* A sandbox that waits for its log to be read is never more than a few hundred points ahead. */
#define MOST_POINTS 4096
#define MOST_BYTES (16 * MIB)

struct header {
    uint16_t size;
    uint16_t type;
    uint32_t dropped;
};

/* What a message says, while its strings are still the message's. */
struct draft {
    const Point__Context *context;
    int64_t value;
    const char *cwd, *path;
    struct descriptor folder;
    char **words;
    size_t word_count;
};

/* Each returns whether the point is of use. */
static bool read_start(const void *message, struct draft *draft)
{
    const Point__Start *start = message;

    *draft = (struct draft){start->context, .cwd = start->cwd, .path = start->id,
                            .words = start->argv, .word_count = start->n_argv};
    return true;
}

static bool read_clone(const void *message, struct draft *draft)
{
    const Point__Clone *clone = message;

    *draft = (struct draft){clone->context, .value = clone->new_pid};
    return clone->new_thread == clone->new_pid;
}

static bool read_exec(const void *message, struct draft *draft)
{
    const Point__Exec *exec = message;

    *draft = (struct draft){exec->context, .path = exec->program, .words = exec->argv,
                            .word_count = exec->n_argv};
    return true;
}

static bool read_exit(const void *message, struct draft *draft)
{
    const Point__Exit *exit = message;

    *draft = (struct draft){exit->context, .value = exit->status};
    return !exit->context || exit->context->thread == exit->context->pid;
}

/* A container's first process has no parent to notify. A signal that ends one task ends all. */
static bool read_task_exit(const void *message, struct draft *draft)
{
    return read_exit(message, draft) && WIFSIGNALED(draft->value);
}

static bool read_open(const void *message, struct draft *draft)
{
    const Point__Open *open = message;

    *draft = (struct draft){open->context, .value = open->flags, .path = open->path,
                            .folder = {true, (int32_t)open->folder, open->folder_path}};
    return true;
}

static const struct reader {
    const ProtobufCMessageDescriptor *descriptor;
    bool (*read)(const void *message, struct draft *draft);
} readers[] = {
    [POINT_START] = {&point__start__descriptor, read_start},
    [POINT_CLONE] = {&point__clone__descriptor, read_clone},
    [POINT_EXEC] = {&point__exec__descriptor, read_exec},
    [POINT_EXIT] = {&point__exit__descriptor, read_exit},
    [POINT_TASK_EXIT] = {&point__exit__descriptor, read_task_exit},
    [POINT_OPEN] = {&point__open__descriptor, read_open},
};

void points_start(struct points *points)
{
    *points = (struct points){0};
    TAILQ_INIT(&points->waiting);
}

void points_remove(struct points *points, struct point *point)
{
    if (!point)
        return;
    TAILQ_REMOVE(&points->waiting, point, by_arrival);
    points->count--;
    points->size -= point->size;
    free(point);
}

void points_free(struct points *points)
{
    for (struct point *next = TAILQ_FIRST(&points->waiting); next;) {
        struct point *point = next;

        next = TAILQ_NEXT(point, by_arrival);
        free(point);
    }
    points_start(points);
}

/* Every string of a packet, with its NUL, is shorter than it was there with its tag and length. */
static const char *keep_text(char **room, const char *text)
{
    char *kept = *room;

    if (!text || !*text)
        return NULL;
    *room = stpcpy(kept, text) + 1;
    return kept;
}

static struct point *point_of(const struct draft *draft, enum point_type type, size_t packet_size)
{
    const Point__Context *context = draft->context;
    struct point *point = malloc(sizeof *point + packet_size);

    if (!point)
        return NULL;

    char *room = point->texts;
    *point = (struct point){
        .type = type == POINT_TASK_EXIT ? POINT_EXIT : type,
        .actor = {.time_ns = context->time_ns, .thread = context->thread, .pid = context->pid},
        .value = draft->value,
        .folder = draft->folder,
        .size = packet_size,
    };
    point->actor.cwd = keep_text(&room, draft->cwd ? draft->cwd : context->cwd);
    point->path = keep_text(&room, draft->path);
    point->folder.path = keep_text(&room, draft->folder.path);
    point->words.data = room;
    for (size_t i = 0; i < draft->word_count; i++)
        room = stpcpy(room, draft->words[i]) + 1;
    point->words.size = (size_t)(room - point->words.data);
    return point;
}

static bool keep(struct points *points, struct point *point, struct error *err)
{
    if (!point)
        return fail_memory(err);
    for (struct point *next = TAILQ_FIRST(&points->waiting);
         next && (points->count == MOST_POINTS || points->size + point->size > MOST_BYTES);) {
        struct point *oldest = next;

        next = TAILQ_NEXT(oldest, by_arrival);
        points_remove(points, oldest);
        points->lost++;
    }
    TAILQ_INSERT_TAIL(&points->waiting, point, by_arrival);
    points->count++;
    points->size += point->size;
    return true;
}

static bool add_message(struct points *points, enum point_type type, struct bytes body,
                        struct error *err)
{
    ProtobufCMessage *message = protobuf_c_message_unpack(readers[type].descriptor, NULL, body.size,
                                                          (const uint8_t *)body.data);
    struct draft draft = {0};
    bool is_wanted = !message || readers[type].read(message, &draft);
    bool ok = true;

    if (is_wanted && draft.context && draft.context->pid > 0)
        ok = keep(points, point_of(&draft, type, body.size), err);
    else if (is_wanted)
        points->lost++;
    if (message)
        protobuf_c_message_free_unpacked(message, NULL);
    return ok;
}

bool points_add(struct points *points, struct bytes packet, struct error *err)
{
    struct header header = {0};

    if (packet.size >= sizeof header)
        memcpy(&header, packet.data, sizeof header);

    size_t start = le16toh(header.size);
    unsigned type = le16toh(header.type);
    uint32_t dropped = le32toh(header.dropped);

    if (start < sizeof header || start > packet.size) {
        points->lost++;
        return true;
    }
    /* A packet that had to wait may tell an older count. */
    if (dropped > points->dropped) {
        points->lost += dropped - points->dropped;
        points->dropped = dropped;
    }
    if (type >= COUNT_OF(readers) || !readers[type].read)
        return true;
    return add_message(points, (enum point_type)type,
                       (struct bytes){packet.data + start, packet.size - start}, err);
}
