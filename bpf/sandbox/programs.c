#include "bpf/sandbox/programs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Relative folders are passed over: they may lie in the workspace, which the agent writes. */
static bool search_folders(const char *folders, const char *name, char path[PATH_MAX])
{
    while (folders && *folders) {
        size_t length = strcspn(folders, ":");

        if (*folders == '/' &&
            snprintf(path, PATH_MAX, "%.*s/%s", (int)length, folders, name) < PATH_MAX &&
            access(path, X_OK) == 0)
            return true;
        folders += length + (folders[length] == ':');
    }
    return false;
}

bool sandbox_find_program(const char *name, const char *package, char path[PATH_MAX],
                          struct error *err)
{
    return search_folders(getenv("PATH"), name, path) || search_folders(SYSTEM_PATH, name, path) ||
           fail(err, "%s is not installed: get it with `apt install %s`", name, package);
}

bool sandbox_has_program(const char *name, const char *package, struct error *err)
{
    char path[PATH_MAX];

    return sandbox_find_program(name, package, path, err);
}
