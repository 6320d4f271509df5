#include "tui/record/kernels.h"

#include "bpf/sandbox/streamed.h"
#include "core/base/clock.h"

/* A guest can tell of as many as it likes. */
#define MOST_CHANGES 64

struct kernel {
    const char *topic;
    const char *name;
    struct kernel_state *known;
};

static bool remark_on(struct kernels *kernels, struct kernel kernel, const struct kernel_state *now,
                      struct session *session, struct error *err)
{
    bool is_change = *kernel.known->release != '\0';
    struct buf text = {0};

    if (!*now->release || kernel_state_equal(kernel.known, now) || kernels->changes == MOST_CHANGES)
        return true;
    *kernel.known = *now;
    kernels->changes += is_change;
    buf_printf(&text, "%s %s ", kernel.name, is_change ? "changed during the run, to" : "is");
    kernel_state_describe(&text, now);

    const struct remark remark = {.topic = kernel.topic,
                                  .value = is_change ? "changed" : now->release,
                                  .attention = is_change};

    return session_remark(session, remark, &text, err);
}

bool kernels_look(struct kernels *kernels, const struct sandbox *sandbox, struct session *session,
                  struct error *err)
{
    const struct kernel host = {"kernel", "the recorder's kernel", &kernels->host};
    const struct kernel guest = {"guest-kernel", "the guest's kernel", &kernels->guest};
    const struct kernel_state now = kernel_state_now();

    if (!remark_on(kernels, host, &now, session, err))
        return false;
    if (!sandbox_is_streamed(sandbox))
        return true;

    const struct receiver *receiver = &streamed_of(sandbox)->inlet.receiver;

    return (*kernels->guest.release ||
            remark_on(kernels, guest, &receiver->first_kernel, session, err)) &&
           remark_on(kernels, guest, &receiver->last_kernel, session, err);
}

bool kernels_glance(struct kernels *kernels, const struct sandbox *sandbox, struct session *session,
                    struct error *err)
{
    int64_t now_ns = clock_steady_ns();

    if (now_ns < kernels->due_ns)
        return true;
    kernels->due_ns = now_ns + NS_PER_SECOND;
    return kernels_look(kernels, sandbox, session, err);
}
