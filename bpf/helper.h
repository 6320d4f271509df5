/*
 * The process of a recording that stays privileged. It owns the cgroup and the probes, and
 * passes records on without reading them. No request carries a path or a pid.
 *
 * On the control socket (SOCK_SEQPACKET) it sends a reply when it is ready, one for each request,
 * and a last one when it has finished. It finishes when the other end is shut down or closed.
 */
#pragma once

#include <limits.h>

#include "bpf/capture.h"

/* One byte each. */
enum helper_request {
    HELPER_ADOPT_ME = 1, /* starts to watch the sender, as the kernel names it */
    HELPER_CATCH_UP,     /* is answered once all that was recorded before it has been passed on */
    HELPER_HURRY,        /* passes records on sooner from now on */
    HELPER_GATHER,       /* brings the watched processes that have left the cgroup back into it */
};

struct helper_reply {
    bool ok;
    size_t found;          /* in the first reply: how many messages of a wire_member follow */
    int survivors;         /* in the last reply: processes that were left running */
    char cgroup[PATH_MAX]; /* in the first reply: its folder, or else `error` says why not */
    struct means means;    /* in every reply */
    struct error error;
};

/*
 * The life of a newly forked helper. Records go to the stream socket `records`. With no `target`,
 * it watches those that ask, and keeps them in a cgroup of their own if it can make one. Unless
 * `extras.tls` is -1, it forks a second privileged process for that socket: see bpf/tls/tapper.h.
 */
void helper_run(const struct scope *target, int control, int records, struct capture_extras extras);

/* The life of one that only keeps a cgroup for those that ask, and thaws it at the end. */
void helper_keep_cgroup(int control);
