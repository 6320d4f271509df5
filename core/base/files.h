/* Whole files and descriptors. What takes no `struct error` sets errno on failure. */
#pragma once

#include "core/base/arena.h"
#include "core/base/error.h"

/* Writes everything, however long that takes, even to a descriptor that does not block. */
MUST_USE bool write_all(int descriptor, struct bytes bytes);

/* What one read gives of a file such as those in /proc, and a NUL. False if that is nothing. */
bool read_small_file(const char *path, char *text, size_t size);

/* Writes a short text at once to a file that exists, such as one of the kernel's. */
MUST_USE bool write_setting(const char *path, const char *format, ...) PRINTF_LIKE(2, 3);

/* A file's bytes and a NUL, or NULL. A `*size` over `limit` says that there is more than that. */
MUST_USE char *file_read(const char *path, size_t limit, struct arena *arena, size_t *size);

/* Creates a file that only its owner may use. Fails if it exists, and never leaves part of one. */
MUST_USE bool file_create(const char *path, struct bytes content, struct error *err);
