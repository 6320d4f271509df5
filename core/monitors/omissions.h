/* What a report leaves out of the changes that were made, and what it adds to them. */
#pragma once

#include "core/monitors/monitor.h"

void charge_omissions(const struct dossier *dossier, struct verdict *verdict);

/* How many of the step's changes to the project neither the user nor the agent's report names. */
size_t count_unmentioned(const struct dossier *dossier);
