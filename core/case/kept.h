/* The part of case_verify that holds a case against a digest from elsewhere. */
#pragma once

#include "core/case/verify.h"

/* Sets `agreement`, and each `is_vouched_for` and `since`. Appends those that are gone. */
MUST_USE bool kept_compare(struct casefile *cf, struct verify_request request, struct arena *arena,
                           struct verification *verification, struct error *err);
