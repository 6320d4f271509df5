/*
 * Opens for reading a file that the recorded command controls. It can swap the file, or a folder
 * above it, for a symlink to what only the recorder can read, or for a pipe. So these follow no
 * symlink that a confined command could have made, and give only regular files.
 *
 * `sandbox` is NULL if there is none. They return a descriptor, or -1.
 */
#pragma once

#include "bpf/sandbox/sandbox.h"

/* The file of an event, whose path is as its process saw it. */
MUST_USE int reach_written_file(const struct sandbox *sandbox, const struct event *event,
                                struct error *err);

/* A path of the host's that the user named, or that was found in a folder that they named. */
MUST_USE int reach_named_file(const struct sandbox *sandbox, const char *path, struct error *err);
