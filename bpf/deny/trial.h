/* Which mechanisms of denial work here, found by using them. */
#pragma once

#include "core/base/error.h"

/* Each is empty if its mechanism works, and otherwise says why not. */
struct denial_faults {
    struct error lsm;
    struct error masks;
    struct error sockets;
};

/* Denies a child process a scratch file and a loopback socket. Call it while still privileged. */
void denial_try(struct denial_faults *faults);
