/* The helper's part in a policy: chooses the mechanisms that this kernel has, and sets them up. */
#pragma once

#include "bpf/cgroup.h"
#include "bpf/deny/lsm.h"
#include "bpf/deny/means.h"

/* Set the policy, which is borrowed and may be NULL, and zero the rest. */
struct guard {
    const struct policy *policy;
    struct means means;
    struct lsm *lsm;
    int sweeper; /* the line to it, once `has_sweeper` */
    bool has_sweeper;
};

/* For the recorder, before it forks the helper: makes the mount namespace that lsm.h asks for. */
MUST_USE bool guard_prepare(const struct policy *policy, struct error *err);

/* Fails if a rule cannot be enforced. The cgroup is the helper's own making, or NULL. */
MUST_USE bool guard_start(struct guard *guard, struct cgroup *cgroup, struct probes *probes,
                          struct error *err);

/* Before a process joins the cgroup. */
MUST_USE bool guard_admit(const struct guard *guard, pid_t pid, struct error *err);

/* Whether the cgroup must be left in place, since it holds survivors to their denials. */
bool guard_keeps(const struct guard *guard, const struct cgroup *cgroup);

/* Call it after removing the cgroup. Denials stay in force. */
void guard_free(struct guard *guard);
