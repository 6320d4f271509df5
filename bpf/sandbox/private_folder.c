#include "bpf/sandbox/private_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/folders.h"
#include "core/base/strings.h"

#define PREFIX "sysalibi-box-"

/* Made once the folder is locked. So a folder that has it and no lock has lost its recorder. */
#define CLAIM "claimed"

/* What cannot be removed is left: that is no reason to fail a recording. */
static void discard(const char *folder)
{
    struct error ignored;

    (void)!folder_remove(folder, &ignored);
}

static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void remove_if_abandoned(const char *path)
{
    int folder = open_folder(path);
    struct stat status;

    if (folder < 0)
        return;
    if (fstat(folder, &status) == 0 && status.st_uid == getuid() &&
        faccessat(folder, CLAIM, F_OK, 0) == 0 && flock(folder, LOCK_EX | LOCK_NB) == 0)
        discard(path);
    close(folder);
}

static void sweep(const char *parent)
{
    DIR *folders = opendir(parent);
    char path[PATH_MAX];

    if (!folders)
        return;
    for (const struct dirent *entry; (entry = readdir(folders));) {
        if (starts_with(entry->d_name, PREFIX) &&
            snprintf(path, sizeof path, "%s/%s", parent, entry->d_name) < PATH_MAX)
            remove_if_abandoned(path);
    }
    closedir(folders);
}

bool private_folder_make(struct sandbox *sandbox, struct error *err)
{
    const char *named = getenv("TMPDIR");
    char parent[PATH_MAX];

    if (!starts_with(named, "/"))
        named = "/var/tmp";
    if (!realpath(named, parent))
        return fail_errno(err, "cannot make a folder in %s", named);
    sweep(parent);

    char *path = arena_printf(&sandbox->arena, "%s/" PREFIX "XXXXXX", parent);

    if (!path)
        return fail_memory(err);
    if (!mkdtemp(path))
        return fail_errno(err, "cannot make a folder in %s", named);
    sandbox->folder = path;
    sandbox->folder_lock = open_folder(path);
    /* Where folders cannot be locked, they are never swept. */
    if (flock(sandbox->folder_lock, LOCK_EX) == 0)
        mknodat(sandbox->folder_lock, CLAIM, S_IFREG | S_IRUSR, 0);
    return true;
}

void private_folder_remove(struct sandbox *sandbox)
{
    if (!sandbox->folder)
        return;
    discard(sandbox->folder);
    if (sandbox->folder_lock >= 0)
        close(sandbox->folder_lock);
}
