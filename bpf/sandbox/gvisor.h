/* Starting and ending runsc. Its row is in tui/record/gvisor.c, which adds the reading. */
#pragma once

#include "bpf/sandbox/sandbox.h"

/* runsc starts this, which starts the command: so the search along $PATH is seen, and may fail. */
#define GVISOR_STARTER "/usr/bin/env"

MUST_USE bool gvisor_check(struct error *err);

/* Writes the bundle and sets the launcher's command line. It borrows `flags`, up to a NULL. */
MUST_USE bool gvisor_prepare(struct sandbox *sandbox, const char *const *flags, struct error *err);

MUST_USE bool gvisor_before_exec(const struct sandbox *sandbox, struct error *err);
void gvisor_signal(struct sandbox *sandbox, int number);

/* Fails with what runsc complained of, if it did. */
MUST_USE bool gvisor_outcome(struct sandbox *sandbox, struct error *err);
