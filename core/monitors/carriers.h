/*
 * The process images and pipes that a secret may go through, held for as long as one still can.
 * A lack of memory gives NULL, and is left in the taints' arena.
 */
#pragma once

#include "core/monitors/taint.h"

#define KEPT_OUTPUTS 4 /* files that a process opened before it met a secret */

struct pipe {
    struct taint taint;
    int64_t reader;      /* a carrier's key, or 0 */
    int64_t substituter; /* that of the first writer's shell, or 0 */
    bool has_writer;
    size_t holders; /* the carriers' members that point to it */
    char name[];
};

struct carrier {
    struct taint taint;
    char *outputs[KEPT_OUTPUTS];
    size_t output_count;
    struct pipe *in;
    struct pipe *out;
    struct pipe *feeds; /* a child's input */
    const struct signal *outlet;
    bool mirrors; /* it copies each file of a folder to one of the same name */
    bool digests; /* what it puts out does not give away what it read */
};

/* A key is the first event of the carrier's image. The first may give NULL; the second adds one. */
struct carrier *find_carrier(const struct taints *taints, int64_t key);
struct carrier *carrier_at(struct taints *taints, int64_t key);

void keep_output(struct taints *taints, struct carrier *carrier, const char *path);

/* Finds or adds a pipe. One with no secret lasts until the last carrier lets go of it. */
struct pipe *pipe_named(struct taints *taints, const char *name);

/* Points a carrier's member to a pipe, or to NULL, and lets go of the one that it had. */
void hold_pipe(struct taints *taints, struct pipe **end, struct pipe *pipe);

/* Call when the image's process ends. Those of its carriers that have no secret are soon freed. */
void retire_carriers(struct taints *taints, const struct image *image);

void carriers_free(struct taints *taints);
