/* Remarks on the kernels that a recording relies on: this machine's, and a guest's. */
#pragma once

#include "bpf/kernel_state.h"
#include "tui/record/session.h"

/* As last remarked on. Zero it to start. */
struct kernels {
    struct kernel_state host;
    struct kernel_state guest;
    int changes;
    int64_t due_ns; /* of the next glance */
};

/* Remarks on a kernel when it is first known, and when it has changed. */
MUST_USE bool kernels_look(struct kernels *kernels, const struct sandbox *sandbox,
                           struct session *session, struct error *err);

/* The same, but at most once a second, for callers that come far more often. */
MUST_USE bool kernels_glance(struct kernels *kernels, const struct sandbox *sandbox,
                             struct session *session, struct error *err);
