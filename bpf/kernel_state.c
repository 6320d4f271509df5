#include "bpf/kernel_state.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "core/base/files.h"

/* By bit, as in the kernel's Documentation/admin-guide/tainted-kernels.rst. */
static const char *const taints[] = {
    "P: proprietary module",
    "F: module loaded by force",
    "S: system out of specification",
    "R: module removed by force",
    "M: machine check",
    "B: bad page",
    "U: asked for by a program",
    "D: oops",
    "A: ACPI table overridden",
    "W: warning",
    "C: staging driver",
    "I: firmware workaround",
    "O: out-of-tree module",
    "E: unsigned module",
    "L: soft lockup",
    "K: live patch",
    "X: the distribution's own",
    "T: randomised structures",
    "N: in-kernel test",
    "J: fwctl debug write",
};

struct kernel_state kernel_state_now(void)
{
    struct kernel_state state = {.release = "unknown", .taint = KERNEL_TAINT_UNKNOWN};
    struct utsname system;
    char line[128];

    if (uname(&system) == 0)
        (void)snprintf(state.release, sizeof state.release, "%s", system.release);
    if (read_small_file("/proc/sys/kernel/tainted", line, sizeof line))
        state.taint = strtoll(line, NULL, 10);

    /* It lists every level, with the present one in brackets. */
    const char *level = read_small_file("/sys/kernel/security/lockdown", line, sizeof line)
                            ? strchr(line, '[')
                            : NULL;

    if (level)
        (void)snprintf(state.lockdown, sizeof state.lockdown, "%.*s", (int)strcspn(level + 1, "]"),
                       level + 1);
    return state;
}

bool kernel_is_at_least(const char *release)
{
    struct utsname system;

    return uname(&system) == 0 && strverscmp(system.release, release) >= 0;
}

bool kernel_state_equal(const struct kernel_state *a, const struct kernel_state *b)
{
    return a->taint == b->taint && strcmp(a->release, b->release) == 0 &&
           strcmp(a->lockdown, b->lockdown) == 0;
}

static void describe_taint(struct buf *out, uint64_t taint)
{
    buf_add_text(out, "tainted (");
    for (size_t bit = 0; taint; bit++, taint >>= 1) {
        if (!(taint & 1))
            continue;
        if (bit < COUNT_OF(taints))
            buf_add_text(out, taints[bit]);
        else
            buf_printf(out, "bit %zu", bit);
        buf_add_text(out, taint > 1 ? ", " : ")");
    }
}

void kernel_state_describe(struct buf *out, const struct kernel_state *state)
{
    buf_printf(out, "Linux %s, ", state->release);
    if (state->taint > 0)
        describe_taint(out, (uint64_t)state->taint);
    else
        buf_add_text(out, state->taint == 0 ? "not tainted" : "taint unknown");
    buf_printf(out, ", lockdown %s", *state->lockdown ? state->lockdown : "unknown");
}
