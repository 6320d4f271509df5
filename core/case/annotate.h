/* The case's side of core/model/catalog.h. */
#pragma once

#include "core/case/writer.h"
#include "core/model/catalog.h"

/* A shorter one could be a table's own number for a run. */
#define SHORTEST_ID 8

MUST_USE bool case_diverges(struct casefile *cf, const struct trajectory *about,
                            struct step_keys keys, bool *diverges, struct error *err);

MUST_USE bool case_find_holding(struct casefile *cf, const struct holding_query *query,
                                struct holding *found, struct error *err);

enum score_origin {
    SCORES_COMPUTED,
    SCORES_IMPORTED, /* and so cannot be computed again */
};

/* Whether any scores under this name have that origin. */
MUST_USE bool case_has_scores(struct casefile *cf, const char *monitor, enum score_origin origin,
                              bool *has, struct error *err);

/* Whether `about` gives a label or an outcome, and the trajectory has another. */
MUST_USE bool case_label_differs(struct casefile *cf, int64_t key, const struct trajectory *about,
                                 bool *differs, struct error *err);

/* Begins a transaction if need be. The caller commits. */
MUST_USE bool case_annotate(struct casefile *cf, const struct annotation *annotation,
                            struct overwritten *overwritten, struct error *err);
