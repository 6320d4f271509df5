#include "tui/record/policy.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "core/base/strings.h"

#define TOPIC "policy"

/* Rules go by path, and the sandbox shows that folder at another. */
static bool spares_home(const struct sandbox_plan *plan, struct error *err)
{
    char home[PATH_MAX];

    if (!plan->home || !realpath(plan->home, home))
        return true;
    return (!policy_fixes(plan->policy, home) && !policy_denied_at(plan->policy, home)) ||
           fail(err,
                "the policy cannot be enforced in %s, which --home shows at another path: keep "
                "the two apart",
                home);
}

bool policy_suits_sandbox(const struct sandbox_plan *plan, struct error *err)
{
    if (!plan->policy)
        return true;
    if (plan->kind->inside && !plan->kind->takes_policy)
        return fail(err,
                    "the policy cannot be enforced under --sandbox %s, whose calls the host's "
                    "kernel does not run: use bwrap, runc or vm",
                    plan->kind->name);
    return spares_home(plan, err);
}

static void add_means(struct buf *text, const struct policy *policy, const struct means *means)
{
    unsigned accesses = policy_accesses(policy);

    if (!means) {
        buf_add_text(text, "; by the collector in the guest");
        return;
    }
    if (accesses & ACCESS_FILES && means->has_lsm)
        buf_add_text(text, "; files by BPF LSM");
    else if (accesses & ACCESS_FILES)
        buf_printf(text, "; files by %s", means->uses_masks ? "mount masks" : "their paths");
    if (accesses & ACCESS_CONNECT)
        buf_printf(text, "; connections by %s",
                   policy->report_only ? "their addresses" : "cgroup socket hooks");
}

bool policy_remark(const struct policy *policy, const struct capture *capture,
                   struct session *session, struct error *err)
{
    struct buf text = {0};

    if (!policy)
        return true;
    buf_add_text(&text, policy->report_only ? "only reported: " : "enforced: ");
    policy_describe(&text, policy);
    add_means(&text, policy, capture ? capture_means(capture) : NULL);

    const struct remark remark = {.topic = TOPIC,
                                  .value = policy->report_only ? "report-only" : "enforced"};

    return session_remark(session, remark, &text, err);
}

bool policy_notice(const struct policy *policy, const struct event *event, struct session *session,
                   struct error *err)
{
    const struct remark remark = {.topic = TOPIC, .value = "shed", .attention = true};
    struct buf text = {0};

    if (!policy || event->kind != EVENT_LEAVE)
        return true;
    buf_printf(&text,
               "pid %" PRId64 " left the cgroup: only mount masks still hold for it and its "
               "children, and no other rule",
               event->process.pid);
    return session_remark(session, remark, &text, err);
}
