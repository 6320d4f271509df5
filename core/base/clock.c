#include "core/base/clock.h"

#include <stdlib.h>
#include <time.h>

#include "core/base/pinned_clock.h"

/* A smaller one cannot be told from the delay with which a time is read. */
#define LEAST_STEP_NS NS_PER_SECOND

static int64_t boot_time_ns; /* by the system's clock when it was pinned; 0 before that */

static int64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};

    (void)clock_gettime(clock, &now); /* fails only for a clock that Linux lacks */
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

int64_t clock_wall_ns(void)
{
    return boot_time_ns ? boot_time_ns + read_clock(CLOCK_BOOTTIME) : read_clock(CLOCK_REALTIME);
}

void clock_pin(void)
{
    boot_time_ns = read_clock(CLOCK_REALTIME) - read_clock(CLOCK_BOOTTIME);
}

/* The time was taken before the step or after it, and the reading nearer to now is believed. */
int64_t clock_pinned_time(int64_t system_ns)
{
    int64_t now_ns = clock_wall_ns();
    int64_t step_ns = read_clock(CLOCK_REALTIME) - now_ns;
    int64_t midway_ns = now_ns + step_ns / 2;
    bool is_after = step_ns > 0 ? system_ns > midway_ns : system_ns < midway_ns;

    return system_ns > 0 && llabs(step_ns) >= LEAST_STEP_NS && is_after ? system_ns - step_ns
                                                                        : system_ns;
}

int64_t clock_steady_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}
