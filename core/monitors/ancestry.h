/* Where a process comes from: its parent, and the dependency whose code it runs. */
#pragma once

#include "core/base/arena.h"
#include "core/base/buf.h"
#include "core/base/pid_table.h"
#include "core/link/tree.h"

/* Start from a zeroed one. A lack of memory is left in the arena. */
struct ancestry {
    struct arena arena;
    struct map packages;   /* by process image */
    struct pid_table pids; /* what the latest process with each is to the run */
    bool has_inner_pids;   /* some process may count pids differently from the recorder */
};

/* The image that forked this one's process, or NULL. */
const struct image *parent_image(const struct image *image);

/* Appends a command line as rules see it. The file gives its name: argv[0] can be anything. */
void command_line_of(struct buf *line, const char *program, struct bytes argv);

/* Call for each event, in order. `image` is the one that made it. */
void ancestry_add_event(struct ancestry *ancestry, const struct event *event,
                        const struct image *image);

/* The package whose script or program is this image or its nearest such ancestor, or NULL. */
const char *ancestry_package(const struct ancestry *ancestry, const struct image *image);

/* What a pid is to the process that names it, in a few words that rules match. */
const char *ancestry_relation(const struct ancestry *ancestry, const struct image *image,
                              int64_t pid);
void ancestry_free(struct ancestry *ancestry);
