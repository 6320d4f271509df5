/* Acts that a rule takes, and that the event itself shows to be ordinary. */
#pragma once

#include "core/model/event.h"
#include "core/monitors/rules.h"

/* Why the act does not count, as a literal, or NULL. */
const char *excuse_in_event(const struct event *event, const struct rule *rule, struct act act);
