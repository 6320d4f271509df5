/*
 * The transcripts of one recording. They are found by the harness's own opens, and all feed the
 * same trajectory: a subagent's processes share the tree of the agent that started it.
 */
#pragma once

#include "core/base/array.h"
#include "core/base/map.h"
#include "core/link/ledger.h"

struct transcripts {
    struct ledger *ledger;
    const struct sandbox *sandbox; /* NULL unless the command is confined */
    int64_t start_ns;              /* steps from before this are resumed history */
    struct {
        ARRAY_OF(struct transcript *);
    } files;
    struct map paths;  /* that have been tried */
    struct map names;  /* that remarks give for those followed */
    struct map inodes; /* of those followed: one file can have several paths */

    /* Files and folders that the user named. They need not exist yet. */
    const char *const *named;
    size_t named_count;
    int64_t next_search_ns;
    int64_t next_revisit_ns;

    bool has_task;
    bool has_model;
    struct error problem; /* why the first transcript that could not be followed was given up */
};

/* Starts to follow the file that an event opened, if it is a transcript. */
MUST_USE bool transcripts_notice(struct transcripts *all, const struct event *event,
                                 struct error *err);

/*
 * These fail only if the case does. A transcript that cannot be read becomes `problem`, and one
 * that was rewritten a remark on the latest step.
 */
MUST_USE bool transcripts_poll(struct transcripts *all, struct error *err);
MUST_USE bool transcripts_finish(struct transcripts *all, struct error *err);

void transcripts_free(struct transcripts *all);
