#include "tui/export/destination.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/strings.h"
#include "tui/cli/output.h"

static bool is_database(const char *path)
{
    static const char magic[] = "SQLite format 3";
    char head[sizeof magic];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool found = fd >= 0 && read(fd, head, sizeof head) == sizeof head &&
                 memcmp(head, magic, sizeof head) == 0;

    if (fd >= 0)
        close(fd);
    return found;
}

/* SQLite keeps the latest commits, and its locks, in two files beside a database. */
static bool belongs_to_database(const char *path)
{
    char stem[PATH_MAX];

    if (!ends_with(path, "-wal") && !ends_with(path, "-shm"))
        return false;
    (void)snprintf(stem, sizeof stem, "%.*s", (int)(strrchr(path, '-') - path), path);
    return is_database(stem);
}

static int open_draft(struct destination *destination, const char *path)
{
    char *resolved = realpath(path, NULL); /* so that a link stays one */

    buf_add_text(&destination->path, resolved ? resolved : path);
    buf_printf(&destination->draft, "%s.part-XXXXXX", buf_text(&destination->path));
    free(resolved);

    bool is_named = !destination->path.failed && !destination->draft.failed;
    int fd = is_named ? mkstemp(destination->draft.data) : -1;

    if (fd < 0)
        buf_clear(&destination->draft);
    return fd;
}

bool destination_open(struct destination *destination, const char *path, struct error *err)
{
    struct stat file;

    if (!path || is_one_of(path, NAMES("-", "/dev/stdout")))
        return true;

    bool is_special = stat(path, &file) == 0 && !S_ISREG(file.st_mode);

    if (!is_special && (is_database(path) || belongs_to_database(path)))
        return fail(err, "--output does not replace %s: it holds a case or another database", path);

    int fd = is_special ? open(path, O_WRONLY | O_NOCTTY) : open_draft(destination, path);
    bool ok = (fd >= 0 && dup2(fd, STDOUT_FILENO) >= 0) || fail_errno(err, "cannot write %s", path);

    if (fd >= 0 && fd != STDOUT_FILENO)
        close(fd);
    return ok;
}

bool destination_close(struct destination *destination, bool is_whole, struct error *err)
{
    const char *draft = buf_text(&destination->draft);
    const char *path = buf_text(&destination->path);
    bool ok = is_whole && print_flush(err);

    if (ok && *draft && (fsync(STDOUT_FILENO) != 0 || rename(draft, path) != 0))
        ok = fail_errno(err, "cannot write %s", path);
    if (!ok && *draft)
        (void)unlink(draft);
    buf_free(&destination->path);
    buf_free(&destination->draft);
    return ok;
}
