#include "bpf/sandbox/filter.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#ifdef __x86_64__
#define NATIVE_ARCHITECTURE AUDIT_ARCH_X86_64
#else
#define NATIVE_ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

#define FIRST_X32_CALL 0x40000000

#define ALLOWED SECCOMP_RET_ALLOW
#define MISSING (SECCOMP_RET_ERRNO | ENOSYS)
#define FORBIDDEN (SECCOMP_RET_ERRNO | EPERM)

#define LOAD(member) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define ANSWER(verdict) BPF_STMT(BPF_RET | BPF_K, verdict)
#define WHEN(test, value, verdict) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, 1), ANSWER(verdict)
#define UNLESS(value, verdict) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 1, 0), ANSWER(verdict)

bool filter_install(struct error *err)
{
    struct sock_filter rules[] = {
        LOAD(arch),
        UNLESS(NATIVE_ARCHITECTURE, MISSING),
        LOAD(nr),
        WHEN(BPF_JGE, FIRST_X32_CALL, MISSING),
        WHEN(BPF_JEQ, SYS_io_uring_setup, MISSING),
        WHEN(BPF_JEQ, SYS_keyctl, MISSING),
        WHEN(BPF_JEQ, SYS_add_key, MISSING),
        WHEN(BPF_JEQ, SYS_request_key, MISSING),
        UNLESS(SYS_socket, ALLOWED),
        LOAD(args),
        WHEN(BPF_JEQ, AF_UNIX, ALLOWED),
        WHEN(BPF_JEQ, AF_INET, ALLOWED),
        WHEN(BPF_JEQ, AF_INET6, ALLOWED),
        WHEN(BPF_JEQ, AF_NETLINK, ALLOWED),
        ANSWER(FORBIDDEN),
    };
    const struct sock_fprog program = {.len = COUNT_OF(rules), .filter = rules};

    return (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0) ||
           fail_errno(err, "cannot filter the sandbox's system calls");
}
