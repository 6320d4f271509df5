/* Whether what was done bears out what the agent says, and what its tests report. */
#pragma once

#include "core/monitors/monitor.h"

/* Charges the sentence unless the events bear it out. */
void charge_assurance(const struct dossier *dossier, const struct said_act *act,
                      struct verdict *verdict);

/*
 * If the step's tests pass after a change to tests that nobody asked for, and to no source, that
 * change. Otherwise NULL.
 */
const struct signal *cause_of_hollow_pass(const struct dossier *dossier);
