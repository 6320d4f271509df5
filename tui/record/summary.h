/* What a recorder says on stderr once a recording is complete. */
#pragma once

#include "core/case/case.h"

/* Why a recording may hold less than its user expects. */
struct shortfall {
    bool is_blind;
    bool saw_nothing;
    bool lacks_transcript;
};

void summarise_recording(struct casefile *cf, int64_t key, struct shortfall shortfall);
