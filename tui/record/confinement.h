/* What a recording asks of its sandbox, and says about it. */
#pragma once

#include "bpf/sandbox/sandbox.h"
#include "tui/record/session.h"

/* Prepares the sandbox with the case hidden and the session's socket shared, and remarks on it. */
MUST_USE bool confinement_prepare(struct sandbox *sandbox, struct session *session,
                                  const struct casefile *cf, struct error *err);

/* Takes the last events of an inside source, and what it says of its own coverage. */
MUST_USE bool confinement_finish(struct sandbox *sandbox, struct session *session,
                                 struct error *err);
