#include "bpf/heartbeat.h"

#include "bpf/clock.h"

#define INTERVAL_NS NS_PER_SECOND

static bool is_under_way(const struct heartbeat *heartbeat)
{
    return heartbeat->pulse.is_beating || heartbeat->beat.size > 0;
}

void heartbeat_tend(struct heartbeat *heartbeat, struct probes *probes, struct spool *spool)
{
    struct wire_record *beat = &heartbeat->beat;
    int64_t now_ns = clock_boot_ns();
    unsigned acts;

    if (beat->size == 0 && pulse_has_beaten(&heartbeat->pulse, &acts)) {
        *beat = (struct wire_record){
            .size = sizeof *beat,
            .kind = WIRE_BEAT,
            .time_ns = (uint64_t)now_ns,
            .process.start_ns = heartbeat->asked_ns,
            .value = acts | (probes_are_attached(probes) ? 0 : BEAT_DETACHED),
        };
        heartbeat->ring_end = probes_ring_end(probes);
    }
    if (spool_is_full(spool))
        return;
    if (beat->size > 0 && probes_have_drained(probes, heartbeat->ring_end)) {
        spool_add(spool, beat, sizeof *beat);
        beat->size = 0;
        heartbeat->spooled++;
        /* Counted from its end, so that slow beats do not take all of a slow machine. */
        if (!heartbeat->is_hastened)
            heartbeat->due_ns = now_ns + INTERVAL_NS;
    }
    if (!is_under_way(heartbeat) && now_ns >= heartbeat->due_ns) {
        heartbeat->asked_ns = (uint64_t)now_ns;
        heartbeat->is_hastened = false;
        pulse_beat(&heartbeat->pulse);
    }
}

int64_t heartbeat_hasten(struct heartbeat *heartbeat)
{
    heartbeat->due_ns = 0;
    heartbeat->is_hastened = true;
    return heartbeat->spooled + 1 + is_under_way(heartbeat);
}
