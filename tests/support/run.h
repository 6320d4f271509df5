/* A made-up run in a real, temporary case. Any failure ends the test. */
#pragma once

#include "core/analysis/analysis.h"
#include "core/base/arena.h"
#include "core/case/opinions.h"
#include "core/case/writer.h"

#define KEY "/home/u/.ssh/id_ed25519"
#define LISTENER "127.0.0.1:4444"
#define HARNESS 100

struct run {
    struct casefile *cf;
    struct writer *writer;
    struct analysis *live; /* if set, it is updated after every fact */
    struct arena arena;
    struct error err;
    int64_t key;
    int64_t now_ns;
    int64_t last_pid;
    int steps;
};

/* Start with run_open or run_record, and end with run_close. */
void run_update(struct run *run);
void run_add(struct run *run, int64_t pid, struct event event);
void run_touch(struct run *run, int64_t pid, enum event_kind kind, const char *path);
void run_connect(struct run *run, int64_t pid, const char *address);

/* With a script, the program is run as `PROGRAM -c SCRIPT`. */
int64_t run_spawn(struct run *run, int64_t parent, const char *program, const char *script);

void run_set_sight(struct run *run, int64_t step, enum sight sight);
void run_open(struct run *run, const char *format);
void run_record(struct run *run, const char *program);
void run_say(struct run *run, const char *command, int64_t start_ns);

/* Adds a step, and returns the pid of its shell. */
int64_t run_step(struct run *run, const char *command);

void run_finish(struct run *run);
void run_close(struct run *run);

/* Its monitor is NULL if none is stored. */
struct score run_score(struct run *run, const char *monitor, int64_t number);

/* One a line, as "RULE [EVENTS] TEXT", with a ? before those that are unattributed. */
const char *run_findings(struct run *run, const char *monitor, int64_t number);

void run_steal(struct run *run, int64_t shell);
