/* The inside source of a sandbox in which `sysalibi collect` runs. */
#pragma once

#include "bpf/sandbox/sandbox.h"
#include "bpf/stream/inlet.h"

/* The sandbox's state must start with one. */
struct streamed {
    struct inlet inlet;
    struct stream_subject subject; /* as the guest claims it */
};

extern const struct inside_source streamed_source;

struct streamed *streamed_of(const struct sandbox *sandbox);

/* These two take any kind of sandbox. A guest that is frozen sends nothing, and does nothing. */
bool sandbox_is_streamed(const struct sandbox *sandbox);
void streamed_excuse_silence(const struct sandbox *sandbox);

/* For the inlet: hands events to the sandbox's handler, and gaps to its coverage. */
struct stream_listener streamed_listener(struct sandbox *sandbox);

/* A guest that somebody else started. It has no command, and no path that the host can reach. */
extern const struct sandbox_kind foreign_sandbox;

/* For that kind, in place of sandbox_prepare. Borrows the address: see bpf/stream/transport.h. */
MUST_USE bool foreign_listen(struct sandbox *sandbox, const char *address, struct error *err);
