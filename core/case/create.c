/* A case is written with no name and then linked in, so no reader or kill finds it half made. */
#include "core/case/create.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/folders.h"
#include "core/case/handle.h"

#define PRIVATE_MODE (S_IRUSR | S_IWUSR)

static bool has_companion(const char *path, const char *suffix)
{
    char companion[PATH_MAX + sizeof "-journal"];

    (void)snprintf(companion, sizeof companion, "%s%s", path, suffix);
    return access(companion, F_OK) == 0;
}

bool case_has_companions(const char *path)
{
    return has_companion(path, "-wal") || has_companion(path, "-journal");
}

static bool write_blank_case(int file, const char *path, struct error *err)
{
    struct casefile *model = case_open_temporary(err);
    sqlite3_int64 size = 0;

    if (!model)
        return false;

    unsigned char *image = sqlite3_serialize(model->db, "main", &size, 0);
    bool ok = image || fail_memory(err);

    if (ok &&
        !(write_all(file, (struct bytes){(const char *)image, (size_t)size}) && fsync(file) == 0))
        ok = fail_errno(err, "cannot create the case %s", path);
    sqlite3_free(image);
    case_close(model);
    return ok;
}

/* Fails only if the case cannot be written. Any other obstacle is left to create_empty. */
static bool create_whole(const char *path, struct error *err)
{
    char copy[PATH_MAX], source[32];

    (void)snprintf(copy, sizeof copy, "%s", path);

    int file = open(dirname(copy), O_WRONLY | O_TMPFILE | O_CLOEXEC, PRIVATE_MODE);
    if (file < 0)
        return true;

    bool ok = write_blank_case(file, path, err);

    (void)snprintf(source, sizeof source, "/proc/self/fd/%d", file);
    if (ok)
        (void)!linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
    close(file);
    return ok;
}

static bool create_empty(const char *path, struct error *err)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_MODE);

    if (file >= 0)
        close(file);
    return file >= 0 || errno == EEXIST || fail_errno(err, "cannot create the case %s", path);
}

bool case_create_file(const char *path, struct error *err)
{
    if (access(path, F_OK) == 0)
        return true;

    /* SQLite discards the log that a removed case left only if it finds the new file empty. */
    return make_parent_folders(path, err) &&
           (case_has_companions(path) || create_whole(path, err)) && create_empty(path, err);
}
