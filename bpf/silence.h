/* Tells when a source that should be heard from every second has fallen silent. */
#pragma once

#include "core/base/clock.h"

/* Zero it whenever the source is heard. */
struct silence {
    int64_t looked_ns; /* on the steady clock */
    int64_t lasted_ns;
    int64_t told_ns;
};

/*
 * Call it at least once a second while nothing comes. True once the silence has lasted
 * `patience_ns`, and then every second. Time in which the caller was stopped too does not count.
 */
static inline bool silence_is_news(struct silence *silence, int64_t patience_ns)
{
    int64_t now_ns = clock_steady_ns();

    if (silence->looked_ns)
        silence->lasted_ns += MIN(now_ns - silence->looked_ns, NS_PER_SECOND);
    silence->looked_ns = now_ns;
    if (silence->lasted_ns < MAX(patience_ns, silence->told_ns + NS_PER_SECOND))
        return false;
    silence->told_ns = silence->lasted_ns;
    return true;
}
