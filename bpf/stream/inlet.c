#include "bpf/stream/inlet.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bpf/stream/transport.h"

#define BATCH_SIZE (64 * KIB)

enum {
    SILENT_BEATS_GAP = 10, /* an emulated guest on a busy host can be seconds late */
    SILENT_BEATS_PAUSE = 60,
    /* More than a socket or a pipe holds, so only a sender that goes on is cut off. */
    LAST_BATCHES_MAX = 16384,
};

void inlet_adopt(struct inlet *inlet, int socket, struct stream_listener listener)
{
    *inlet = (struct inlet){.receiver.listener = listener, .descriptor = socket};
}

bool inlet_open(struct inlet *inlet, const char *address, struct stream_listener listener,
                struct error *err)
{
    struct stat status;
    bool listens;

    inlet_adopt(inlet, transport_open(address, &listens, err), listener);
    if (inlet->descriptor < 0)
        return false;
    inlet->awaited = listens ? address : NULL;
    inlet->is_stored = fstat(inlet->descriptor, &status) == 0 && S_ISREG(status.st_mode);
    return true;
}

/* Others may hold the socket too, so closing it would not tell the sender. */
static void hang_up(struct inlet *inlet)
{
    if (inlet->descriptor < 0)
        return;
    if (inlet->awaited)
        transport_unlink(inlet->awaited);
    shutdown(inlet->descriptor, SHUT_RDWR);
    close(inlet->descriptor);
    inlet->descriptor = -1;
    inlet->awaited = NULL;
}

static bool is_ready(const struct inlet *inlet)
{
    struct pollfd news = {.fd = inlet->descriptor, .events = POLLIN};

    return poll(&news, 1, 0) > 0;
}

static bool admit_sender(struct inlet *inlet, struct error *err)
{
    int connection = accept4(inlet->descriptor, NULL, NULL, SOCK_CLOEXEC);

    if (connection < 0)
        return fail_errno(err, "cannot accept a connection at %s", inlet->awaited);
    hang_up(inlet);
    inlet->descriptor = connection;
    return true;
}

static bool take_batch(struct inlet *inlet, struct error *err)
{
    char batch[BATCH_SIZE];
    ssize_t size = read(inlet->descriptor, batch, inlet->receiver.has_clock ? sizeof batch : 1);

    if (size < 0 && errno != ECONNRESET)
        return errno == EAGAIN || errno == EINTR || fail_errno(err, "cannot read the stream");
    if (size > 0 && !receiver_take(&inlet->receiver, (struct bytes){batch, (size_t)size},
                                   inlet->is_stored ? 0 : clock_wall_ns(), err))
        return false;
    if (size <= 0 || inlet->receiver.has_ended)
        hang_up(inlet);
    inlet->silence = (struct silence){0};
    return true;
}

static bool notice_silence(struct inlet *inlet, struct error *err)
{
    if (!inlet->receiver.has_clock ||
        !silence_is_news(&inlet->silence, SILENT_BEATS_GAP * STREAM_HEARTBEAT_NS))
        return true;
    if (!receiver_note_silence(&inlet->receiver, clock_wall_ns(), err))
        return false;
    if (inlet->was_long_silent ||
        inlet->silence.lasted_ns < SILENT_BEATS_PAUSE * STREAM_HEARTBEAT_NS)
        return true;
    inlet->was_long_silent = true;
    return receiver_note_gap(&inlet->receiver,
                             "the collector was silent for a minute: if the guest was paused, its "
                             "later times are early",
                             err);
}

bool inlet_read(struct inlet *inlet, struct error *err)
{
    if (inlet->descriptor < 0)
        return true;
    if (!is_ready(inlet))
        return notice_silence(inlet, err);
    if (inlet->awaited ? admit_sender(inlet, err) : take_batch(inlet, err))
        return true;
    hang_up(inlet);
    return false;
}

bool inlet_finish(struct inlet *inlet, struct error *err)
{
    const struct receiver *receiver = &inlet->receiver;

    for (int batches = 0; batches < LAST_BATCHES_MAX && is_ready(inlet); batches++) {
        if (!inlet_read(inlet, err))
            return false;
    }
    if (!receiver->has_subject)
        return fail(err, "no collector was heard from");
    return receiver->has_ended ||
           fail(err, "the stream stops after event %" PRId64 ", with no end mark",
                receiver->number);
}

void inlet_close(struct inlet *inlet)
{
    hang_up(inlet);
    receiver_free(&inlet->receiver);
}
