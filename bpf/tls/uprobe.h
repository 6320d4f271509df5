/* One uprobe, for one process and all its threads. */
#pragma once

#include <sys/types.h>

#include "core/base/common.h"

struct bpf_program;

struct uprobe {
    struct bpf_link *perf_link; /* or NULL, and then there is `link` */
    int link;
};

struct uprobe_site {
    pid_t pid; /* must be positive */
    const char *path;
    size_t offset;
    bool at_return;
};

/* Call it on each program before it is loaded. */
void uprobe_prepare(struct bpf_program *program);

/* Sets errno if it fails. */
MUST_USE bool uprobe_attach(struct uprobe *uprobe, const struct bpf_program *program,
                            const struct uprobe_site *site);
void uprobe_detach(struct uprobe *uprobe);
