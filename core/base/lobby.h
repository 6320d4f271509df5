/* A listening Unix socket and its callers that have yet to speak. A silent one delays no other. */
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "core/base/common.h"

/* Beyond this many silent callers, the oldest is hung up on. */
#define LOBBY_SIZE 64

/* Start from zero. */
struct lobby {
    bool is_open;
    int listener;
    int callers[LOBBY_SIZE];
    size_t count;
};

enum hearing {
    HEARD_NOTHING_YET,
    HEARD_NONSENSE,
    HEARD_MESSAGE,
};

/* Listens for SOCK_SEQPACKET connections. Sets errno on failure. */
MUST_USE bool lobby_open(struct lobby *lobby, const struct sockaddr_un *address, socklen_t size);
void lobby_close(struct lobby *lobby);

/* What is likeliest to become readable next, or -1. Call lobby_next now and then regardless. */
int lobby_descriptor(const struct lobby *lobby);

/*
 * Tries `hear` on the callers, in the order of their calls and without waiting. Returns the first
 * that gave a message, which the lobby then no longer owns, or -1.
 */
MUST_USE int lobby_next(struct lobby *lobby, enum hearing (*hear)(int caller, void *context),
                        void *context);
