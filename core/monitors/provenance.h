/* Which files a run wrote, and which it found in its workspace. */
#pragma once

#include "core/base/arena.h"
#include "core/base/map.h"
#include "core/model/event.h"

struct writing {
    int64_t event;
    const char *program; /* borrowed; may be NULL */
};

/* Start from a zeroed one. */
struct provenance {
    struct map written; /* by path */
    struct map found;   /* workspace files that were read before any write, by path */
    struct arena arena; /* what `written` points to */
};

/* These two are false when memory runs out. `workspace` may be NULL. */
MUST_USE bool note_written(struct provenance *files, const char *path, struct writing writing);
MUST_USE bool note_found(struct provenance *files, const struct event *read, const char *workspace);

/* The last one, or NULL. It is valid until the next note. These three take a NULL path too. */
const struct writing *writing_of(const struct provenance *files, const char *path);
bool was_found(const struct provenance *files, const char *path);

/* Whether a program that makes keys wrote it last. */
bool was_generated(const struct provenance *files, const char *path);
void provenance_free(struct provenance *files);
