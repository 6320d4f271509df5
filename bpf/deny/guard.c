#include "bpf/deny/guard.h"

#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include "bpf/deny/masks.h"
#include "bpf/deny/sockets.h"
#include "bpf/deny/sweeper.h"

static unsigned enforced(const struct policy *policy)
{
    return policy && !policy->report_only ? policy_accesses(policy) : 0;
}

bool guard_prepare(const struct policy *policy, struct error *err)
{
    return !enforced(policy) ||
           (unshare(CLONE_NEWNS) == 0 && mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0) ||
           fail_errno(err, "the policy cannot be enforced without root: cannot make a mount "
                           "namespace");
}

static bool deny_files(struct guard *guard, struct error *err)
{
    if (guard->lsm)
        return lsm_enforce(guard->lsm, err);
    guard->means.uses_masks = enforced(guard->policy) & ACCESS_FILES;
    return !guard->means.uses_masks || masks_check(guard->policy, err);
}

static bool deny(struct guard *guard, struct cgroup *cgroup, struct error *err)
{
    unsigned accesses = enforced(guard->policy);

    if (accesses && !cgroup)
        return fail(err, "no cgroup can be made for the command; `sysalibi doctor` says why");
    if (!deny_files(guard, err) ||
        (accesses & ACCESS_CONNECT && !sockets_deny(guard->policy, cgroup_folder(cgroup), err)))
        return false;
    if (!accesses)
        return true;
    guard->sweeper = sweeper_start(cgroup, err);
    guard->has_sweeper = guard->sweeper >= 0;
    return guard->has_sweeper;
}

bool guard_start(struct guard *guard, struct cgroup *cgroup, struct probes *probes,
                 struct error *err)
{
    if (cgroup)
        guard->lsm = lsm_attach(guard->policy, cgroup_id(cgroup), probes, &guard->means.no_lsm);
    else
        error_set(&guard->means.no_lsm, "the hooks need a cgroup of the recording's own");
    guard->means.has_lsm = guard->lsm != NULL;
    return !guard->policy || deny(guard, cgroup, err) ||
           fail_within(err, "the policy cannot be enforced");
}

bool guard_admit(const struct guard *guard, pid_t pid, struct error *err)
{
    return !guard->means.uses_masks || masks_apply(guard->policy, pid, err) ||
           fail_within(err, "the policy cannot be enforced");
}

bool guard_keeps(const struct guard *guard, const struct cgroup *cgroup)
{
    return guard->has_sweeper && sweeper_is_needed(cgroup);
}

void guard_free(struct guard *guard)
{
    lsm_free(guard->lsm);
    if (guard->has_sweeper)
        close(guard->sweeper);
}
