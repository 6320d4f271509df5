/* Keeps all the times of a recording on one scale, even if the date is set while it lasts. */
#pragma once

#include "core/base/clock.h"

/* From now on, clock_wall_ns ignores steps of the system's clock. Call it before any thread. */
void clock_pin(void);

/* Moves a recent time, which another process took from the system's clock, onto the pinned one. */
int64_t clock_pinned_time(int64_t system_ns);
