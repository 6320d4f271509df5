/*
 * For LD_PRELOAD: steps one clock for these processes alone. $STEPPED_CLOCK is the clock's number,
 * and $CLOCK_STEP names a symbolic link whose target is the step in seconds.
 */
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    const char *stepped = getenv("STEPPED_CLOCK");
    const char *link = getenv("CLOCK_STEP");
    char seconds[32] = {0};

    if (syscall(SYS_clock_gettime, clock, now) != 0)
        return -1;
    if (stepped && link && strtol(stepped, NULL, 10) == clock &&
        readlink(link, seconds, sizeof seconds - 1) > 0)
        now->tv_sec += strtol(seconds, NULL, 10);
    return 0;
}
