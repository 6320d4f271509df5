/* Making and removing trees of folders. */
#pragma once

#include "core/base/error.h"

/* Creates, with mode 0700, whichever of the folders above `path` are missing. */
MUST_USE bool make_parent_folders(const char *path, struct error *err);

/*
 * Removes a folder and all that it holds, even folders that deny their owner. It follows no link
 * and enters no other file system. It goes on past what it cannot remove, and reports the first. To
 * reach any depth it changes the working directory meanwhile.
 */
MUST_USE bool folder_remove(const char *path, struct error *err);
