#include "bpf/controls.h"

#include <errno.h>
#include <inttypes.h>

#include "core/base/files.h"
#include "core/base/strings.h"

bool control_path(char path[PATH_MAX], const char *folder, const char *name)
{
    bool needs_slash = *name && *name != '/' && !ends_with(folder, "/");

    if (snprintf(path, PATH_MAX, "%s%s%s", folder, needs_slash ? "/" : "", name) < PATH_MAX)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

FILE *control_open(const char *folder, const char *name)
{
    char path[PATH_MAX];

    return control_path(path, folder, name) ? fopen(path, "re") : NULL;
}

bool control_write(const char *folder, const char *name, int64_t number)
{
    char path[PATH_MAX];

    return control_path(path, folder, name) && write_setting(path, "%" PRId64, number);
}
