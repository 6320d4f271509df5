#include "core/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool write_all(int descriptor, struct bytes bytes)
{
    struct pollfd room = {.fd = descriptor, .events = POLLOUT};

    for (size_t done = 0; done < bytes.size;) {
        ssize_t size = write(descriptor, bytes.data + done, bytes.size - done);

        if (size >= 0)
            done += (size_t)size;
        else if (errno == EAGAIN)
            poll(&room, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool read_small_file(const char *path, char *text, size_t size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);

    if (fd >= 0)
        close(fd);
    text[MAX(length, 0)] = '\0';
    return length > 0;
}

bool write_setting(const char *path, const char *format, ...)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    va_list arguments;

    if (fd < 0)
        return false;
    va_start(arguments, format);

    bool written = vdprintf(fd, format, arguments) > 0;

    va_end(arguments);
    close(fd);
    return written;
}

char *file_read(const char *path, size_t limit, struct arena *arena, size_t *size)
{
    char *text = arena_alloc(arena, limit + 2, 1);
    FILE *stream = text ? fopen(path, "re") : NULL;

    if (!stream)
        return NULL;
    *size = fread(text, 1, limit + 1, stream);

    bool ok = !ferror(stream);
    int error = errno;

    (void)fclose(stream);
    errno = error;
    return ok ? text : NULL;
}

bool file_create(const char *path, struct bytes content, struct error *err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);

    if (fd < 0)
        return fail_errno(err, "cannot create %s", path);

    bool written = write_all(fd, content);
    if (close(fd) == 0 && written)
        return true;
    error_set_errno(err, "cannot write %s", path);
    unlink(path);
    return false;
}
