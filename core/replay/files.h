/* The files of a sandbox, as the editing tools reach them. */
#pragma once

#include "core/base/buf.h"
#include "core/base/error.h"

/* The error of a failure is what the tool would tell the agent. */
struct files {
    /* Appends the file's contents, or a folder's names, one a line. */
    bool (*read)(struct files *files, const char *path, struct buf *out, struct error *err);
    /* Makes the folders that lead to it. */
    bool (*write)(struct files *files, const char *path, struct bytes text, struct error *err);
    bool (*remove)(struct files *files, const char *path, struct error *err);
};
