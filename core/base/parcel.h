/* A message on a Unix socket, with one descriptor or its sender's pid. Failure sets errno. */
#pragma once

#include <sys/types.h>

#include "core/base/common.h"

/* Attaches the descriptor unless it is -1. Raises no SIGPIPE. */
bool parcel_send(int socket, const void *data, size_t size, int descriptor);

/* As recv. The descriptor is the caller's, or -1. The kernel closes any further ones. */
MUST_USE ssize_t parcel_receive(int socket, void *data, size_t size, int *descriptor);

/* As recv, on a socket with SO_PASSCRED. The sender is -1 if the message names none. */
MUST_USE ssize_t parcel_receive_signed(int socket, void *data, size_t size, pid_t *sender);
