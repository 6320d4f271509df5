/* Reads one strace message of gVisor's, from a stored log or a live one. */
#pragma once

#include "importers/kernel/tracker.h"

enum gvisor_message {
    GVISOR_NO_CALL,
    GVISOR_MALFORMED,
    GVISOR_ENTRY, /* only a fork or an exit has its arguments read */
    GVISOR_RETURN,
};

struct gvisor_call {
    const char *text;        /* from the call's name on */
    struct logged_call call; /* its `syscall` is NULL for a call that is of no interest */
};

/* What follows "strace.go:599] " or the like, which some versions leave out of JSON logs. */
const char *gvisor_skip_source(const char *message);

/* Reads the task that starts a message and moves on, or returns false. */
bool gvisor_take_task(const char **at, struct actor *actor);

/* `at` follows the task. Environments and written data are never copied. */
enum gvisor_message gvisor_read_call(const char *at, struct arena *arena, struct gvisor_call *read);
