/*
 * The ways that a stream travels. An address is `-`, `unix:PATH`, `vsock:PORT`, or the path of a
 * file, a named pipe or a device such as a virtio-serial port. Descriptors are the caller's to
 * close, and -1 means failure.
 */
#pragma once

#include "core/base/error.h"

/* For the sender. It connects to a socket, and a vsock's peer is the host. Waits for a reader. */
MUST_USE int transport_connect(const char *address, struct error *err);

/* For the receiver, without waiting. It listens on a socket, and then sets `listens`. */
MUST_USE int transport_open(const char *address, bool *listens, struct error *err);

/* Removes the name that listening at this address made, if it made one. */
void transport_unlink(const char *address);
