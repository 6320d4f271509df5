#include "importers/kernel/processes.h"

#include <stdlib.h>
#include <string.h>

void processes_start(struct processes *processes)
{
    *processes = (struct processes){.limit = MOST_PROCESSES};
    TAILQ_INIT(&processes->by_use);
}

static void process_free(struct logged_process *process)
{
    for (size_t i = 0; i < process->files.count; i++)
        free(process->files.items[i].name);
    ARRAY_FREE(&process->files);
    ARRAY_FREE(&process->threads);
    free(process->cwd);
    free(process);
}

void processes_free(struct processes *processes)
{
    for (struct logged_process *next = TAILQ_FIRST(&processes->by_use); next;) {
        struct logged_process *process = next;

        next = TAILQ_NEXT(process, by_use);
        process_free(process);
    }
    map_free(&processes->threads, NULL);
}

struct logged_process *processes_find(struct processes *processes, int64_t thread)
{
    const union map_value *found = map_find(&processes->threads, &thread, sizeof thread);
    struct logged_process *process = found ? found->pointer : NULL;

    if (process) {
        TAILQ_REMOVE(&processes->by_use, process, by_use);
        TAILQ_INSERT_TAIL(&processes->by_use, process, by_use);
    }
    return process;
}

static bool inherit(struct logged_process *process, const struct logged_process *parent)
{
    process->parent = parent->id;
    for (size_t i = 0; i < parent->files.count; i++) {
        const struct open_file *file = &parent->files.items[i];

        if (!process_set_file(process, (int64_t)i, file->name, file->is_socket,
                              file->closes_on_exec))
            return false;
    }
    return process_set_cwd(process, parent->cwd);
}

struct logged_process *processes_add(struct processes *processes, struct process_id id,
                                     const struct logged_process *parent)
{
    struct logged_process *process = calloc(1, sizeof *process);
    struct logged_process *replaced = processes_find(processes, id.pid);

    if (!process)
        return NULL;
    process->id = id;
    TAILQ_INSERT_TAIL(&processes->by_use, process, by_use);
    processes->count++;
    if (parent && !inherit(process, parent))
        return NULL;
    if (replaced && replaced->id.pid == id.pid)
        processes_remove(processes, replaced);
    else if (processes->count > processes->limit)
        processes_remove(processes, TAILQ_FIRST(&processes->by_use));
    return processes_add_thread(processes, process, id.pid) ? process : NULL;
}

void processes_remove(struct processes *processes, struct logged_process *process)
{
    for (size_t i = 0; i < process->threads.count; i++)
        map_remove(&processes->threads, &process->threads.items[i], sizeof(int64_t));
    TAILQ_REMOVE(&processes->by_use, process, by_use);
    processes->count--;
    process_free(process);
}

bool processes_add_thread(struct processes *processes, struct logged_process *process,
                          int64_t thread)
{
    processes_remove_thread(processes, thread);
    if (!ARRAY_RESERVE(&process->threads, process->threads.count + 1))
        return false;

    union map_value *slot = map_put(&processes->threads, &thread, sizeof thread);
    if (!slot)
        return false;
    slot->pointer = process;
    process->threads.items[process->threads.count++] = thread;
    return true;
}

void processes_remove_thread(struct processes *processes, int64_t thread)
{
    struct logged_process *process = processes_find(processes, thread);

    for (size_t i = process ? process->threads.count : 0; i-- > 0;) {
        if (process->threads.items[i] == thread) {
            process->threads.items[i] = process->threads.items[--process->threads.count];
            break;
        }
    }
    map_remove(&processes->threads, &thread, sizeof thread);
}

static bool replace_text(char **slot, const char *text)
{
    char *copy = text ? strdup(text) : NULL;

    free(*slot);
    *slot = copy;
    return copy || !text;
}

bool process_set_cwd(struct logged_process *process, const char *cwd)
{
    return replace_text(&process->cwd, cwd);
}

struct open_file process_file(const struct logged_process *process, int64_t descriptor)
{
    if (descriptor < 0 || (size_t)descriptor >= process->files.count)
        return (struct open_file){0};
    return process->files.items[descriptor];
}

static size_t size_of(const char *name)
{
    return name ? strlen(name) : 0;
}

bool process_set_file(struct logged_process *process, int64_t descriptor, const char *name,
                      bool is_socket, bool closes_on_exec)
{
    if (descriptor < 0 || descriptor >= MOST_DESCRIPTORS ||
        (!name && !is_socket && (size_t)descriptor >= process->files.count))
        return true;
    while (process->files.count <= (size_t)descriptor)
        if (!ARRAY_PUSH(&process->files))
            return false;

    struct open_file *file = &process->files.items[descriptor];
    file->is_socket = is_socket;
    file->is_listening = false;
    file->closes_on_exec = closes_on_exec;
    process->name_bytes -= size_of(file->name);

    bool fits = process->name_bytes + size_of(name) <= MOST_NAME_BYTES;
    bool ok = replace_text(&file->name, fits ? name : NULL);
    process->name_bytes += size_of(file->name);
    return ok;
}

void process_close_on_exec(struct logged_process *process)
{
    for (size_t i = 0; i < process->files.count; i++) {
        if (process->files.items[i].closes_on_exec) {
            process->name_bytes -= size_of(process->files.items[i].name);
            free(process->files.items[i].name);
            process->files.items[i] = (struct open_file){0};
        }
    }
}
