/*
 * Masks and socket hooks stop an act without saying so, and a policy that only reports has
 * neither. This tells, from an event's path or address and its error, that the policy was against
 * it. It stops nothing, and needs no privilege.
 */
#pragma once

#include "bpf/deny/means.h"
#include "core/model/event.h"
#include "core/policy/policy.h"

/* EVENT_DENIED, EVENT_WOULD_DENY or 0. Files are left to the LSM hooks where there are any. */
unsigned judge_event(const struct policy *policy, const struct means *means,
                     const struct event *event);
