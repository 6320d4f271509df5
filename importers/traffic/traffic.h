/*
 * Recovers steps from the plain text of HTTP/1.1 connections to model APIs. Of a message's head,
 * only the end of the path and the encoding are looked at, and nothing reaches the sink. The bodies
 * of other requests are not kept. Any bytes are safe: calls fail only if the sink or memory does.
 */
#pragma once

#include "core/model/sink.h"

struct traffic;
struct connection;

/* Why something could not be read. */
enum traffic_gap {
    GAP_NOT_HTTP,
    GAP_HTTP2,
    GAP_UPGRADED,
    GAP_BYTES_LOST,
    GAP_TOO_LARGE,
    GAP_ENCODING,
    GAP_REPLY_CUT,
    GAP_REPLY_UNKNOWN,
    TRAFFIC_GAP_COUNT
};

/* Kept by the caller, for one connection or several. */
struct traffic_tally {
    int64_t requests; /* to a model */
    int64_t replies;  /* that were read whole */
    int64_t gaps[TRAFFIC_GAP_COUNT];
};

/* What is counted, such as "replies that were cut short". */
const char *traffic_gap_text(enum traffic_gap gap);

/* Borrows the sink, which gets `describe`, `step` and `result`. */
MUST_USE struct traffic *traffic_new(struct sink *sink, struct error *err);

/* Free its connections first. Accepts NULL. */
void traffic_free(struct traffic *traffic);

/* Borrows both. NULL when memory runs out. */
MUST_USE struct connection *connection_new(struct traffic *traffic, struct traffic_tally *tally);

/* Take the next bytes that the client sent or received. */
MUST_USE bool connection_sent(struct connection *connection, struct bytes data, int64_t time_ns,
                              struct error *err);
MUST_USE bool connection_received(struct connection *connection, struct bytes data, int64_t time_ns,
                                  struct error *err);

/* Bytes are missing here. Reading goes on from the next request. */
void connection_skip(struct connection *connection);

/* It has closed, which ends a reply that has no length. */
MUST_USE bool connection_end(struct connection *connection, struct error *err);

/* Accepts NULL. */
void connection_free(struct connection *connection);
