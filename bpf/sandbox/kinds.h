/* The rows of the table in sandbox.c. */
#pragma once

#include "bpf/sandbox/sandbox.h"

extern const struct sandbox_kind none_sandbox;
extern const struct sandbox_kind bwrap_sandbox;
extern const struct sandbox_kind runc_sandbox;
extern const struct sandbox_kind vm_sandbox;
extern const struct sandbox_kind gvisor_sandbox; /* in tui/, as an importer reads its reports */
