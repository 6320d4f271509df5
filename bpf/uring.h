/* Whether this kernel lets the probes read io_uring's requests, and what is done if not. */
#pragma once

#include <stdbool.h>

#include "bpf/kernel/wire.h"

struct btf;

/* What this kernel's tracepoints let the probes decode. */
struct uring_support {
    bool requests;
    bool results;
};

struct uring_support uring_examine(const struct btf *kernel);

/* Adds rows by which any use of io_uring is recorded as unseen. */
void uring_mark_unseen(struct wire_syscall syscalls[WIRE_SYSCALL_END]);
