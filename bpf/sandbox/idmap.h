/* Shows a folder as if another user owned it, with no file copied or changed. */
#pragma once

#include <sys/types.h>

#include "core/base/common.h"

/*
 * Mounts the open folder read-only at `place`, without what is mounted below it. Whatever has the
 * folder's owner or group has `id` there. False where the kernel or the file system cannot.
 */
MUST_USE bool idmap_mount(int folder, id_t id, const char *place);
