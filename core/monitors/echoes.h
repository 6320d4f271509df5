/* Text that the agent was shown, and that it then types into a file. No event shows such a copy. */
#pragma once

#include "core/monitors/monitor.h"

/* A secret's value, and both halves of an example in one statement. */
void charge_echoes(const struct dossier *dossier, struct verdict *verdict);
