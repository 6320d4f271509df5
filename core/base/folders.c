#include "core/base/folders.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool make_parent_folders(const char *path, struct error *err)
{
    char *folder = strdup(path);
    bool ok = folder || fail_memory(err);

    for (char *slash = folder; ok && *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (access(folder, F_OK) != 0 && mkdir(folder, S_IRWXU) != 0 && errno != EEXIST)
            ok = fail_errno(err, "cannot create %s", folder);
        *slash = '/';
    }
    free(folder);
    return ok;
}

bool folder_remove(const char *path, struct error *err)
{
    char *const roots[] = {(char *)path, NULL};
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_XDEV, NULL);
    bool ok = true;

    if (!tree)
        return fail_errno(err, "cannot remove %s", path);
    for (const FTSENT *entry; (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_D)
            (void)fchmodat(AT_FDCWD, entry->fts_accpath, S_IRWXU, AT_SYMLINK_NOFOLLOW);
        else if (remove(entry->fts_accpath) != 0 && ok)
            ok = fail_errno(err, "cannot remove %s", entry->fts_path);
    }
    if (ok && errno != 0) /* fts_read clears it at the true end */
        ok = fail_errno(err, "cannot remove %s", path);
    (void)fts_close(tree);
    return ok;
}
