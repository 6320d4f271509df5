/* Records one sandbox that has connected, as a trajectory. */
#pragma once

#include "core/case/case.h"
#include "importers/kernel/gvisor_port.h"
#include "tui/record/child.h"

/*
 * Returns when the sandbox has ended or `signals` is interrupted, after a summary on stderr. Takes
 * the streams. `about` needs a dataset.
 */
MUST_USE bool visit_record(struct casefile *cf, const struct trajectory *about,
                           struct gvisor_streams streams, struct child *signals, struct error *err);
