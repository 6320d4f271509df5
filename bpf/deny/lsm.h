/* BPF LSM hooks for one cgroup: a source of paths, and a way to deny files. Needs privilege. */
#pragma once

#include "bpf/probes.h"
#include "core/policy/policy.h"

struct lsm;

/*
 * The trial: loads and attaches the hooks, and sees that they run. Fails, saying why, on a kernel
 * where they do not. The policy may be NULL; if not, it is borrowed, and waits for lsm_enforce.
 */
MUST_USE struct lsm *lsm_attach(const struct policy *policy, uint64_t cgroup_id,
                                struct probes *probes, struct error *err);

/*
 * Puts the rules on files in force. Unless they only report, the hooks then last as long as this
 * process's mount namespace, which must be one that the recording has made for itself.
 */
MUST_USE bool lsm_enforce(struct lsm *lsm, struct error *err);

/* Accepts NULL. */
void lsm_free(struct lsm *lsm);
