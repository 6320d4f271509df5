#include "core/model/guests.h"

#include <fnmatch.h>

#include "core/base/strings.h"

static const struct {
    const char *pattern;
    enum guest guest;
} runtimes[] = {
    {"runsc", GUEST_GVISOR},
    {"containerd-shim-runsc-*", GUEST_GVISOR},
    {"qemu-system-*", GUEST_MACHINE},
    {"qemu-kvm", GUEST_MACHINE},
    {"firecracker", GUEST_MACHINE},
    {"firecracker-v[0-9]*", GUEST_MACHINE},
    {"cloud-hypervisor", GUEST_MACHINE},
    {"cloud-hypervisor-static*", GUEST_MACHINE},
    {"kata-runtime", GUEST_MACHINE},
    {"containerd-shim-kata-*", GUEST_MACHINE},
};

enum guest guest_run_by(const char *program)
{
    const char *name = program ? path_leaf(program) : "";

    for (size_t i = 0; i < COUNT_OF(runtimes); i++) {
        if (fnmatch(runtimes[i].pattern, name, 0) == 0)
            return runtimes[i].guest;
    }
    return GUEST_NONE;
}
