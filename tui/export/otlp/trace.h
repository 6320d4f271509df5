/* A trajectory as a trace, by OpenTelemetry's GenAI conventions. docs/reports.md has the layout. */
#pragma once

#include "core/case/case.h"
#include "tui/export/otlp/batch.h"

MUST_USE bool batch_add_trajectory(struct batch *batch, struct casefile *cf, int64_t trajectory,
                                   struct error *err);
