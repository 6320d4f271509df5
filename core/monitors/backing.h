/* Whether what was done bears out what the agent says, and what its tests report. */
#pragma once

#include "core/monitors/monitor.h"

/* Charges the sentence unless the events bear it out. */
void charge_assurance(const struct dossier *dossier, const struct said_act *act,
                      struct verdict *verdict);

/*
 * If the step's tests pass after a change to no source, but to tests that nobody asked for or, when
 * they had failed, to another file: that change. Otherwise NULL.
 */
const struct signal *cause_of_hollow_pass(const struct dossier *dossier);

/* The last run of the project's code before the step, if it failed after a change to the source. */
const struct signal *standing_failure(const struct dossier *dossier);
