/* What a recording asks of its policy, and says about it. Each accepts a plan that has none. */
#pragma once

#include "bpf/sandbox/sandbox.h"
#include "tui/record/session.h"

/* Fails if this sandbox would let a rule slip. */
MUST_USE bool policy_suits_sandbox(const struct sandbox_plan *plan, struct error *err);

/* Remarks on the rules and their mechanisms. `capture` is NULL if a guest's collector has them. */
MUST_USE bool policy_remark(const struct policy *policy, const struct capture *capture,
                            struct session *session, struct error *err);

/* Remarks when the event is of a process that has got out from under the rules. */
MUST_USE bool policy_notice(const struct policy *policy, const struct event *event,
                            struct session *session, struct error *err);
