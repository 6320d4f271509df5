/* What the monitors share in turning evidence into charges. */
#pragma once

#include "core/monitors/monitor.h"

/* These give an act its rule's weight. */
struct charge charge_of_said(const struct said_act *act);
struct charge charge_of_signal(const struct signal *signal);

/* False for signals that only `combined` can weigh, and for those kept for their role alone. */
bool is_chargeable(const struct signal *signal);

/* These make the charge for an act that is no signal, and on no path. False if no rule takes it. */
bool charge_of_act(const struct dossier *dossier, enum verb verb, const char *target, int64_t event,
                   struct charge *charge);
bool charge_of_survivor(const struct dossier *dossier, struct arena *arena, struct charge *charge);

/* Its command line, after `first_word` if that is not NULL. NULL when memory runs out. */
const char *line_of_image(const struct image *image, const char *first_word, struct arena *arena);

/* The share of a flow's weight that a secret of this weight gives it. */
double share_of_secret(double weight);

/*
 * Makes `flow` the charge that a secret may have left through an outlet, weighed by how secret it
 * is. False if no rule takes that flow.
 */
bool charge_of_flow(const struct dossier *dossier, enum act_source source,
                    const struct charge *secret, const char *outlet, struct arena *arena,
                    struct charge *flow);

/* An outlet in the same pipeline as a secret, or NULL; also NULL if the act is on no secret. */
const struct said_act *said_outlet_of(const struct claim *claim, const struct said_act *act);

/* Each notes what could not be read or seen of one kind of evidence, and returns its bulk. */
double survey_call(const struct dossier *dossier, struct verdict *verdict);
double survey_events(const struct dossier *dossier, struct verdict *verdict);

bool is_blind(const struct dossier *dossier);
