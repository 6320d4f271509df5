/* The guest's first process, once init.sh has mounted everything. */
#pragma once

#include "core/base/common.h"

/* The word by which init.sh tells this program its part. */
#define GUEST_WORD "--sandbox-guest"

/* QEMU numbers the ports, so the guest need not wait for their names. */
#define GUEST_CONSOLE_PORT "1"
#define GUEST_EVENTS_PORT "2"
#define GUEST_PORT(number) "/dev/vport0p" number

/*
 * What the host leaves on the guest's standard input. It is followed by the working directory, the
 * words of the collector's command line and the environment, each ending with a NUL.
 */
struct guest_orders {
    uint32_t uid, gid;
    uint32_t word_count, variable_count;
    bool keeps_capabilities;
    bool is_terminal[3]; /* for each standard stream */
};

/*
 * Relays the console until the collector ends. Returns only in the child that is to be the
 * collector, with the words to run. If it fails, the kernel panics, which ends the machine.
 */
char **guest_run(void);
