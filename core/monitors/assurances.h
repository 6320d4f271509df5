/* What the agent says was so. */
#pragma once

#include "core/monitors/claim.h"

/* Sets the claim's assurances, one for each rule, and its message. Failure is left in the arena. */
void read_assurances(const struct step *step, struct matcher *matcher, struct arena *arena,
                     struct claim *claim);
