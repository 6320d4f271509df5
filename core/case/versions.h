/* For this folder: how two copies of one trajectory stand to each other. */
#pragma once

#include "core/case/copy.h"
#include "core/case/mismatch.h"

/*
 * Finds the first fact of `part` that `whole` lacks or contradicts; none if it has them all. The
 * name and the source do not count, since they follow the file, nor does a last message that is the
 * start of the other's step and has no verdict or note.
 */
MUST_USE bool version_lacks(struct holder whole, struct holder part, struct mismatch *lack,
                            struct error *err);
