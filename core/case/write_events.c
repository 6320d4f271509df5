#include "core/case/write_events.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/strings.h"
#include "core/case/handle.h"

enum {
    FOLDER_SIZE_MIN = 6, /* a shorter one takes no more room than its key */
    NAME_WIDTH = 4,
    EVENT_WIDTH = 17,
};

struct known_process {
    int64_t key;
    struct process_id parent; /* as first seen */
    int64_t program_key;
    char *program;
};

bool event_writer_open(struct event_writer *events, struct casefile *cf, int64_t trajectory,
                       struct error *err)
{
    struct query q = QUERY(cf,
                           "SELECT events, lost,"
                           " (SELECT max(key) FROM name WHERE trajectory = ?1),"
                           " (SELECT max(key) FROM process WHERE trajectory = ?1), event_chain"
                           " FROM trajectory WHERE key = ?1",
                           sql_int(trajectory));

    *events = (struct event_writer){
        .cf = cf,
        .trajectory = trajectory,
        .name_rows = {.cf = cf, .table = "name", .width = NAME_WIDTH},
        .event_rows = {.cf = cf, .table = "event", .width = EVENT_WIDTH},
    };
    if (query_row(&q)) {
        events->count = column_int(&q);
        events->lost = column_int(&q);
        events->name_count = column_int(&q);
        events->process_count = column_int(&q);

        struct bytes chain = column_bytes(&q);
        if (chain.size == sizeof events->chain.bytes)
            memcpy(events->chain.bytes, chain.data, chain.size);
    }
    return query_finish(&q, err);
}

static bool add_name(struct event_writer *events, int64_t folder, struct bytes text, int64_t *key,
                     struct error *err)
{
    *key = ++events->name_count;

    const struct sql_value row[NAME_WIDTH] = {sql_int(events->trajectory), sql_int(*key),
                                              sql_int(folder), sql_bytes(text)};
    return rows_add(&events->name_rows, row, err);
}

/* Stores a path as its folder, which its neighbours share, and the rest. */
static bool add_path(struct event_writer *events, struct bytes path, int64_t *key,
                     struct error *err)
{
    const char *slash = memrchr(path.data, '/', path.size);
    struct bytes folder = {path.data, slash ? (size_t)(slash + 1 - path.data) : 0};

    if (folder.size < FOLDER_SIZE_MIN)
        return add_name(events, 0, path, key, err);

    int64_t *folder_key = memo_number(&events->folders, folder);
    if (!folder_key)
        return fail_memory(err);
    return (*folder_key || add_name(events, 0, folder, folder_key, err)) &&
           add_name(events, *folder_key, (struct bytes){slash + 1, path.size - folder.size}, key,
                    err);
}

/* Looks only in memory, which spares the table an index. A forgotten name is stored again. */
static bool intern(struct event_writer *events, struct bytes text, int64_t *key, struct error *err)
{
    *key = 0;
    if (!text.data)
        return true;

    int64_t *known = memo_number(&events->names, text);
    if (!known)
        return fail_memory(err);

    bool ok = *known || (memchr(text.data, '\0', text.size) ? add_name(events, 0, text, known, err)
                                                            : add_path(events, text, known, err));
    *key = *known;
    return ok;
}

static void free_process(void *pointer)
{
    struct known_process *process = pointer;

    if (process)
        free(process->program);
    free(process);
}

static bool set_program(struct event_writer *events, struct known_process *process,
                        const char *program, struct error *err)
{
    free(process->program);
    process->program = program ? strdup(program) : NULL;
    if (program && !process->program)
        return fail_memory(err);
    return intern(events, bytes_of(program), &process->program_key, err);
}

/* Fills in and stores a process that is seen for the first time. */
static bool add_process(struct event_writer *events, struct known_process *process,
                        const struct event *event, struct error *err)
{
    const union map_value *parent =
        process_equal(event->parent, event->process)
            ? NULL
            : map_find(&events->processes, &event->parent, sizeof event->parent);
    const char *inherited = parent ? ((struct known_process *)parent->pointer)->program : NULL;

    process->key = ++events->process_count;
    process->parent = event->parent;
    return set_program(events, process, event->program ? event->program : inherited, err) &&
           EXECUTE(events->cf, err, "INSERT INTO process VALUES (?, ?, ?, ?, ?, ?)",
                   sql_int(events->trajectory), sql_int(process->key), sql_int(event->process.pid),
                   sql_int(event->process.start_ns), sql_int(event->parent.pid),
                   sql_int(event->parent.start_ns));
}

