/*
 * Adds the facts of one trajectory to a case. Arguments are borrowed for the call.
 *
 * A writer begins transactions as it needs them, and commits whenever other writers have waited
 * long enough. A handle may have one writer at a time. After any failure, only
 * writer_abandon may be called.
 */
#pragma once

#include "core/case/case.h"
#include "core/model/opinion.h"
#include "core/model/step.h"
#include "core/model/trajectory.h"

struct writer;
struct mask_key;
struct remark;

/* From now on this handle's writers mask secrets, with fingerprints made by this key. */
MUST_USE bool case_mask_secrets(struct casefile *cf, const struct mask_key *key, struct error *err);

/*
 * Opens the trajectory that `about` identifies, creating it in `state` if it is new. `about`
 * needs a format, an origin, a name and a dataset.
 */
MUST_USE struct writer *writer_open(struct casefile *cf, const struct trajectory *about,
                                    enum trajectory_state state, struct error *err);

/* Opens a trajectory that is in the case, by its whole id. */
MUST_USE struct writer *writer_reopen(struct casefile *cf, const char *id, const char *format,
                                      struct error *err);

int64_t writer_key(const struct writer *writer);
const char *writer_id(const struct writer *writer);

/* Whether the trajectory was not in the case before. One that was keeps its dataset. */
bool writer_is_new(const struct writer *writer);

/* The steps added through this writer, not counting those that were there already. */
int64_t writer_new_steps(const struct writer *writer);

/* Whether it has added a step or a result, or completed a step. */
bool writer_has_grown(const struct writer *writer);

/* What this writer has overwritten with something else, in a trajectory that is not new. */
struct overwritten {
    bool label; /* or a task's outcome */
    bool score;
    bool source;
};

struct overwritten writer_overwritten(const struct writer *writer);

/* These four behave as their namesakes in core/model/sink.h. */
MUST_USE bool writer_describe(struct writer *writer, const struct trajectory *told,
                              struct error *err);
MUST_USE bool writer_add_step(struct writer *writer, const char *key, const char *turn_key,
                              const struct step *step, struct error *err);
MUST_USE bool writer_add_result(struct writer *writer, const char *key,
                                const struct step_result *result, struct bytes text,
                                struct bytes raw, struct error *err);
MUST_USE bool writer_add_score(struct writer *writer, const char *key, const struct score *score,
                               struct error *err);

/*
 * For a live run, where a call's declaration and its transcript make one step. These put another
 * call in the place of a stored one; give a stored call STEP_DECLARED, the declared start and, if
 * it has none, the declared paths; and make room for another result.
 */
MUST_USE bool writer_replace_call(struct writer *writer, const char *key, const char *turn_key,
                                  const struct step *step, struct error *err);
MUST_USE bool writer_mark_declared(struct writer *writer, const char *key,
                                   const struct step *declared, struct error *err);
MUST_USE bool writer_drop_result(struct writer *writer, const char *key, struct error *err);

/* Names a parent of any format, by its id. */
MUST_USE bool writer_set_parent(struct writer *writer, const char *id, struct error *err);

/* Events are numbered in the order in which they are added. */
MUST_USE bool writer_add_event(struct writer *writer, const struct event *event, struct error *err);

/*
 * Adds a remark on the step that was added under `key` or, for NULL, on `remark->step`, where 0 is
 * the trajectory. A step that is not there is an error.
 */
MUST_USE bool writer_add_remark(struct writer *writer, const char *key, const struct remark *remark,
                                struct error *err);

#define NO_EXIT_STATUS (-1)

/* Notes a recorded command's wait status, or NO_EXIT_STATUS, and when it ended. */
MUST_USE bool writer_set_exit(struct writer *writer, int status, int64_t end_ns, struct error *err);

/*
 * Makes all that was added readable through the same handle, and leaves a transaction open, so
 * that links and scores can be committed together with it.
 */
MUST_USE bool writer_flush(struct writer *writer, struct error *err);

/* Flushes, sets the state, seals and frees the writer, even on failure. The caller commits. */
MUST_USE bool writer_close(struct writer *writer, enum trajectory_state state, struct error *err);

/*
 * Frees the writer and commits, as far as the case allows. A trajectory that was STATE_IMPORTING is
 * removed, and one that was STATE_LIVE becomes STATE_CUT. Accepts NULL.
 */
void writer_abandon(struct writer *writer);
