/*
 * Tells from events whose declarations to hear. The harness is a known one, or the first process
 * of its line to run `sysalibi hook` or `sysalibi mcp`. Those that it runs itself are heard, and
 * nothing else below it is, so a step's process has no say in what the steps are.
 * Start from zero.
 */
#pragma once

#include "core/base/error.h"
#include "core/base/pid_table.h"
#include "core/model/event.h"

struct speakers {
    struct pid_table voices; /* a pid is all that a socket tells of its peer */
};

MUST_USE bool speakers_add_event(struct speakers *speakers, const struct event *event,
                                 struct error *err);

/* Whether any event added so far was this process's. */
bool speakers_know(const struct speakers *speakers, int64_t pid);

/* False also while the process's start is yet to be added. */
bool speakers_include(const struct speakers *speakers, int64_t pid);

/* True once it is certain that the process will not be heard. */
bool speakers_exclude(const struct speakers *speakers, int64_t pid);

void speakers_free(struct speakers *speakers);
