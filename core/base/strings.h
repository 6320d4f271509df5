/* Comparisons of strings and paths. Nothing here allocates or touches the file system. */
#pragma once

#include <string.h>

#include "core/base/common.h"

/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);

/* False for a NULL `text`. */
bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);

/* A list of strings that ends with NULL. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Whether `text` is one of `list`, which ends with NULL. */
bool is_one_of(const char *text, const char *const *list);

/* Absent bytes for NULL. */
struct bytes bytes_of(const char *text);

/* Here absent bytes count as empty. Inline, so that a constant's length is not measured. */
static inline bool bytes_equal(struct bytes a, struct bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool bytes_start_with(struct bytes text, const char *prefix)
{
    size_t size = strlen(prefix);

    return size == 0 || (text.size >= size && memcmp(text.data, prefix, size) == 0);
}

/* The wording that goes with a count of any integer type. */
#define PLURAL(count, one, many) ((count) == 1 ? (one) : (many))

/* What follows the last slash, inside `path`. */
const char *path_leaf(const char *path);

/* Whether `path` is `folder` or lies under it. False if either is NULL. */
bool path_within(const char *path, const char *folder);

/* Removes ".", ".." and repeated slashes from an absolute path, in place and by its text alone. */
void path_normalize(char *path);
