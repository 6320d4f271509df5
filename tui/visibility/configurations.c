#include "tui/visibility/configurations.h"

#include "core/base/strings.h"

#define QEMU "qemu-system-x86_64"

const struct configuration configurations[] = {
    {"none", "none", NULL, NULL, "no sandbox", false},
    {"bwrap", "bwrap", NULL, "bwrap", "bubblewrap's namespaces", false},
    {"runc", "runc", NULL, "runc", "a container", false},
    {"gvisor", "gvisor", NULL, "runsc", "gVisor, writing through to the host's files", false},
    {"gvisor-overlay", "gvisor", "overlay", "runsc", "gVisor, writing to its overlay", false},
    {"vm-block", "vm", "share=block", QEMU, "a virtual machine on a block device", true},
    {"vm-9p", "vm", "share=9p", QEMU, "a virtual machine on 9p", false},
    {"vm-virtiofs", "vm", "share=virtiofs", QEMU, "a virtual machine on virtiofs", false},
    {0},
};

const struct configuration *configuration_named(const char *name)
{
    for (const struct configuration *each = configurations; each->name; each++) {
        if (text_equal(each->name, name))
            return each;
    }
    return NULL;
}
