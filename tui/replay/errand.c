#include "tui/replay/errand.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static bool send_all(int socket, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent =
            TEMP_FAILURE_RETRY(send(socket, (const char *)data + done, size - done, MSG_NOSIGNAL));

        if (sent < 0)
            return false;
        done += (size_t)sent;
    }
    return true;
}

static bool receive_all(int socket, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = TEMP_FAILURE_RETRY(read(socket, (char *)data + done, size - done));

        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

static bool send_text(int socket, struct bytes text)
{
    return send_all(socket, &text.size, sizeof text.size) && send_all(socket, text.data, text.size);
}

static bool receive_text(int socket, struct buf *text)
{
    size_t size;

    buf_clear(text);
    if (!receive_all(socket, &size, sizeof size) || !buf_reserve(text, size) ||
        !receive_all(socket, text->data, size))
        return false;
    buf_resize(text, size);
    return true;
}

static bool receive_bytes(int socket, struct bytes *bytes, struct arena *arena)
{
    struct buf text = {0};
    bool received = receive_text(socket, &text);

    *bytes = (struct bytes){arena_copy(arena, buf_text(&text), text.size), text.size};
    buf_free(&text);
    return received && bytes->data;
}

bool errand_send(int socket, const struct errand *errand)
{
    return send_all(socket, &errand->head, sizeof errand->head) && send_text(socket, errand->cwd) &&
           send_text(socket, errand->path) && send_text(socket, errand->text);
}

bool errand_receive(int socket, struct errand *errand, struct arena *arena)
{
    return receive_all(socket, &errand->head, sizeof errand->head) &&
           receive_bytes(socket, &errand->cwd, arena) &&
           receive_bytes(socket, &errand->path, arena) &&
           receive_bytes(socket, &errand->text, arena);
}

bool answer_send(int socket, const struct answer *answer)
{
    return !answer->output.failed && !answer->cwd.failed &&
           send_all(socket, &answer->head, sizeof answer->head) &&
           send_text(socket, buf_bytes(&answer->output)) &&
           send_text(socket, buf_bytes(&answer->cwd));
}

bool answer_receive(int socket, struct answer *answer)
{
    return receive_all(socket, &answer->head, sizeof answer->head) &&
           receive_text(socket, &answer->output) && receive_text(socket, &answer->cwd);
}

void answer_free(struct answer *answer)
{
    buf_free(&answer->output);
    buf_free(&answer->cwd);
    memset(answer, 0, sizeof *answer);
}
