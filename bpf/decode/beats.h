/* Checks that each heartbeat came through whole. */
#pragma once

#include "bpf/kernel/wire.h"

/* Zero it to start. */
struct beats {
    unsigned heard;    /* enum wire_beat, since the last was judged */
    __u64 judged_ns;   /* when that one was asked for */
    const char *fault; /* of that one, or NULL */
};

/* Takes a record of the heartbeat's own processes. */
void beats_hear(struct beats *beats, const struct wire_record *record);

/* Takes a WIRE_BEAT. Returns what was wrong since `judged_ns`, which it moves on, or NULL. */
const char *beats_judge(struct beats *beats, const struct wire_record *beat);
