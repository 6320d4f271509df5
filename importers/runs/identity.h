/*
 * Names a run whose format has no id that can be trusted, by a digest of what happened in it. The
 * digests of its earlier states go along, so that the case can tell a file that has grown.
 * chat/lineage.h digests steps rather than records; cases hold the ids of both, so both must stay.
 */
#pragma once

#include "importers/runs/run.h"
#include "importers/steps/session.h"

/* What is digested, as lists of paths for node_at. */
struct identity {
    const char *const *members;
    const char *const *said;  /* of each item */
    const char *const *heard; /* of each item, and possibly written later; may be NULL */
};

struct run_origins {
    char origin[17];
    struct buf former; /* as struct trajectory has them; the caller frees it */
};

MUST_USE bool run_trace_origins(const struct run *run, const struct identity *identity,
                                struct run_origins *origins, struct error *err);

/* Describes a trajectory, taking its origin from the run. */
MUST_USE bool run_describe(const struct run *run, const struct identity *identity,
                           struct session *session, struct trajectory about, struct error *err);

/* The start of the file's name, if `suffix` follows it: harnesses name logs after their task. */
const char *run_file_stem(const struct run *run, const char *suffix, struct arena *arena);
