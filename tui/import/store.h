/* The sink that puts imported trajectories into a case and analyses them. */
#pragma once

#include "core/case/restore.h"
#include "core/case/writer.h"
#include "importers/format.h"
#include "tui/import/relay.h"

struct store_counts {
    int64_t trajectories; /* that are new */
    int64_t grown;        /* that were in the case, and gained steps or results */
    int64_t unchanged;
    int64_t matched;    /* of the last two, those that had come from another file */
    int64_t annotated;  /* that a table gave scores or labels */
    int64_t steps;      /* that are new */
    int64_t events;     /* likewise */
    int64_t relabelled; /* trajectories whose label or outcomes were replaced by others */
    int64_t rescored;   /* likewise, for any of their scores */
    int64_t elsewhere;  /* that were left to other shards */
};

/* The caller sets `source` and `dataset`, which are borrowed, before each file. */
struct store {
    struct sink sink;
    struct catalog catalog;
    struct casefile *cf;
    const struct import_options *options;
    const char *source;
    const char *dataset;
    struct relay *relay; /* that feeds the sink, and must be idle before the case is asked */
    struct writer *writer;
    struct log_evidence *log; /* NULL unless a kernel log is being read */
    struct log_coverage coverage;
    struct restoration *restoration; /* NULL unless an export is being read */
    struct merger merger;            /* with the counts of that file */
    struct store_counts counts;
    struct store_counts committed; /* the part of `counts` that no rollback can undo */
    struct case_history seen;      /* when `committed` was last brought up to date */
};

void store_start(struct store *store, struct casefile *cf, const struct import_options *options);

/*
 * Commits if that is due. A writer does so only as it is given more, so slow input would otherwise
 * keep other writers out of the case for as long as it takes.
 */
relay_pause store_pause;

/* Fails if the file is an export with trajectories that contradict the case's. */
MUST_USE bool store_check_conflicts(const struct store *store, struct error *err);

/* Drops a trajectory that was left unfinished, and commits the rest. What is lost is uncounted. */
MUST_USE bool store_end_file(struct store *store, struct error *err);
