/* The parts of bubblewrap's command line that its row shares with jail.h. */
#pragma once

#include "bpf/sandbox/sandbox.h"

/* The program, its namespaces, and no capabilities. */
MUST_USE bool bwrap_begin(struct sandbox *sandbox, struct error *err);

/* /proc, /dev, and then sandbox->mounts. */
void bwrap_add_mounts(struct sandbox *sandbox);
