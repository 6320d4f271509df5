#include "bpf/deny/sockets.h"

#include <fcntl.h>
#include <unistd.h>

#include "bpf/deny/marks.h"
#include "bpf/skeleton.h"

#include "bpf/deny/sockets.skel.h"

static bool load(struct sockets_bpf *programs, const struct policy *policy)
{
    for (size_t i = 0; i < policy->count; i++) {
        const struct policy_rule *rule = &policy->items[i];

        if (rule->access == ACCESS_CONNECT)
            programs->rodata->rules[programs->rodata->rule_count++] =
                (struct socket_rule){rule->range, rule->allows};
    }
    return sockets_bpf__load(programs) == 0;
}

/* With BPF_F_ALLOW_MULTI, no program on a cgroup below can take the place of these. */
static bool attach(const struct sockets_bpf *programs, int cgroup)
{
    struct bpf_program *program;

    bpf_object__for_each_program(program, programs->obj) {
        if (bpf_prog_attach(bpf_program__fd(program), cgroup,
                            bpf_program__expected_attach_type(program), BPF_F_ALLOW_MULTI) != 0)
            return false;
    }
    return true;
}

bool sockets_deny(const struct policy *policy, const char *cgroup_folder, struct error *err)
{
    int cgroup = open(cgroup_folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (cgroup < 0)
        return fail_errno(err, "cannot open %s", cgroup_folder);

    struct sockets_bpf *programs = sockets_bpf__open();
    bool ok = (programs && load(programs, policy) && attach(programs, cgroup)) ||
              fail_errno(err, "the kernel refused the cgroup's socket hooks, which need "
                              "CAP_NET_ADMIN and CONFIG_CGROUP_BPF");

    sockets_bpf__destroy(programs);
    close(cgroup);
    return ok;
}
