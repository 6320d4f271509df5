/* What the TLS programs and their helper tell the recorder. Shared with the kernel programs. */
#pragma once

#include "bpf/kernel/wire.h"

enum {
    TLS_RING_SIZE = 32 << 20,
    TLS_PIECE_MAX = 16 << 10,
    TLS_PROGRAM_MAX = 64,
};

enum tls_kind {
    TLS_READY = 1, /* the first record; data: nothing, or why it cannot start */
    TLS_SENT,      /* data: plain text */
    TLS_RECEIVED,  /* data: plain text */
    TLS_CLOSED,
    TLS_HELLO,    /* a ClientHello was written, by whatever library; data: the program's name */
    TLS_ATTACHED, /* the process is read from now on */
    TLS_REFUSED,  /* data: why the process cannot be read */
    TLS_ENDED,    /* the last record; `sequence` counts those that were lost */
};

/* `size` bytes of data follow it. */
struct tls_record {
    __u32 kind;
    __u32 size;
    struct wire_process process;
    __u64 time_ns;
    __u64 connection; /* the address of its SSL object */
    __u64 sequence;   /* from 0 in each connection, so that a loss shows */
};
