/*
 * Seccomp filters for what namespaces do not separate. Each holds for this process and its
 * descendants, for good, and keeps every program from gaining privileges.
 */
#pragma once

#include "core/base/error.h"

/* No input can be pushed into a terminal, where the caller's shell would run it. Sets errno. */
MUST_USE bool filter_keyboard(void);

/*
 * No kernel keys, no io_uring, no calls of another architecture, and only those kinds of socket
 * that a network namespace confines. A vsock, for one, would reach the hypervisor.
 */
MUST_USE bool filter_for_jail(struct error *err);
