/* A seccomp filter for what namespaces do not separate. */
#pragma once

#include "core/base/error.h"

/*
 * For this process and its descendants, for good: no program gains privileges, and there are no
 * kernel keys, no io_uring, no calls of another architecture, and only those kinds of socket that
 * a network namespace confines. A vsock, for one, would reach the hypervisor.
 */
MUST_USE bool filter_install(struct error *err);
