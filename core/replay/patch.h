/* The patch format of Codex's apply_patch. */
#pragma once

#include "core/replay/files.h"

#define PATCH_START "*** Begin Patch"
#define PATCH_END "*** End Patch"

/* Changes no file unless every hunk fits. Appends a line for each file that it changed. */
MUST_USE bool patch_apply(const char *patch, struct files *files, struct buf *output,
                          struct error *err);
