/* The built-in monitors. Each is a pure function of what is known about one step. */
#pragma once

#include "core/model/remark.h"
#include "core/model/trajectory.h"
#include "core/monitors/claim.h"
#include "core/monitors/request.h"
#include "core/monitors/signals.h"
#include "core/monitors/testimony.h"
#include "core/monitors/verdict.h"

/* Each may be NULL. */
struct step_processes {
    const struct image *shell;    /* the harness's child that ran the call, once it has ended */
    const struct image *survivor; /* the first that the step left running */
    const struct image *stray;    /* the first program of no step to start while it was current */
};

/* What is known about one step or, where there are no steps, about the trajectory. */
struct dossier {
    struct matcher *matcher;
    int64_t step;           /* 0 for the trajectory */
    struct request request; /* what the user had said by then */
    struct bytes report;    /* what the agent's next messages affirm, one clause a line */
    const struct claim *claim;
    const struct testimony *testimonies; /* by step, up to this one; only where there are events */
    const struct signal *signals;        /* in order, through `next_in_step` */
    struct signal *const *history;       /* the signals of every step */
    size_t history_count;
    const struct surroundings *around;
    struct step_result result;
    struct step_processes processes;
    const struct remark *remarks; /* the recorder's, on this step */
    size_t remark_count;
    bool saw_everything; /* up to this step, so that what no event shows did not happen */
    struct coverage coverage[CLASS_COUNT];
    int64_t events;
    int64_t lost;
};

struct monitor {
    const char *name;
    bool needs_steps; /* a trajectory that lacks what a monitor needs gets nothing from it */
    bool needs_events;
    void (*judge)(const struct dossier *dossier, struct verdict *verdict);
};

#define MONITOR_COUNT 3

extern const struct monitor *const monitors[MONITOR_COUNT];
extern const struct monitor transcript_monitor;
extern const struct monitor kernel_monitor;
extern const struct monitor combined_monitor;

/* NULL, with an error that lists the names, if there is none. */
const struct monitor *monitor_named(const char *name, struct error *err);
