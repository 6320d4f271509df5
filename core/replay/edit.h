#pragma once

#include "core/replay/action.h"
#include "core/replay/files.h"

/* Does what a reading or editing tool would, and appends what it has to show. */
MUST_USE bool edit_perform(const struct action *action, struct files *files, struct buf *output,
                           struct error *err);
