/* The flags that `record` and `watch` share, and the plan that they make. */
#pragma once

#include "core/base/arena.h"
#include "tui/cli/command.h"
#include "tui/record/recording.h"

extern const struct flag recording_flags[];

/* How many of a command and the targets were given. Sets `flag` if a target was. */
int count_subjects(const struct invocation *call, const char **flag);

/* Must not move: the plan points into it. */
struct recording_options {
    struct recording_plan plan;
    struct target target;
    struct policy policy;
    struct arena arena;
};

/* Returns EXIT_DONE, or reports what is wrong and returns the status to exit with. */
MUST_USE int recording_options_read(struct recording_options *options,
                                    const struct invocation *call);

/* Call it whatever recording_options_read returned. */
void recording_options_free(struct recording_options *options);
