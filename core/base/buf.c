#include "core/base/buf.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"

/* For `extra` bytes and the final NUL. */
static bool has_room(const struct buf *buf, size_t extra)
{
    return !buf->failed && extra < buf->capacity - buf->size;
}

static bool grow(struct buf *buf, size_t extra)
{
    return !buf->failed && extra < SIZE_MAX - buf->size &&
           array_reserve(&buf->data, &buf->capacity, buf->size + extra + 1, 1);
}

char *buf_reserve(struct buf *buf, size_t extra)
{
    if (!has_room(buf, extra) && !grow(buf, extra)) {
        buf->failed = true;
        return NULL;
    }
    buf->data[buf->size] = '\0';
    return buf->data + buf->size;
}

void buf_resize(struct buf *buf, size_t size)
{
    assert(size == 0 || size < buf->capacity);
    buf->size = size;
    if (buf->data)
        buf->data[size] = '\0';
}

void buf_add(struct buf *buf, const void *data, size_t size)
{
    if (!has_room(buf, size) && !buf_reserve(buf, size))
        return;

    char *room = buf->data + buf->size;

    buf->size += size;
    room[size] = '\0';
    if (size > 0)
        memcpy(room, data, size);
}

void buf_add_text(struct buf *buf, const char *text)
{
    buf_add(buf, text, strlen(text));
}

void buf_add_char(struct buf *buf, char c)
{
    if (!has_room(buf, 1) && !buf_reserve(buf, 1))
        return;
    buf->data[buf->size++] = c;
    buf->data[buf->size] = '\0';
}

/* Most texts fit the room that there is, and so are formatted only once. */
void buf_vprintf(struct buf *buf, const char *format, va_list arguments)
{
    char *room = buf_reserve(buf, 0);
    va_list copy;

    if (!room)
        return;
    va_copy(copy, arguments);
    int length = vsnprintf(room, buf->capacity - buf->size, format, copy);
    va_end(copy);

    if (length >= 0 && !has_room(buf, (size_t)length)) {
        room = buf_reserve(buf, (size_t)length);
        length = room ? vsnprintf(room, (size_t)length + 1, format, arguments) : -1;
    }
    buf->failed = length < 0;
    buf_resize(buf, buf->size + (size_t)MAX(length, 0));
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(buf, format, arguments);
    va_end(arguments);
}

const char *buf_text(const struct buf *buf)
{
    return buf->data ? buf->data : "";
}

struct bytes buf_bytes(const struct buf *buf)
{
    return (struct bytes){buf_text(buf), buf->size};
}

void buf_clear(struct buf *buf)
{
    buf->failed = false;
    buf_resize(buf, 0);
}

void buf_free(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){0};
}
