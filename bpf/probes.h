/* Loads the kernel programs for one cgroup, and empties their buffer. Needs privilege. */
#pragma once

#include "bpf/census.h"
#include "bpf/scope.h"
#include "bpf/spool.h"

struct probes;

/* Fails, saying what is missing and how to get it, unless there are the privilege and BTF. */
MUST_USE bool probes_check(struct error *err);

/* The cgroup may be 0, for none. `pulse` makes heartbeats. Borrows the spool, where records go. */
MUST_USE struct probes *probes_attach(uint64_t cgroup_id, pid_t pulse, struct spool *spool,
                                      struct error *err);

/*
 * Starts to watch the running processes that belong to the scope, whose cgroup must be the one
 * attached to, and lists all that are watched. Call it once before expecting any event.
 */
MUST_USE bool probes_take_census(struct probes *probes, const struct scope *scope,
                                 struct census *census, struct error *err);

/* The descriptor of the table of watched processes, for other programs to share. */
int probes_standings(const struct probes *probes);

/* What the LSM hooks share with the probes: three maps' descriptors, and a setting. */
struct probes_shared {
    int ring, counts, notes;
    uint32_t pid_namespace;
};

struct probes_shared probes_share(const struct probes *probes);

/* From now on, records take their paths from the notes of bpf/kernel/notes.h. */
void probes_expect_notes(struct probes *probes);

/* Becomes readable when the buffer is filling up. Small amounts wake no one: drain on a timer. */
int probes_descriptor(const struct probes *probes);

/*
 * Moves a batch of records to the spool, and returns whether the buffer was emptied. While the
 * spool is full they stay in the kernel, which counts those that it then has to drop.
 */
bool probes_drain(struct probes *probes);

/* A place in the buffer that is past every record made so far, and whether draining is there. */
uint64_t probes_ring_end(const struct probes *probes);
bool probes_have_drained(const struct probes *probes, uint64_t place);

/* Whether every program still has its link, which is what keeps it attached. */
bool probes_are_attached(const struct probes *probes);

/* Stops recording. What is in the buffer can still be drained. */
void probes_detach(struct probes *probes);

/* Accepts NULL. */
void probes_free(struct probes *probes);
