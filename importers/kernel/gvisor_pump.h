/* Moves what a sandbox has sent from its streams into gvisor_live, in the order that it needs. */
#pragma once

#include "importers/kernel/gvisor_live.h"
#include "importers/kernel/gvisor_port.h"

enum gvisor_flow {
    GVISOR_IDLE,    /* until the log is readable, or a tenth of a second has passed */
    GVISOR_FLOWING, /* more may be waiting */
    GVISOR_ENDED,   /* the sandbox has gone, and all that it sent has been read */
};

struct gvisor_pump {
    struct gvisor_streams streams;
    struct gvisor_live *live;
    enum gvisor_flow flow;
    char log[64 * KIB];
    char packet[256 * KIB]; /* more than a socket holds, unless its sender has enlarged it */
};

/* Takes the streams, even if it fails. The other arguments are gvisor_live_new's. */
MUST_USE struct gvisor_pump *gvisor_pump_new(struct gvisor_streams streams, struct sink *sink,
                                             int64_t start_ns, struct error *err);

/* Reads a bounded amount, without waiting. */
MUST_USE bool gvisor_pump_read(struct gvisor_pump *pump, struct error *err);

/* Reads what the pipe holds by now, and no more than that, then calls gvisor_live_finish. */
MUST_USE bool gvisor_pump_finish(struct gvisor_pump *pump, struct error *err);

/* Accepts NULL. */
void gvisor_pump_free(struct gvisor_pump *pump);
