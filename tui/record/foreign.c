#include "tui/record/foreign.h"

#include <poll.h>

#include "tui/cli/command.h"

static bool await_introduction(struct inlet *inlet, struct child *child, struct error *err)
{
    while (!inlet->receiver.has_clock) {
        struct pollfd waits[] = {
            {.fd = inlet->descriptor, .events = POLLIN},
            {.fd = child->signals, .events = POLLIN},
        };

        if (inlet->descriptor < 0 || child_interrupted(child))
            return fail(err, "no collector was heard from");
        poll(waits, COUNT_OF(waits), -1);
        if (!inlet_read(inlet, err))
            return false;
    }
    return true;
}

bool foreign_await(struct sandbox *sandbox, const char *address, struct child *child,
                   struct error *err)
{
    if (!child_await_interrupt(child, err))
        return false;
    if (foreign_listen(sandbox, address, err)) {
        struct inlet *inlet = &streamed_of(sandbox)->inlet;

        if (!inlet->is_stored)
            report_note("waiting for `sysalibi collect` at %s", address);
        if (await_introduction(inlet, child, err))
            return true;
    }
    child_release(child);
    return false;
}
