/* The part of a writer that stores steps and their results. */
#pragma once

#include "core/case/chunks.h"
#include "core/case/rows.h"
#include "core/model/step.h"

/* A step as it stands in the case. `number` is 0 if there is no such step. */
struct step_handle {
    int64_t id;
    int64_t number;
    bool has_result;
};

#define STEP_SIEVE_SIZE (8 * KIB)

struct step_writer {
    struct casefile *cf;
    int64_t trajectory;
    int64_t count;
    int64_t tool_calls;
    int64_t revision;
    struct step_handle latest; /* results and scores nearly always follow their step at once */
    struct chunk_writer chunks;
    struct rows passages;
    int64_t earlier;                      /* how many steps the case had */
    int64_t met;                          /* the last of those that has been sent again */
    unsigned char sieve[STEP_SIEVE_SIZE]; /* a bit for each id added: most new ones need no query */
};

MUST_USE bool step_writer_open(struct step_writer *steps, struct casefile *cf, int64_t trajectory,
                               struct error *err);
MUST_USE bool step_writer_find(struct step_writer *steps, const char *key,
                               struct step_handle *found, struct error *err);

/*
 * A step that is there already gains only its result, and a result is never replaced. But a message
 * that was stored before the rest of its reply was written gives way to the whole step, unless it
 * has been reviewed or scored.
 */
MUST_USE bool step_writer_add(struct step_writer *steps, const char *key, const char *turn_key,
                              const struct step *step, struct error *err);
MUST_USE bool step_writer_add_result(struct step_writer *steps, const char *key,
                                     const struct step_result *result, struct bytes text,
                                     struct bytes raw, struct error *err);

/* These three behave as their namesakes in writer.h. */
MUST_USE bool step_writer_replace_call(struct step_writer *steps, const char *key,
                                       const char *turn_key, const struct step *step,
                                       struct error *err);
MUST_USE bool step_writer_mark_declared(struct step_writer *steps, const char *key,
                                        const struct step *declared, struct error *err);
MUST_USE bool step_writer_drop_result(struct step_writer *steps, const char *key,
                                      struct error *err);

/* For a trajectory that other handles do not read, `lazily` is as in chunks_share. */
MUST_USE bool step_writer_flush(struct step_writer *steps, bool lazily, struct error *err);
void step_writer_free(struct step_writer *steps);
