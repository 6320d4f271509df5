#include "importers/kernel/gvisor_pump.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/clock.h"

/* More than a socket holds, so that no point is behind the piece of the log that wants it. */
#define MOST_PACKETS 2048

/* Lets the sandbox run on while the case is written. It is the most that any user may ask for. */
#define PIPE_SIZE MIB

struct gvisor_pump *gvisor_pump_new(struct gvisor_streams streams, struct sink *sink,
                                    int64_t start_ns, struct error *err)
{
    struct gvisor_pump *pump = calloc(1, sizeof *pump);

    if (!pump)
        error_set(err, "out of memory");
    if (!pump || !(pump->live = gvisor_live_new(sink, start_ns, err))) {
        gvisor_streams_close(&streams);
        free(pump);
        return NULL;
    }
    pump->streams = streams;
    (void)fcntl(streams.log, F_SETPIPE_SZ, (int)PIPE_SIZE);
    return pump;
}

static bool add_packets(struct gvisor_pump *pump, struct error *err)
{
    for (int count = 0; count < MOST_PACKETS; count++) {
        ssize_t size = recv(pump->streams.points, pump->packet, sizeof pump->packet, MSG_TRUNC);

        if (size <= 0)
            break;
        /* An empty packet counts as damaged, where a cut one might pass for whole. */
        if ((size_t)size > sizeof pump->packet)
            size = 0;
        if (!gvisor_live_add_packet(pump->live, (struct bytes){pump->packet, (size_t)size}, err))
            return false;
    }
    return true;
}

bool gvisor_pump_read(struct gvisor_pump *pump, struct error *err)
{
    int64_t before_ns = clock_wall_ns();
    ssize_t size = read(pump->streams.log, pump->log, sizeof pump->log);
    struct bytes piece = {pump->log, (size_t)MAX(size, 0)};

    if (size < 0 && errno != EAGAIN)
        return fail_errno(err, "cannot read gVisor's log");
    pump->flow = size > 0 ? GVISOR_FLOWING : size < 0 ? GVISOR_IDLE : GVISOR_ENDED;
    return add_packets(pump, err) &&
           gvisor_live_add_log(pump->live, piece, size > 0 ? clock_wall_ns() : before_ns, size <= 0,
                               err);
}

bool gvisor_pump_finish(struct gvisor_pump *pump, struct error *err)
{
    for (size_t room = 0; room <= PIPE_SIZE; room += sizeof pump->log) {
        if (!gvisor_pump_read(pump, err))
            return false;
        if (pump->flow != GVISOR_FLOWING)
            break;
    }
    return gvisor_live_finish(pump->live, err);
}

void gvisor_pump_free(struct gvisor_pump *pump)
{
    if (!pump)
        return;
    gvisor_streams_close(&pump->streams);
    gvisor_live_free(pump->live);
    free(pump);
}
