/* The start of a recording of a guest that somebody else runs, with `sysalibi collect` in it. */
#pragma once

#include "bpf/sandbox/streamed.h"
#include "tui/record/child.h"

/*
 * Opens the address, and waits until the collector has said what it watches and what the time is,
 * or a signal interrupts. On success the signals are held, as by child_await_interrupt.
 */
MUST_USE bool foreign_await(struct sandbox *sandbox, const char *address, struct child *child,
                            struct error *err);
