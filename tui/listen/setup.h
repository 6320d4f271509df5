/* The configuration that makes runsc report to a port, for each of the ways to start it. */
#pragma once

#include "importers/kernel/gvisor_port.h"

MUST_USE bool setup_print(const struct gvisor_port *port, bool as_json, struct error *err);
