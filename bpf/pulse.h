/*
 * The source of heartbeats: a process of ours that the probes treat as a watched one. Each beat
 * opens a file, and starts a program that exits. It is outside the sandbox and has no terminal,
 * so neither a freeze nor Ctrl-Z stops it.
 */
#pragma once

#include <sys/types.h>

#include "core/base/error.h"

struct pulse {
    pid_t pid; /* 0 unless it was started */
    int socket;
    int64_t asked_ns; /* on the steady clock */
    bool is_beating;
};

/* Call it before loading the probes, so that the process holds nothing of theirs. */
MUST_USE bool pulse_start(struct pulse *pulse, struct error *err);

/* Asks for a beat, unless one is under way. */
void pulse_beat(struct pulse *pulse);

/*
 * Whether the beat that was asked for has just ended. `acts` is then the enum wire_beat of what
 * it did, which is 0 if the process has died or is stuck.
 */
bool pulse_has_beaten(struct pulse *pulse, unsigned *acts);

/* Accepts a zeroed pulse. Until this call its pid cannot become another's. */
void pulse_stop(struct pulse *pulse);
