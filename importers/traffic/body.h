/* The body of an HTTP message, decoded as it arrives. */
#pragma once

#include "core/base/buf.h"

#define BODY_LIMIT (64 * MIB)
#define ALL_BODIES_LIMIT (256 * MIB)

enum body_status {
    BODY_GOOD,
    BODY_TOO_LARGE, /* for a limit, or for memory */
    BODY_UNDECODABLE,
};

/* Set `total` and zero the rest. */
struct body {
    size_t *total; /* the bytes that all bodies hold */
    struct buf text;
    bool is_compressed;
    struct z_stream_s *inflater;
    enum body_status status; /* after a fault, additions are ignored */
};

/* Takes the value of Content-Encoding, which is empty if there is none. */
void body_set_encoding(struct body *body, const char *encoding);

void body_add(struct body *body, struct bytes piece);

/* Frees what it holds, and makes it ready for another message. */
void body_reset(struct body *body);
