/* Programs that run a kernel of their own, so that the host's sees nothing of the work inside. */
#pragma once

enum guest {
    GUEST_NONE,
    GUEST_GVISOR,
    GUEST_MACHINE,
    GUEST_END
};

/* What the evidence then lacks, and the fix. */
#define GVISOR_HIDES                                                                               \
    "gVisor hides what runs in it from the host: use `record --sandbox gvisor`, or import its "    \
    "trace"
#define MACHINE_HIDES                                                                              \
    "a virtual machine hides what runs in it from the host: use `record --sandbox vm`, or record " \
    "in the guest"

/* Judged by the name alone, which an agent can choose. Accepts NULL. */
enum guest guest_run_by(const char *program);
