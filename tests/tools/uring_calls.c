/*
 * Acts through io_uring: opens "ring-made", renames it, deletes it and connects to the socket
 * "door", then fails to delete it again. With the argument "folder" it also makes one, and with
 * "quiet" it opens "ring-quiet", asking for no completion. Exits with 77 if there is no ring.
 *
 * With `read PATH`, `write PATH`, `delete PATH`, `rename PATH TO` or `connect PORT`, which is on
 * 127.0.0.1, it does only that, and exits with the request's errno.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/io_uring.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    ENTRIES = 8,
    UNAVAILABLE = 77,
};

struct ring {
    int descriptor;
    struct io_uring_params layout;
    char *queues;
    struct io_uring_sqe *requests;
    unsigned count;
    int error; /* of the last request */
};

static bool open_ring(struct ring *ring)
{
    const int access = PROT_READ | PROT_WRITE;

    ring->descriptor = (int)syscall(SYS_io_uring_setup, ENTRIES, &ring->layout);
    if (ring->descriptor < 0)
        return false;
    ring->queues = mmap(NULL, ring->layout.sq_off.array + ENTRIES * sizeof(unsigned), access,
                        MAP_SHARED, ring->descriptor, IORING_OFF_SQ_RING);
    ring->requests = mmap(NULL, ENTRIES * sizeof *ring->requests, access, MAP_SHARED,
                          ring->descriptor, IORING_OFF_SQES);
    return ring->queues != MAP_FAILED && ring->requests != MAP_FAILED;
}

/* Waits for the request, and returns whether it succeeded. */
static bool perform(struct ring *ring, struct io_uring_sqe request)
{
    unsigned *order = (void *)(ring->queues + ring->layout.sq_off.array);
    unsigned *tail = (void *)(ring->queues + ring->layout.sq_off.tail);
    const struct io_uring_cqe *results = (void *)(ring->queues + ring->layout.cq_off.cqes);
    unsigned index = ring->count++;

    ring->requests[index] = request;
    order[index] = index;
    __atomic_store_n(tail, ring->count, __ATOMIC_RELEASE);
    if (request.flags & IOSQE_CQE_SKIP_SUCCESS)
        return syscall(SYS_io_uring_enter, ring->descriptor, 1, 0, 0, NULL, 0) == 1;
    if (syscall(SYS_io_uring_enter, ring->descriptor, 1, ring->count, IORING_ENTER_GETEVENTS, NULL,
                0) != 1)
        return false;
    ring->error = -results[index].res;
    return ring->error <= 0;
}

static struct io_uring_sqe on_name(uint8_t operation, const char *name)
{
    return (struct io_uring_sqe){.opcode = operation, .fd = AT_FDCWD, .addr = (uintptr_t)name};
}

static bool perform_extra(struct ring *ring, const char *word)
{
    struct io_uring_sqe opening = on_name(IORING_OP_OPENAT, "ring-quiet");

    opening.flags = IOSQE_CQE_SKIP_SUCCESS;
    return perform(ring, strcmp(word, "quiet") == 0 ? opening : on_name(IORING_OP_MKDIRAT, word));
}

static int perform_only(struct ring *ring, char **words)
{
    struct io_uring_sqe request = on_name(IORING_OP_OPENAT, words[1]);
    struct sockaddr_in peer = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};

    if (strcmp(words[0], "write") == 0) {
        request.open_flags = O_WRONLY | O_CREAT; /* which the kernel hands to a worker thread */
    } else if (strcmp(words[0], "delete") == 0) {
        request.opcode = IORING_OP_UNLINKAT;
    } else if (strcmp(words[0], "rename") == 0) {
        request.opcode = IORING_OP_RENAMEAT;
        request.len = (uint32_t)AT_FDCWD;
        request.addr2 = (uintptr_t)words[2];
    } else if (strcmp(words[0], "connect") == 0) {
        peer.sin_port = htons((uint16_t)strtol(words[1], NULL, 10));
        request = (struct io_uring_sqe){.opcode = IORING_OP_CONNECT,
                                        .fd = socket(AF_INET, SOCK_STREAM, 0),
                                        .addr = (uintptr_t)&peer,
                                        .off = sizeof peer};
    }
    ring->error = UNAVAILABLE;
    return perform(ring, request) ? 0 : ring->error;
}

int main(int argc, char **argv)
{
    struct ring ring = {0};
    struct sockaddr_un door = {AF_UNIX, "door"};
    struct io_uring_sqe opening = on_name(IORING_OP_OPENAT, "ring-made");
    struct io_uring_sqe renaming = on_name(IORING_OP_RENAMEAT, "ring-made");
    struct io_uring_sqe connecting = {.opcode = IORING_OP_CONNECT,
                                      .fd = socket(AF_UNIX, SOCK_STREAM, 0),
                                      .addr = (uintptr_t)&door,
                                      .off = sizeof door};

    if (!open_ring(&ring))
        return UNAVAILABLE;
    if (argc > 2)
        return perform_only(&ring, argv + 1);
    opening.open_flags = O_WRONLY | O_CREAT;
    renaming.len = (uint32_t)AT_FDCWD;
    renaming.addr2 = (uintptr_t) "ring-moved";
    return !(perform(&ring, opening) && perform(&ring, renaming) &&
             perform(&ring, on_name(IORING_OP_UNLINKAT, "ring-moved")) &&
             perform(&ring, connecting) &&
             !perform(&ring, on_name(IORING_OP_UNLINKAT, "ring-moved")) &&
             (argc < 2 || perform_extra(&ring, argv[1])));
}
