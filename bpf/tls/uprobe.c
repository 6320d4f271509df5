/*
 * Perf events work everywhere, but while one is being removed, by anyone, none can be added. Links
 * of the "multi" kind do not wait like that. Before Linux 6.10 they could miss a process's threads.
 */
#include "bpf/tls/uprobe.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <bpf/libbpf.h>

#include "bpf/kernel_state.h"

/* From the kernel's linux/bpf.h, which Debian 12 has too old a copy of. */
enum {
    ATTACH_UPROBE_MULTI = 48,
    MULTI_AT_RETURN = 1,
};

struct multi_link_request {
    uint32_t program, target, attach_type, link_flags;
    uint64_t path, offsets, counter_offsets, cookies;
    uint32_t count, flags, pid, unused;
};

static bool has_multi_links(void)
{
    return kernel_is_at_least("6.10");
}

void uprobe_prepare(struct bpf_program *program)
{
    if (has_multi_links())
        bpf_program__set_expected_attach_type(program, (enum bpf_attach_type)ATTACH_UPROBE_MULTI);
}

static int create_multi_link(const struct bpf_program *program, const struct uprobe_site *site)
{
    const uint64_t offset = site->offset;
    const struct multi_link_request request = {
        .program = (uint32_t)bpf_program__fd(program),
        .attach_type = ATTACH_UPROBE_MULTI,
        .path = (uintptr_t)site->path,
        .offsets = (uintptr_t)&offset,
        .count = 1,
        .flags = site->at_return ? MULTI_AT_RETURN : 0,
        .pid = (uint32_t)site->pid,
    };

    return (int)syscall(SYS_bpf, BPF_LINK_CREATE, &request, sizeof request);
}

bool uprobe_attach(struct uprobe *uprobe, const struct bpf_program *program,
                   const struct uprobe_site *site)
{
    *uprobe = (struct uprobe){.link = -1};
    /* To the kernel, such a number means every process on the machine. */
    if (site->pid <= 0)
        errno = EINVAL;
    else if (has_multi_links())
        uprobe->link = create_multi_link(program, site);
    else
        uprobe->perf_link = bpf_program__attach_uprobe(program, site->at_return, site->pid,
                                                       site->path, site->offset);
    return uprobe->link >= 0 || uprobe->perf_link;
}

void uprobe_detach(struct uprobe *uprobe)
{
    if (uprobe->perf_link)
        bpf_link__destroy(uprobe->perf_link);
    else
        close(uprobe->link);
}
