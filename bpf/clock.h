/* The clock that stamps records. It never steps, and keeps counting while the machine sleeps. */
#pragma once

#include <time.h>

#include "core/base/clock.h"

static inline int64_t clock_boot_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

/* What turns its times into wall-clock ones. One reading could be off by a whole time slice. */
static inline int64_t clock_boot_to_wall_ns(void)
{
    const int readings = 3;
    int64_t least = INT64_MAX;

    for (int i = 0; i < readings; i++) {
        int64_t boot_ns = clock_boot_ns();
        int64_t offset_ns = clock_wall_ns() - boot_ns;

        least = MIN(least, offset_ns);
    }
    return least;
}
