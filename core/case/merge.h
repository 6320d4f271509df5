/* Copies trajectories from one case into another. docs/sharing.md states the rules. */
#pragma once

#include "core/case/digest.h"
#include "core/case/read.h"

struct merge_counts {
    int64_t added;
    int64_t grown;     /* a longer version took the place of the one in the case */
    int64_t known;     /* the case had all their facts; opinions may have been added */
    int64_t conflicts; /* left out, as their facts contradict the case's */
    int64_t steps;     /* that are new */
    int64_t events;
    int64_t scorings;  /* times that one scoring had to give way to another */
    int64_t disputes;  /* verdicts and labels that differed */
    int64_t elsewhere; /* left to other shards */
};

/* Start from one with the first members set. */
struct merger {
    struct casefile *into;
    bool keeps_datasets; /* a trajectory that is in the case stays in its dataset */
    void (*report)(const char *format, ...) PRINTF_LIKE(1, 2); /* of conflicts and disputes */
    struct merge_counts counts;
};

/*
 * The trajectory must have been verified. A conflict is no failure. No reader sees a part of the
 * trajectory, and a kill leaves hidden rows at most. Commits.
 */
MUST_USE bool merge_trajectory(struct merger *merger, struct casefile *from, int64_t trajectory,
                               struct error *err);

/*
 * Merges all of a case but its live recordings, which it reports. It takes nothing from one that
 * does not verify.
 */
MUST_USE bool merge_case(struct merger *merger, struct casefile *from, struct error *err);

/* Fails, naming the trajectory and the record, if it is live or does not verify. */
MUST_USE bool case_vouch(struct casefile *cf, int64_t trajectory, struct digest *digest,
                         struct error *err);

/*
 * For this folder: the `writer` of a copy in that state. A recording whose recorder was killed is
 * stored as live, which its digest covers, so its copy needs a writer that has ended too.
 */
#define WRITER_OF(state) "iif(" state " = 1, 'ended', NULL)"
