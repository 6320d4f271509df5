#include "bpf/sandbox/vm/console.h"

#include <errno.h>
#include <unistd.h>

#include "core/base/files.h"

void console_send(const struct console *console, enum console_kind kind, int value,
                  struct bytes data)
{
    const struct console_head head = {kind, value, (uint32_t)data.size};

    (void)(write_all(console->descriptor, (struct bytes){(const char *)&head, sizeof head}) &&
           write_all(console->descriptor, data));
}

enum console_news console_read(struct console *console)
{
    const size_t head_size = sizeof console->head;
    size_t held = console->held;
    ssize_t size = held < head_size
                       ? read(console->descriptor, (char *)&console->head + held, head_size - held)
                       : read(console->descriptor, console->data + held - head_size,
                              head_size + console->head.size - held);

    if (size <= 0)
        return size < 0 && (errno == EAGAIN || errno == EINTR) ? CONSOLE_WAITING : CONSOLE_CLOSED;
    console->held += (size_t)size;
    if (console->held < head_size)
        return CONSOLE_WAITING;
    if (console->head.size > CONSOLE_DATA_MAX)
        return CONSOLE_CLOSED;
    if (console->held < head_size + console->head.size)
        return CONSOLE_WAITING;
    console->held = 0;
    return CONSOLE_MESSAGE;
}
