#include "bpf/tls/reader.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bpf/clock.h"

#define RECEIVE_SIZE (256 * KIB)
#define RECEIVES_PER_POLL 32

static bool hand_over(struct tls_reader *reader, struct error *err)
{
    struct buf *inbox = &reader->inbox;
    struct tls_record record;
    size_t used = 0;

    while (inbox->size - used >= sizeof record) {
        memcpy(&record, inbox->data + used, sizeof record);
        if (inbox->size - used - sizeof record < record.size)
            break;
        used += sizeof record;
        record.time_ns += (uint64_t)reader->clock_offset_ns;
        record.process.start_ns += (uint64_t)reader->clock_offset_ns;
        if (!reader->handle(reader->context, &record,
                            (struct bytes){inbox->data + used, record.size}, err))
            return false;
        used += record.size;
    }
    memmove(inbox->data, inbox->data + used, inbox->size - used);
    buf_resize(inbox, inbox->size - used);
    return true;
}

/* Receives once, with these MSG_ flags. `got` tells whether there was anything. */
static bool receive(struct tls_reader *reader, int flags, bool *got, struct error *err)
{
    char *room = buf_reserve(&reader->inbox, RECEIVE_SIZE);

    if (!room)
        return fail_memory(err);

    ssize_t size = TEMP_FAILURE_RETRY(recv(reader->socket, room, RECEIVE_SIZE, flags));

    *got = size > 0;
    if (size <= 0) {
        reader->has_ended = size == 0 || errno != EAGAIN;
        return true;
    }
    buf_resize(&reader->inbox, reader->inbox.size + (size_t)size);
    return hand_over(reader, err);
}

bool tls_reader_start(struct tls_reader *reader, struct error *err)
{
    bool got;

    reader->clock_offset_ns = clock_boot_to_wall_ns();
    return receive(reader, 0, &got, err);
}

bool tls_reader_poll(struct tls_reader *reader, struct error *err)
{
    bool got = !reader->has_ended;

    for (int round = 0; got && round < RECEIVES_PER_POLL; round++) {
        if (!receive(reader, MSG_DONTWAIT, &got, err))
            return false;
    }
    return true;
}

bool tls_reader_finish(struct tls_reader *reader, struct error *err)
{
    bool got;

    shutdown(reader->socket, SHUT_WR);
    while (!reader->has_ended) {
        if (!receive(reader, 0, &got, err))
            return false;
    }
    return true;
}

void tls_reader_free(struct tls_reader *reader)
{
    buf_free(&reader->inbox);
}
