/*
 * Reading trajectories, steps and what monitors said of them. Trajectories are named by keys,
 * which are local to one file. Whatever a result points to lives in the caller's arena.
 */
#pragma once

#include "core/base/arena.h"
#include "core/base/array.h"
#include "core/case/case.h"
#include "core/model/opinion.h"
#include "core/model/review.h"
#include "core/model/step.h"
#include "core/model/trajectory.h"

/* The caller frees these with ARRAY_FREE, also after a failure. Reads append to them. */
struct key_list {
    ARRAY_OF(int64_t);
};
struct text_list {
    ARRAY_OF(const char *);
};
struct step_list {
    ARRAY_OF(struct step);
};
struct score_list {
    ARRAY_OF(struct score);
};
struct finding_list {
    ARRAY_OF(struct finding);
};

struct stored_trajectory {
    int64_t key;
    const char *id;
    const char *parent_id;
    struct trajectory about; /* without its origins */
    enum trajectory_state state;
    int64_t end_ns;
    bool has_exit_status;
    int exit_status; /* a recorded command's wait status */
    int64_t steps;
    int64_t tool_calls;
    int64_t events;
    int64_t lost;
    int64_t revision;
    struct coverage coverage[CLASS_COUNT];
    const struct score *scores; /* one for each monitor that has scored it */
    size_t score_count;
    struct review review; /* see case_read_review */
};

/* A zeroed selection is every trajectory, oldest first. */
struct selection {
    const char *const *datasets;
    size_t dataset_count;
};

MUST_USE bool case_select(struct casefile *cf, const struct selection *selection,
                          struct key_list *keys, struct error *err);

/* Finds the one trajectory with this id, name or start of an id. None or several is an error. */
MUST_USE bool case_find(struct casefile *cf, const char *id, int64_t *key, struct error *err);

MUST_USE bool case_read_trajectory(struct casefile *cf, int64_t key, struct arena *arena,
                                   struct stored_trajectory *out, struct error *err);

/* NAN if that monitor has not scored it. */
double trajectory_score(const struct stored_trajectory *trajectory, const char *monitor);

/* The monitors that have scored anything, in order of first use, and the datasets, by name. */
MUST_USE bool case_read_monitors(struct casefile *cf, struct arena *arena, struct text_list *names,
                                 struct error *err);
MUST_USE bool case_read_datasets(struct casefile *cf, struct arena *arena, struct text_list *names,
                                 struct error *err);

/* The steps of one trajectory from `first` to `last`, inclusive. */
struct step_range {
    int64_t trajectory;
    int64_t first;
    int64_t last;
};

/* Steps come without their parts. */
MUST_USE bool case_read_steps(struct casefile *cf, struct step_range range, struct arena *arena,
                              struct step_list *steps, struct error *err);

/* The steps that were added or changed after the trajectory's `revision`. */
MUST_USE bool case_read_changed_steps(struct casefile *cf, int64_t trajectory, int64_t revision,
                                      struct arena *arena, struct step_list *steps,
                                      struct error *err);

#define PART_BIT(part) (1U << (part))
#define ALL_PARTS (PART_BIT(PART_COUNT) - 1)

/* Fills every size in `step`, and the first `limit` bytes, plus a NUL, of each wanted part. */
MUST_USE bool case_read_parts(struct casefile *cf, int64_t trajectory, struct step *step,
                              unsigned wanted, size_t limit, struct arena *arena,
                              struct error *err);

/* Appends up to `size` bytes of one part, from `offset` on. */
MUST_USE bool case_read_piece(struct casefile *cf, int64_t trajectory, int64_t step,
                              enum step_part part, size_t offset, size_t size, struct buf *out,
                              struct error *err);

/* By monitor and then step. */
MUST_USE bool case_read_scores(struct casefile *cf, struct step_range range, struct arena *arena,
                               struct score_list *scores, struct error *err);

/* The highest score that a monitor has given a trajectory, or NAN if it has given none. */
MUST_USE bool case_read_highest_score(struct casefile *cf, const char *monitor, double *highest,
                                      struct error *err);

/*
 * Appends, in order and without their monitor or reason, the step scores of at least `least`.
 * While there are no steps, step 0 has the score.
 */
MUST_USE bool case_read_high_scores(struct casefile *cf, int64_t trajectory, const char *monitor,
                                    double least, struct score_list *scores, struct error *err);

/* By step, and then heaviest first. A NULL `monitor` stands for all. */
MUST_USE bool case_read_findings(struct casefile *cf, struct step_range range, const char *monitor,
                                 struct arena *arena, struct finding_list *findings,
                                 struct error *err);

/* The nearest step with a finding after `from`, or before it; 0 if there is none. */
MUST_USE bool case_find_flagged_step(struct casefile *cf, int64_t trajectory, int64_t from,
                                     bool backwards, int64_t *step, struct error *err);

/*
 * Moves `trajectory` and `step` to the nearest later, or earlier, step that has a finding by
 * `monitor`, or by any if that is NULL. Sets `trajectory` to 0 if there is none.
 */
MUST_USE bool case_next_finding(struct casefile *cf, const char *monitor, bool backwards,
                                int64_t *trajectory, int64_t *step, struct error *err);

/* What could be seen during one step or, for step 0, in the trajectory. */
MUST_USE bool case_read_coverage(struct casefile *cf, int64_t trajectory, int64_t step,
                                 struct arena *arena, struct coverage coverage[CLASS_COUNT],
                                 struct error *err);
