/* The flags that make a policy, which `record`, `watch` and `collect` share. */
#pragma once

#include "core/policy/policy.h"
#include "tui/cli/command.h"

/* clang-format off */
#define POLICY_FLAGS                                                                               \
    {"deny-read", "PATH", "deny reading this file or folder; may be repeated, as may the next"},   \
    {"deny-write", "PATH", "deny changing it"},                                                    \
    {"deny-exec", "PATH", "deny running it, or the programs in it"},                               \
    {"deny-connect", "ADDRESS", "deny TCP and UDP to IP[/BITS][:PORT], :PORT or any"},             \
    {"allow-read", "PATH", "an exception to --deny-read"},                                         \
    {"allow-write", "PATH", "an exception to --deny-write"},                                       \
    {"allow-exec", "PATH", "an exception to --deny-exec"},                                         \
    {"allow-connect", "ADDRESS", "an exception to --deny-connect"},                                \
    {"policy", "FILE", "take such rules from this file"},                                          \
    {"report-only", NULL, "deny nothing, and mark what would have been denied"}
/* clang-format on */

/*
 * Fills a zeroed policy, which the caller frees whatever happens. It has no rules if no such flag
 * was given. Returns EXIT_DONE, or reports what is wrong and returns the status to exit with.
 */
MUST_USE int policy_flags_read(struct policy *policy, const struct invocation *call);
