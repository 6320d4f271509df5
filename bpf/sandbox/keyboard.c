#include "bpf/sandbox/keyboard.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

/* ioctl's other numbers. No native call with one of them takes these requests as an argument. */
enum {
    IOCTL_32_BIT = 54,
    IOCTL_X32 = 0x40000000 + 514,
};

#define LOAD(member) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define SKIP_IF(value, if_equal, otherwise)                                                        \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, if_equal, otherwise)

bool keyboard_protect(void)
{
    /* The kernel reads only the low half of a request, which on little-endian machines is first. */
    struct sock_filter steps[] = {
        LOAD(nr),
        SKIP_IF(SYS_ioctl, 2, 0),
        SKIP_IF(IOCTL_32_BIT, 1, 0),
        SKIP_IF(IOCTL_X32, 0, 4),
        LOAD(args[1]),
        SKIP_IF(TIOCSTI, 1, 0),
        SKIP_IF(TIOCLINUX, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog filter = {COUNT_OF(steps), steps};

    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}
