/* Sends stdout to a file, which takes its name only once it is whole. It has mode 0600. */
#pragma once

#include "core/base/buf.h"
#include "core/base/error.h"

/* Start from zero. */
struct destination {
    struct buf path;
    struct buf draft; /* empty unless there is a file to rename */
};

/*
 * NULL and "-" leave stdout alone. A pipe or a device is written in place, and a case never. Call
 * it before a case is opened: looking into a file drops this process's locks on it.
 */
MUST_USE bool destination_open(struct destination *destination, const char *path,
                               struct error *err);

/* Call it after a failure too: without `is_whole` it deletes the draft, and returns false. */
MUST_USE bool destination_close(struct destination *destination, bool is_whole, struct error *err);
