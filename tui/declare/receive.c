/* The recorder's end of a channel. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/parcel.h"
#include "core/base/pinned_clock.h"
#include "tui/declare/wire.h"

#define MOST_ALIASES 256

bool channel_open(struct channel *channel, struct error *err)
{
    struct socket_folder folder = socket_folder();

    if (mkdir(folder.path, S_IRWXU) != 0 && errno != EEXIST)
        return fail_errno(err, "cannot make %s", folder.path);
    if (!socket_folder_is_private(&folder))
        return fail(err, "%s is not a folder private to this user", folder.path);
    channel->address = socket_address(&folder, getpid());

    /* One with our pid was left by a recorder that was killed. */
    unlink(channel->address.sun_path);
    return lobby_open(&channel->lobby, &channel->address, sizeof channel->address) ||
           fail_errno(err, "cannot listen on %s", channel->address.sun_path);
}

void channel_close(struct channel *channel)
{
    channel_stop_answering(channel);
    for (size_t i = 0; i < channel->aliases.count; i++)
        unlink(channel->aliases.items[i].sun_path);
    ARRAY_FREE(&channel->aliases);
    if (channel->lobby.is_open)
        unlink(channel->address.sun_path);
    lobby_close(&channel->lobby);
}

void channel_offer(struct channel *channel, int64_t pid)
{
    if (!channel->lobby.is_open || channel->aliases.count == MOST_ALIASES ||
        !ARRAY_RESERVE(&channel->aliases, channel->aliases.count + 1))
        return;

    struct socket_folder folder = socket_folder();
    struct sockaddr_un alias = socket_address(&folder, pid);

    unlink(alias.sun_path);
    if (symlink(channel->address.sun_path, alias.sun_path) == 0)
        channel->aliases.items[channel->aliases.count++] = alias;
}

/* The seals keep the sender from changing the body, or taking it away, while it is being read. */
static bool map_body(int file, struct bytes *body)
{
    const int needed = F_SEAL_WRITE | F_SEAL_SHRINK;
    int seals = fcntl(file, F_GET_SEALS);
    struct stat status;

    if (seals < 0 || (seals & needed) != needed || fstat(file, &status) != 0 ||
        (uint64_t)status.st_size > CHANNEL_BODY_LIMIT)
        return false;
    if (status.st_size == 0)
        return true;

    const char *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (data != MAP_FAILED)
        *body = (struct bytes){data, (size_t)status.st_size};
    return data != MAP_FAILED;
}

static enum hearing hear(int caller, void *context)
{
    struct message *message = context;
    struct packet packet = {0};
    int file;
    ssize_t size = parcel_receive(caller, &packet, sizeof packet, &file);

    if (size < 0)
        return errno == EAGAIN ? HEARD_NOTHING_YET : HEARD_NONSENSE;
    if (file < 0)
        return HEARD_NONSENSE;

    struct ucred peer = {0};
    socklen_t peer_size = sizeof peer;

    *message = (struct message){.topic = (enum topic)packet.topic,
                                .time_ns = clock_pinned_time(packet.time_ns),
                                .line = -1};

    bool whole = size == sizeof packet &&
                 getsockopt(caller, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) == 0 &&
                 map_body(file, &message->body);
    close(file);
    message->sender = peer.pid;
    message->arrival_ns = clock_wall_ns();
    return whole ? HEARD_MESSAGE : HEARD_NONSENSE;
}

bool channel_receive(struct channel *channel, struct message *message)
{
    int line = lobby_next(&channel->lobby, hear, message);

    if (line < 0)
        return false;
    if (channel->answers && message->topic != TOPIC_MCP_SERVER)
        message->line = line;
    else
        close(line);
    return true;
}

void message_release(struct message *message)
{
    message_hang_up(message);
    if (message->body.data)
        munmap((void *)(uintptr_t)message->body.data, message->body.size);
    message->body = (struct bytes){0};
}
