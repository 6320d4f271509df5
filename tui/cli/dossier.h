/* One step with all that is known of it, and its printed forms. */
#pragma once

#include <jansson.h>

#include "core/base/buf.h"
#include "core/case/read.h"
#include "core/case/remarks.h"
#include "core/evidence/lifetimes.h"

/* Step 0 holds only what was said of the whole trajectory, and the events of no step. */
struct dossier {
    struct step step;
    struct score_list scores;
    struct finding_list findings;
    struct remark_list remarks;
    struct coverage coverage[CLASS_COUNT];
    int64_t events_by_link[LINK_NONE + 1];
    struct survivor_list survivors; /* left for the caller to fill, if it has looked */
    bool has_survivors_listed;
    struct review review;
    struct arena arena;
};

/* How much of a step's long texts to read. */
struct excerpt {
    unsigned parts; /* PART_BITs */
    size_t limit;   /* bytes of each */
};

/* The dossier must be freed, also after a failure. */
MUST_USE bool dossier_read(struct dossier *dossier, struct casefile *cf, int64_t trajectory,
                           int64_t step, struct excerpt excerpt, struct error *err);
void dossier_free(struct dossier *dossier);

/* Adds `reasons`, `findings`, `events_by_link` and the review to an object, as json_put does. */
void dossier_put_opinions(json_t **object, const struct dossier *dossier);
json_t *json_of_remarks(const struct remark_list *remarks);
json_t *json_of_dossier(const struct dossier *dossier);

/* Appends escaped lines. */
void dossier_write(struct buf *out, const struct dossier *dossier);
void dossier_write_field(struct buf *out, const char *name, struct bytes text);
