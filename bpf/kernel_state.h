/* What the running kernel says about how far it can be trusted. Needs no privilege. */
#pragma once

#include "core/base/buf.h"

#define KERNEL_TAINT_UNKNOWN (-1)

struct kernel_state {
    char release[72];
    char lockdown[32]; /* "none", "integrity" or "confidentiality"; empty if it is not known */
    int64_t taint;
};

struct kernel_state kernel_state_now(void);

/* Whether the running kernel is this release, such as "5.18", or a later one. */
bool kernel_is_at_least(const char *release);

bool kernel_state_equal(const struct kernel_state *a, const struct kernel_state *b);

/* Appends, for example, "Linux 6.1.0, tainted (O: out-of-tree module), lockdown none". */
void kernel_state_describe(struct buf *out, const struct kernel_state *state);
