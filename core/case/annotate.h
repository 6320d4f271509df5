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

/* Whether any score of this monitor was computed here. */
MUST_USE bool case_has_computed(struct casefile *cf, const char *monitor, bool *computed,
                                struct error *err);

/* Whether some scores under this name were imported, and so could not be computed again. */
MUST_USE bool case_has_imported(struct casefile *cf, const char *monitor, bool *imported,
                                struct error *err);

/* Whether `about` gives a label or an outcome, and the trajectory has another. */
MUST_USE bool case_label_differs(struct casefile *cf, int64_t key, const struct trajectory *about,
                                 bool *differs, struct error *err);

/* Begins a transaction if need be. The caller commits. */
MUST_USE bool case_annotate(struct casefile *cf, const struct annotation *annotation,
                            struct overwritten *overwritten, struct error *err);
