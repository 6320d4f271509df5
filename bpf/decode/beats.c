#include "bpf/decode/beats.h"

#include "core/base/common.h"

static const struct {
    enum wire_beat act;
    enum wire_kind kind;
    const char *fault;
} parts[] = {
    {BEAT_CALL, WIRE_OPEN, "the probes missed the heartbeat's system call"},
    {BEAT_FORK, WIRE_FORK, "the probes missed the heartbeat's fork"},
    {BEAT_EXEC, WIRE_EXEC, "the probes missed the heartbeat's exec"},
    {BEAT_EXIT, WIRE_EXIT, "the probes missed the heartbeat's exit"},
};

void beats_hear(struct beats *beats, const struct wire_record *record)
{
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].kind == record->kind)
            beats->heard |= parts[i].act;
    }
}

static const char *fault_of(unsigned heard, unsigned done)
{
    if (!(done & BEAT_CALL))
        return "the heartbeat stopped";
    if (!heard)
        return "the probes missed the whole heartbeat";
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (done & ~heard & parts[i].act)
            return parts[i].fault;
    }
    return done & BEAT_DETACHED ? "a probe was detached" : NULL;
}

const char *beats_judge(struct beats *beats, const struct wire_record *beat)
{
    const char *earlier = beats->fault;

    beats->fault = fault_of(beats->heard, beat->value);

    /* A beat that is late may have come in part. */
    if (beat->value & BEAT_CALL)
        beats->heard = 0;
    beats->judged_ns = beat->process.start_ns;

    /* A fault may have lasted until just before the beat that shows it gone. */
    return beats->fault ? beats->fault : earlier;
}
