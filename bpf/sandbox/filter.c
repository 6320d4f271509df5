#include "bpf/sandbox/filter.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#ifdef __x86_64__
#define NATIVE_ARCHITECTURE AUDIT_ARCH_X86_64
#else
#define NATIVE_ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

#define FIRST_X32_CALL 0x40000000

/* ioctl's other numbers. No native call with one of them takes a terminal's requests. */
#define IOCTL_32_BIT 54
#define IOCTL_X32 (FIRST_X32_CALL + 514)

#define ALLOWED SECCOMP_RET_ALLOW
#define MISSING (SECCOMP_RET_ERRNO | ENOSYS)
#define FORBIDDEN (SECCOMP_RET_ERRNO | EPERM)

#define LOAD(member) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define ANSWER(verdict) BPF_STMT(BPF_RET | BPF_K, verdict)
#define WHEN(test, value, verdict) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, 1), ANSWER(verdict)
#define SKIP_IF(value, count) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, count, 0)
#define UNLESS(value, verdict) SKIP_IF(value, 1), ANSWER(verdict)

static bool install(struct sock_fprog program)
{
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

bool filter_keyboard(void)
{
    /* The kernel reads only the low half of a request, which on little-endian machines is first. */
    struct sock_filter rules[] = {
        LOAD(nr),
        SKIP_IF(SYS_ioctl, 3),
        SKIP_IF(IOCTL_32_BIT, 2),
        UNLESS(IOCTL_X32, ALLOWED),
        LOAD(args[1]),
        WHEN(BPF_JEQ, TIOCSTI, FORBIDDEN),
        WHEN(BPF_JEQ, TIOCLINUX, FORBIDDEN),
        ANSWER(ALLOWED),
    };

    return install((struct sock_fprog){COUNT_OF(rules), rules});
}

bool filter_for_jail(struct error *err)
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

    return install((struct sock_fprog){COUNT_OF(rules), rules}) ||
           fail_errno(err, "cannot filter the sandbox's system calls");
}
