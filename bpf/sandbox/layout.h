/* The files and the environment that a command finds in a sandbox, whatever its kind. */
#pragma once

#include "bpf/sandbox/sandbox.h"

/* Makes the private folder, and sets all that sandbox.h promises a kind's `prepare`. */
MUST_USE bool layout_make(struct sandbox *sandbox, struct error *err);

/* Adds only the mounts of the read-only system. */
MUST_USE bool layout_add_system(struct sandbox *sandbox, struct error *err);
