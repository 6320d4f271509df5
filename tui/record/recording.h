/* Records one command or target, from start to finish, and stores it as a trajectory. */
#pragma once

#include "bpf/sandbox/sandbox.h"
#include "core/case/case.h"
#include "core/model/trajectory.h"
#include "tui/hold/threshold.h"
#include "tui/record/target.h"

struct recording_plan {
    /* Either the command has arguments, or there is a target and the sandbox is `none`. */
    struct sandbox_plan command;
    const struct target *target;
    const char *from; /* in place of both: where a collector sends to; the sandbox is `foreign` */

    /* Files and folders to follow, besides the transcripts that events reveal. */
    const char *const *transcripts;
    size_t transcript_count;

    bool reads_tls; /* takes steps from the model traffic too */

    struct threshold hold_at;

    /* Needs a dataset. The name, source, workspace, home and start default to the command's. */
    struct trajectory about;

    /* Called once privilege is dropped, so that the case and its default place are the user's. */
    struct casefile *(*open_case)(const void *context, struct error *err);
    const void *context;

    /* Optional. Called once the trajectory is in the case and its subject is being watched. */
    void (*started)(const void *context, int64_t key);
};

struct recording_result {
    struct casefile *cf; /* the caller closes it */
    int64_t key;         /* of the trajectory */
    int status;          /* the command's wait status; with none, 0 unless recording failed */
    bool complete;       /* false if recording failed while the command ran on */
};

/*
 * Returns when the command or target has ended, or a signal ends the watching of a target, after
 * printing a summary, or what went wrong on the way, to stderr. Fails only if the command was not
 * started. The process drops its privilege for good (see privilege_drop), and must have no other
 * threads.
 */
MUST_USE bool recording_run(const struct recording_plan *plan, struct recording_result *result,
                            struct error *err);
