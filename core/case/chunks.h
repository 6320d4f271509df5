/* A trajectory's stream of long texts, stored as chunks that are compressed one by one. */
#pragma once

#include <zstd.h>

#include "core/base/buf.h"
#include "core/case/case.h"

/* A span of one trajectory's stream, unpacked. */
struct chunk {
    int64_t trajectory; /* 0 while it holds nothing */
    size_t start;
    struct buf text;
};

/* The chunk that is being compressed, perhaps on another thread, while the next one fills. */
struct parcel {
    ZSTD_CCtx *compressor;
    struct chunk chunk;
    struct buf packed;
    size_t packed_size; /* or zstd's error code */
};

struct chunk_writer {
    struct casefile *cf;
    int64_t trajectory;
    size_t stored; /* bytes of the stream that come before `pending` */
    struct buf pending;
    struct parcel parcel;
};

/* From now on, this handle compresses text on a thread of its own, if it can have one. */
void case_compress_aside(struct casefile *cf);

MUST_USE bool chunks_open(struct chunk_writer *chunks, struct casefile *cf, int64_t trajectory,
                          struct error *err);

/* Appends to the stream, and sets `start` to where the text begins in it. */
MUST_USE bool chunks_append(struct chunk_writer *chunks, struct bytes text, size_t *start,
                            struct error *err);

MUST_USE bool chunks_flush(struct chunk_writer *chunks, struct error *err);

/*
 * Makes all the text readable through this handle alone, and lets the last chunk be compressed
 * meanwhile. It reaches the case by the next chunks_flush at the latest.
 */
MUST_USE bool chunks_share(struct chunk_writer *chunks, struct error *err);

void chunks_free(struct chunk_writer *chunks);

/* Appends a span of the stream to `out`. */
MUST_USE bool chunks_read(struct casefile *cf, int64_t trajectory, size_t start, size_t size,
                          struct buf *out, struct error *err);
