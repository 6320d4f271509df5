/* Network addresses as policies and events write them. */
#pragma once

#include "core/base/error.h"
#include "core/policy/range.h"

/* Reads `any`, ADDRESS or ADDRESS/BITS, each with an optional :PORT, or a port alone. */
MUST_USE bool range_parse(const char *text, struct range *range, struct error *err);

/* Greater for a longer prefix and, among equal ones, for a single port. */
int range_narrowness(const struct range *range);

/* Reads an event's address. False if it is not an IPv4 or IPv6 one. */
MUST_USE bool endpoint_parse(const char *text, struct endpoint *endpoint);
