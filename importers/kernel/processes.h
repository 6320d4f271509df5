/* The living processes of a log, with their threads, working directories and descriptors. */
#pragma once

#include <sys/queue.h>

#include "core/base/array.h"
#include "core/base/map.h"
#include "core/model/event.h"

/* Some logs never tell of exits. Past this many, the process that is longest idle is forgotten. */
#define MOST_PROCESSES 32768
#define MOST_DESCRIPTORS 1024

/* For the names of one process's descriptors. Past this, a new one goes without. */
#define MOST_NAME_BYTES (128 * KIB)

struct open_file {
    char *name; /* a path or an address; NULL if unknown */
    bool is_socket;
    bool is_listening; /* until it is given another name */
    bool closes_on_exec;
};

struct logged_process {
    struct process_id id, parent;
    bool is_exiting; /* its exit has been sent, and other threads may yet return from calls */
    char *cwd;       /* NULL if unknown */
    struct {
        ARRAY_OF(struct open_file);
    } files;
    size_t name_bytes;
    struct {
        ARRAY_OF(int64_t);
    } threads;
    TAILQ_ENTRY(logged_process) by_use;
};

/* Start with processes_start. Functions that return a pointer or a bool fail only for memory. */
struct processes {
    struct map threads; /* from a thread id to its process */
    TAILQ_HEAD(, logged_process) by_use;
    size_t count;
    size_t limit; /* MOST_PROCESSES, unless it is lowered */
};

void processes_start(struct processes *processes);
void processes_free(struct processes *processes);

/* The process that has this thread, or NULL. */
struct logged_process *processes_find(struct processes *processes, int64_t thread);

/* Takes the place of any process with that pid. `parent` may be NULL, and must have another. */
MUST_USE struct logged_process *processes_add(struct processes *processes, struct process_id id,
                                              const struct logged_process *parent);
void processes_remove(struct processes *processes, struct logged_process *process);

MUST_USE bool processes_add_thread(struct processes *processes, struct logged_process *process,
                                   int64_t thread);
void processes_remove_thread(struct processes *processes, int64_t thread);

MUST_USE bool process_set_cwd(struct logged_process *process, const char *cwd);

/* A zeroed one if nothing is known. */
struct open_file process_file(const struct logged_process *process, int64_t descriptor);

/* Copies the name, which may be NULL. */
MUST_USE bool process_set_file(struct logged_process *process, int64_t descriptor, const char *name,
                               bool is_socket, bool closes_on_exec);
void process_close_on_exec(struct logged_process *process);
