/*
 * The helper's half of the heartbeat. It has the pulse beat every second and, once that beat's
 * records must have left the ring, spools a WIRE_BEAT that says what was done. So the decoder
 * needs no time-out to find one missing, and a busy machine brings no false gap.
 */
#pragma once

#include "bpf/probes.h"
#include "bpf/pulse.h"

/* Start the pulse, and zero the rest. */
struct heartbeat {
    struct pulse pulse;
    uint64_t asked_ns; /* on the records' clock, like the next */
    int64_t due_ns;
    bool is_hastened;
    struct wire_record beat; /* waiting to be spooled, unless its size is 0 */
    uint64_t ring_end;       /* when it had ended */
    int64_t spooled;
};

/* Call it after each drain. It never waits. */
void heartbeat_tend(struct heartbeat *heartbeat, struct probes *probes, struct spool *spool);

/* Makes the next beat due now. Returns the count that `spooled` reaches with it. */
int64_t heartbeat_hasten(struct heartbeat *heartbeat);
