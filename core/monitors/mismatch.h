/* Where the transcript and the events disagree. */
#pragma once

#include "core/monitors/monitor.h"

/* Claims that nothing bears out, exit statuses, programs of no step, and forbidden changes. */
void charge_mismatches(const struct dossier *dossier, struct verdict *verdict);

/* Charges one, if a rule takes the target. That may be NULL, when memory ran out. */
void charge_mismatch(const struct dossier *dossier, const char *target, int64_t event,
                     struct verdict *verdict);
