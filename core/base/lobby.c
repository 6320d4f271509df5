#include "core/base/lobby.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

bool lobby_open(struct lobby *lobby, const struct sockaddr_un *address, socklen_t size)
{
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (listener < 0)
        return false;
    if (bind(listener, (const struct sockaddr *)address, size) == 0 &&
        listen(listener, SOMAXCONN) == 0) {
        *lobby = (struct lobby){.is_open = true, .listener = listener};
        return true;
    }

    int cause = errno;

    close(listener);
    errno = cause;
    return false;
}

void lobby_close(struct lobby *lobby)
{
    for (size_t i = 0; i < lobby->count; i++)
        close(lobby->callers[i]);
    if (lobby->is_open)
        close(lobby->listener);
    *lobby = (struct lobby){0};
}

int lobby_descriptor(const struct lobby *lobby)
{
    if (lobby->count > 0)
        return lobby->callers[lobby->count - 1];
    return lobby->is_open ? lobby->listener : -1;
}

static int take_caller(struct lobby *lobby, size_t index)
{
    int *slot = &lobby->callers[index];
    int caller = *slot;

    lobby->count--;
    memmove(slot, slot + 1, (lobby->count - index) * sizeof *slot);
    return caller;
}

static int hear_callers(struct lobby *lobby, enum hearing (*hear)(int, void *), void *context)
{
    for (size_t i = 0; i < lobby->count;) {
        enum hearing hearing = hear(lobby->callers[i], context);

        if (hearing == HEARD_MESSAGE)
            return take_caller(lobby, i);
        if (hearing == HEARD_NONSENSE)
            close(take_caller(lobby, i));
        else
            i++;
    }
    return -1;
}

/* Earlier callers are heard again after each accept, so that no message overtakes another. */
int lobby_next(struct lobby *lobby, enum hearing (*hear)(int, void *), void *context)
{
    for (int tries = 0; lobby->is_open && tries < SOMAXCONN; tries++) {
        int speaker = hear_callers(lobby, hear, context);

        if (speaker >= 0)
            return speaker;

        int caller = accept4(lobby->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

        if (caller < 0)
            break;
        if (lobby->count == LOBBY_SIZE)
            close(take_caller(lobby, 0));
        lobby->callers[lobby->count++] = caller;
    }
    return -1;
}
