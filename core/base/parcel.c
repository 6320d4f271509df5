#include "core/base/parcel.h"

#include <string.h>
#include <sys/socket.h>

union attachment {
    struct cmsghdr header;
    char room[CMSG_SPACE(sizeof(struct ucred))];
};

bool parcel_send(int socket, const void *data, size_t size, int descriptor)
{
    union attachment attachment = {.room = {0}};
    struct iovec body = {(void *)data, size};
    struct msghdr message = {.msg_iov = &body, .msg_iovlen = 1};

    if (descriptor >= 0) {
        attachment.header.cmsg_len = CMSG_LEN(sizeof descriptor);
        attachment.header.cmsg_level = SOL_SOCKET;
        attachment.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&attachment.header), &descriptor, sizeof descriptor);
        message.msg_control = &attachment;
        message.msg_controllen = attachment.header.cmsg_len;
    }
    return sendmsg(socket, &message, MSG_NOSIGNAL) == (ssize_t)size;
}

/* Has room for exactly one `extra`, which is left alone unless one of this type came. */
static ssize_t receive(int socket, struct iovec body, int type, void *extra, size_t extra_size)
{
    union attachment attachment = {.room = {0}};
    struct msghdr message = {.msg_iov = &body,
                             .msg_iovlen = 1,
                             .msg_control = &attachment,
                             .msg_controllen = CMSG_LEN(extra_size)};
    ssize_t size = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);

    if (size >= 0 && attachment.header.cmsg_type == type &&
        attachment.header.cmsg_len == CMSG_LEN(extra_size))
        memcpy(extra, CMSG_DATA(&attachment.header), extra_size);
    return size;
}

ssize_t parcel_receive(int socket, void *data, size_t size, int *descriptor)
{
    *descriptor = -1;
    return receive(socket, (struct iovec){data, size}, SCM_RIGHTS, descriptor, sizeof *descriptor);
}

ssize_t parcel_receive_signed(int socket, void *data, size_t size, pid_t *sender)
{
    struct ucred peer = {.pid = -1};
    ssize_t got = receive(socket, (struct iovec){data, size}, SCM_CREDENTIALS, &peer, sizeof peer);

    *sender = peer.pid;
    return got;
}
