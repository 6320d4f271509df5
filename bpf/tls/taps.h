/* A tap is the uprobes on one file's OpenSSL functions, for one process. Needs CAP_SYS_ADMIN. */
#pragma once

#include "bpf/kernel/wire.h"
#include "bpf/tls/symbols.h"
#include "core/base/array.h"
#include "core/base/error.h"
#include "core/base/map.h"

struct bpf_program;

/* Set the programs and zero the rest. */
struct taps {
    struct bpf_program *on_entry[SSL_FUNCTION_COUNT];
    struct bpf_program *on_return;
    struct map files; /* device and inode -> its struct ssl_symbols, or NULL if it has none */
    struct {
        ARRAY_OF(struct tap);
    } all;
};

/*
 * Taps each file that the process has mapped and that has the functions, unless it is tapped
 * already. `attached` tells whether there was one. A process that has ended is no failure.
 */
MUST_USE bool taps_attach(struct taps *taps, struct wire_process process, bool *attached,
                          struct error *err);

/* Removes one probe of a process that has ended, if there is any. Each takes the kernel a while. */
bool taps_tidy(struct taps *taps);
