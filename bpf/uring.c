#include "bpf/uring.h"

#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

#include <bpf/btf.h>

/* NULL unless `id` is a pointer. */
static const struct btf_type *pointee(const struct btf *btf, __u32 id)
{
    const struct btf_type *type = btf__type_by_id(btf, id);

    return type && btf_is_ptr(type) ? btf__type_by_id(btf, type->type) : NULL;
}

/*
 * Whether a tracepoint has `count` arguments, of which the last points to the structure `last`. A
 * program would load against other arguments too, and report nonsense.
 */
static bool tracepoint_takes(const struct btf *btf, const char *name, int count, const char *last)
{
    int id = btf__find_by_name_kind(btf, name, BTF_KIND_TYPEDEF);
    const struct btf_type *prototype =
        id > 0 ? pointee(btf, btf__type_by_id(btf, (__u32)id)->type) : NULL;

    /* The first parameter is the tracepoint's own. */
    if (!prototype || !btf_is_func_proto(prototype) || btf_vlen(prototype) != count + 1)
        return false;

    const struct btf_type *structure = pointee(btf, btf_params(prototype)[count].type);
    return structure && strcmp(btf__name_by_offset(btf, structure->name_off), last) == 0;
}

struct uring_support uring_examine(const struct btf *kernel)
{
    struct uring_support support;

    support.requests = !getenv("SYSALIBI_NO_URING_PROBE") &&
                       tracepoint_takes(kernel, "btf_trace_io_uring_submit_req", 1, "io_kiocb");
    support.results = support.requests &&
                      tracepoint_takes(kernel, "btf_trace_io_uring_complete", 3, "io_uring_cqe");
    return support;
}

void uring_mark_unseen(struct wire_syscall syscalls[WIRE_SYSCALL_END])
{
    /* A ring that the kernel polls needs no call after the first. */
    syscalls[SYS_io_uring_setup] = syscalls[SYS_io_uring_enter] =
        (struct wire_syscall){.kind = WIRE_UNSEEN, .implied_flags = WIRE_UNSEEN_URING};
}
