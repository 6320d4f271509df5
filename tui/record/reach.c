#include "tui/record/reach.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* `resolve` holds openat2's RESOLVE_ flags. */
static int open_regular(int root, const char *path, uint64_t resolve, struct error *err)
{
    struct open_how how = {.flags = O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK,
                           .resolve = resolve};
    int file = (int)syscall(SYS_openat2, root, path, &how, sizeof how);
    struct stat status;

    if (file < 0) {
        error_set(err, "%s", errno == ELOOP ? "a symlink leads to it" : strerror(errno));
        return -1;
    }
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode))
        return file;
    close(file);
    error_set(err, "it is no regular file");
    return -1;
}

static int open_in_sandbox(const struct sandbox *sandbox, const char *path, struct error *err)
{
    struct buf kept = {0};
    int file = -1;

    if (sandbox_host_path(sandbox, path, &kept))
        file = open_regular(AT_FDCWD, buf_text(&kept), RESOLVE_NO_SYMLINKS, err);
    else
        error_set(err, "it is in no folder that the host shares");
    buf_free(&kept);
    return file;
}

/* The process may be in another mount namespace. Once it has gone, only this one is left to try. */
static int open_as_seen_by(int64_t pid, const char *path, struct error *err)
{
    char name[64];

    (void)snprintf(name, sizeof name, "/proc/%" PRId64 "/root", pid);

    int root = open(name, O_PATH | O_CLOEXEC);

    if (root < 0)
        return open_regular(AT_FDCWD, path, RESOLVE_NO_SYMLINKS, err);

    int file = open_regular(root, path, RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS, err);

    close(root);
    return file;
}

int reach_written_file(const struct sandbox *sandbox, const struct event *event, struct error *err)
{
    int file = sandbox ? open_in_sandbox(sandbox, event->path, err)
                       : open_as_seen_by(event->process.pid, event->path, err);

    if (file < 0)
        error_prefix(err, "cannot follow %s", event->path);
    return file;
}

/* Resolves `path` a name at a time, until it enters what the command can write. */
static bool resolve_outside(const struct sandbox *sandbox, const char *path, struct buf *out)
{
    char folder[PATH_MAX];

    if (!realpath(*path == '/' ? "/" : ".", folder))
        return false;
    for (path += strspn(path, "/"); *path && !sandbox_can_write(sandbox, folder);
         path += strspn(path, "/")) {
        size_t length = strcspn(path, "/");

        buf_clear(out);
        buf_printf(out, "%s/%.*s", folder, (int)length, path);
        if (out->failed || !realpath(buf_text(out), folder))
            return false;
        path += length;
    }
    buf_clear(out);
    buf_printf(out, "%s%s%s", folder, *path ? "/" : "", path);
    return !out->failed;
}

int reach_named_file(const struct sandbox *sandbox, const char *path, struct error *err)
{
    struct buf resolved = {0};
    int file = -1;

    if (!sandbox)
        return open_regular(AT_FDCWD, path, 0, err);
    /* What a guest that somebody else started can write is unknown, so no symlink is trusted. */
    if (!sandbox_confines(sandbox))
        return open_regular(AT_FDCWD, path, RESOLVE_NO_SYMLINKS, err);
    if (resolve_outside(sandbox, path, &resolved))
        file = open_regular(AT_FDCWD, buf_text(&resolved), RESOLVE_NO_SYMLINKS, err);
    else
        error_set(err, "%s", strerror(errno));
    buf_free(&resolved);
    return file;
}
