/*
 * The command's standard streams, signals and exit status, over one serial port. Both ends are the
 * same program on the same processor. Input is sent only when asked for, so that a command that
 * does not read cannot hold up a signal.
 */
#pragma once

#include "core/base/error.h"

#define CONSOLE_DATA_MAX (32 * KIB)

enum console_kind {
    /* To the guest. */
    CONSOLE_INPUT = 1, /* no data at its end */
    CONSOLE_SIGNAL,    /* value */
    CONSOLE_RESIZE,    /* a struct winsize */

    /* To the host. */
    CONSOLE_WANT_INPUT, /* the first also says that the guest is up */
    CONSOLE_OUTPUT,     /* value: the descriptor */
    CONSOLE_EXIT,       /* value: the wait status */
};

struct console_head {
    uint32_t kind;
    int32_t value;
    uint32_t size;
};

/* Set the descriptor, which is borrowed, and zero the rest. */
struct console {
    int descriptor;
    struct console_head head; /* of the message that is arriving */
    char data[CONSOLE_DATA_MAX];
    size_t held;
};

enum console_news {
    CONSOLE_WAITING,
    CONSOLE_MESSAGE, /* `head` and `data` hold it until the next read */
    CONSOLE_CLOSED,  /* or broken */
};

/* A peer that has gone is noticed at the next read. */
void console_send(const struct console *console, enum console_kind kind, int value,
                  struct bytes data);

/* Reads once, so call it when the descriptor is readable. Trusts no size. */
enum console_news console_read(struct console *console);
