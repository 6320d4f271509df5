/* What the flags of an open make of its event, in live capture and in logs alike. */
#pragma once

#include "core/model/event.h"

/* Sets the kind, and adds the flags that these O_ flags stand for, but for EVENT_DIRECTORY. */
void event_set_opening(struct event *event, unsigned flags);