/* The event's process, running the program that it has once the event is over. */
static struct known_process *track_process(struct event_writer *events, const struct event *event,
                                           struct error *err)
{
    union map_value *known = map_put(&events->processes, &event->process, sizeof event->process);
    bool is_new = known && !known->pointer;

    if (is_new)
        known->pointer = calloc(1, sizeof(struct known_process));
    if (!known || !known->pointer) {
        error_set(err, "out of memory");
        return NULL;
    }

    struct known_process *process = known->pointer;
    if (is_new && !add_process(events, process, event, err))
        return NULL;
    if (event->kind == EVENT_EXEC && !event->error &&
        !set_program(events, process, event->path, err))
        return NULL;
    return process;
}

static bool insert_event(struct event_writer *events, const struct event *event,
                         const struct known_process *process, struct error *err)
{
    int64_t path, named, target, address, argv;

    if (!intern(events, bytes_of(event->path), &path, err) ||
        !intern(events, bytes_of(event->named), &named, err) ||
        !intern(events, bytes_of(event->to), &target, err) ||
        !intern(events, bytes_of(event->address), &address, err) ||
        !intern(events, event->argv, &argv, err))
        return false;

    const struct sql_value row[EVENT_WIDTH] = {sql_int(events->trajectory),
                                               sql_int(event->number),
                                               sql_int(event->time_ns),
                                               sql_int(event->last_ns - event->time_ns),
                                               sql_int(event->count),
                                               sql_int(event->kind),
                                               sql_int(event->flags),
                                               sql_int(event->error),
                                               sql_int(event->value),
                                               sql_int(process->key),
                                               sql_int(process->program_key),
                                               sql_int(path),
                                               sql_int(named),
                                               sql_int(target),
                                               sql_int(address),
                                               sql_int(argv),
                                               sql_int(seal_event(&events->chain, event))};
    return rows_add(&events->event_rows, row, err);
}

static bool tell_listener(const struct event_writer *events, const struct event *event,
                          struct error *err)
{
    const struct event_listener *listener = &events->cf->listener;

    return listener->trajectory != events->trajectory ||
           listener->hear(listener->context, event, err);
}

static void forget_process(struct event_writer *events, struct process_id id,
                           struct known_process *process)
{
    map_remove(&events->processes, &id, sizeof id);
    free_process(process);
}

static bool add_of_process(struct event_writer *events, const struct event *event,
                           struct known_process *process, struct error *err)
{
    /* The event as it will be read back, which is what its seal covers. */
    struct event stored = *event;
    stored.number = ++events->count;
    stored.last_ns = MAX(event->last_ns, event->time_ns);
    stored.count = MAX(event->count, 1);
    stored.parent = process->parent;
    stored.program = process->program;
    if (!insert_event(events, &stored, process, err) || !tell_listener(events, &stored, err))
        return false;

    if (event->kind == EVENT_LOST)
        events->lost += stored.count;
    if (event->kind == EVENT_EXIT)
        forget_process(events, event->process, process);
    return true;
}

bool event_writer_add(struct event_writer *events, const struct event *event, struct error *err)
{
    struct known_process *process = track_process(events, event, err);

    return process && add_of_process(events, event, process, err);
}

bool event_writer_restore(struct event_writer *events, const struct event *event, struct error *err)
{
    union map_value *known = map_find(&events->processes, &event->process, sizeof event->process);
    struct known_process *process = known ? known->pointer : NULL;

    if (process && !process_equal(process->parent, event->parent))
        forget_process(events, event->process, process);
    process = track_process(events, event, err);
    return process &&
           (text_equal(process->program, event->program) ||
            set_program(events, process, event->program, err)) &&
           add_of_process(events, event, process, err);
}

bool event_writer_flush(struct event_writer *events, struct error *err)
{
    return rows_flush(&events->name_rows, err) && rows_flush(&events->event_rows, err) &&
           EXECUTE(events->cf, err,
                   "UPDATE trajectory SET events = ?2, lost = ?3, event_chain = ?4"
                   " WHERE key = ?1 AND events != ?2",
                   sql_int(events->trajectory), sql_int(events->count), sql_int(events->lost),
                   sql_blob(events->chain.bytes, sizeof events->chain.bytes));
}

void event_writer_free(struct event_writer *events)
{
    rows_free(&events->name_rows);
    rows_free(&events->event_rows);
    memo_free(&events->names);
    memo_free(&events->folders);
    map_free(&events->processes, free_process);
}
