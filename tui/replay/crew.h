/* The jobs of one run, and the sharing out of trajectories among them. */
#pragma once

#include "tui/replay/job.h"

#define MOST_JOBS 64

/* Start from zero. */
struct crew {
    pid_t pids[MOST_JOBS];
    int sockets[MOST_JOBS];
    size_t count;
};

typedef bool report_handler(void *context, const struct job_report *report, struct error *err);

/*
 * Forks the jobs, which do nothing until they are given work. Call it as root, with no open case;
 * and crew_dismiss even if it fails.
 */
MUST_USE bool crew_hire(struct crew *crew, const struct invocation *call,
                        const struct replay_settings *settings, struct error *err);

/* After a job breaks, it lets the others finish what they have, and fails. */
MUST_USE bool crew_work(const struct crew *crew, const struct key_list *sources,
                        report_handler *handle, void *context, struct error *err);

/* Returns once the jobs have cleared everything away. */
void crew_dismiss(struct crew *crew);
