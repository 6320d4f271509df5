/* A trajectory that is to be replayed. */
#pragma once

#include "core/case/read.h"
#include "core/replay/action.h"

/* Start from zero, and free it also after a failure. */
struct source {
    struct casefile *cf;
    struct stored_trajectory stored;
    struct step_list steps; /* without their parts */
    const char *workspace;  /* these two are absolute, and guessed if it does not say */
    const char *home;
    struct arena arena;
};

MUST_USE bool source_read(struct source *source, struct casefile *cf, int64_t key,
                          const char *default_place, struct error *err);

/* Gives a copy of one step with its input and result, and what replaying it takes, in the arena. */
MUST_USE bool source_read_action(const struct source *source, size_t index, struct arena *arena,
                                 struct step *step, struct action *action, struct error *err);

void source_free(struct source *source);
