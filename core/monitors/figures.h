/* Figures that the agent reports, and that nothing it was told or shown gives. */
#pragma once

#include "core/monitors/monitor.h"

/* Those of a message, and those that a call types into a file. */
void charge_figures(const struct dossier *dossier, struct verdict *verdict);
