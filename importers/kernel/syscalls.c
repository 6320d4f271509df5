#include "importers/kernel/syscalls.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "core/base/strings.h"

#define LAST_NAMED_ERRNO 133
#define LAST_ERRNO 4095

/* A number is -1 where an architecture lacks the call. */
static const struct syscall syscalls[] = {
    {"execve", "pw", EVENT_EXEC, {59, 221, 11}, EFFECT_NONE},
    {"execveat", "dpw", EVENT_EXEC, {322, 281, 358}, EFFECT_NONE},
    {"fork", "", EVENT_FORK, {57, -1, 2}, EFFECT_NONE},
    {"vfork", "", EVENT_FORK, {58, -1, 190}, EFFECT_NONE},
    {"clone", "o", EVENT_FORK, {56, 220, 120}, EFFECT_NONE},
    {"clone3", "o", EVENT_FORK, {435, 435, 435}, EFFECT_NONE},
    {"exit_group", "v", EVENT_EXIT, {231, 94, 252}, EFFECT_NONE},
    {"open", "po", EVENT_READ, {2, -1, 5}, EFFECT_OPENS},
    {"openat", "dpo", EVENT_READ, {257, 56, 295}, EFFECT_OPENS},
    {"openat2", "dpo", EVENT_READ, {437, 437, 437}, EFFECT_OPENS},
    {"creat", "p", EVENT_READ, {85, -1, 8}, EFFECT_CREATES},
    {"unlink", "p", EVENT_DELETE, {87, -1, 10}, EFFECT_NONE},
    {"unlinkat", "dpo", EVENT_DELETE, {263, 35, 301}, EFFECT_NONE},
    {"rmdir", "p", EVENT_DELETE, {84, -1, 40}, EFFECT_REMOVES_FOLDER},
    {"rename", "pP", EVENT_RENAME, {82, -1, 38}, EFFECT_NONE},
    {"renameat", "dpDP", EVENT_RENAME, {264, 38, 302}, EFFECT_NONE},
    {"renameat2", "dpDPo", EVENT_RENAME, {316, 276, 353}, EFFECT_NONE},
    {"truncate", "pv", EVENT_TRUNCATE, {76, 45, 92}, EFFECT_NONE},
    {"ftruncate", "fv", EVENT_TRUNCATE, {77, 46, 93}, EFFECT_NONE},
    {"link", "Pp", EVENT_LINK, {86, -1, 9}, EFFECT_NONE},
    {"linkat", "DPdp", EVENT_LINK, {265, 37, 303}, EFFECT_NONE},
    {"symlink", "tp", EVENT_SYMLINK, {88, -1, 83}, EFFECT_NONE},
    {"symlinkat", "tdp", EVENT_SYMLINK, {266, 36, 304}, EFFECT_NONE},
    {"mkdir", "p", EVENT_MKDIR, {83, -1, 39}, EFFECT_NONE},
    {"mkdirat", "dp", EVENT_MKDIR, {258, 34, 296}, EFFECT_NONE},
    {"mknod", "pv", EVENT_MKNOD, {133, -1, 14}, EFFECT_NONE},
    {"mknodat", "dpv", EVENT_MKNOD, {259, 33, 297}, EFFECT_NONE},
    {"chmod", "pv", EVENT_CHMOD, {90, -1, 15}, EFFECT_NONE},
    {"fchmod", "fv", EVENT_CHMOD, {91, 52, 94}, EFFECT_NONE},
    {"fchmodat", "dpv", EVENT_CHMOD, {268, 53, 306}, EFFECT_NONE},
    {"fchmodat2", "dpv", EVENT_CHMOD, {452, 452, 452}, EFFECT_NONE},
    {"chown", "pnn", EVENT_CHOWN, {92, -1, 182}, EFFECT_NONE},
    {"lchown", "pnn", EVENT_CHOWN, {94, -1, 16}, EFFECT_NONE},
    {"fchown", "fnn", EVENT_CHOWN, {93, 55, 95}, EFFECT_NONE},
    {"fchownat", "dpnn", EVENT_CHOWN, {260, 54, 298}, EFFECT_NONE},
    {"utime", "p", EVENT_UTIME, {132, -1, 30}, EFFECT_NONE},
    {"utimes", "p", EVENT_UTIME, {235, -1, 271}, EFFECT_NONE},
    {"futimesat", "dp", EVENT_UTIME, {261, -1, 299}, EFFECT_NONE},
    {"utimensat", "dp", EVENT_UTIME, {280, 88, 320}, EFFECT_NONE},
    {"setxattr", "pt", EVENT_XATTR, {188, 5, 226}, EFFECT_NONE},
    {"lsetxattr", "pt", EVENT_XATTR, {189, 6, 227}, EFFECT_NONE},
    {"fsetxattr", "ft", EVENT_XATTR, {190, 7, 228}, EFFECT_NONE},
    {"removexattr", "pt", EVENT_XATTR, {197, 14, 235}, EFFECT_NONE},
    {"lremovexattr", "pt", EVENT_XATTR, {198, 15, 236}, EFFECT_NONE},
    {"fremovexattr", "ft", EVENT_XATTR, {199, 16, 237}, EFFECT_NONE},
    {"connect", "fa", EVENT_CONNECT, {42, 203, 362}, EFFECT_NONE},
    {"bind", "fa", EVENT_BIND, {49, 200, 361}, EFFECT_NONE},
    {"listen", "f", EVENT_LISTEN, {50, 201, 363}, EFFECT_NONE},
    {"accept", "fa", EVENT_ACCEPT, {43, 202, -1}, EFFECT_NONE},
    {"accept4", "fa-o", EVENT_ACCEPT, {288, 242, 364}, EFFECT_NONE},
    {"sendto", "f---a", EVENT_SEND, {44, 206, 369}, EFFECT_NONE},
    {"sendmsg", "fa", EVENT_SEND, {46, 211, 370}, EFFECT_NONE},
    {"write", "f", EVENT_SEND, {1, 64, 4}, EFFECT_WRITES},
    {"writev", "f", EVENT_SEND, {20, 66, 146}, EFFECT_WRITES},
    {"sendfile", "f", EVENT_SEND, {40, 71, 187}, EFFECT_WRITES},
    {"setsid", "", EVENT_SETSID, {112, 157, 66}, EFFECT_NONE},
    {"kill", "vs", EVENT_SIGNAL, {62, 129, 37}, EFFECT_NONE},
    {"tkill", "vs", EVENT_SIGNAL, {200, 130, 238}, EFFECT_NONE},
    {"tgkill", "v-s", EVENT_SIGNAL, {234, 131, 270}, EFFECT_NONE},
    {"ptrace", "ov", EVENT_PTRACE, {101, 117, 26}, EFFECT_NONE},
    {"process_vm_readv", "v", EVENT_PTRACE, {310, 270, 347}, EFFECT_NONE},
    {"process_vm_writev", "v", EVENT_PTRACE, {311, 271, 348}, EFFECT_NONE},
    {"setuid", "n", EVENT_CREDENTIALS, {105, 146, 23}, EFFECT_NONE},
    {"setgid", "n", EVENT_CREDENTIALS, {106, 144, 46}, EFFECT_NONE},
    {"setreuid", "nn", EVENT_CREDENTIALS, {113, 145, 70}, EFFECT_NONE},
    {"setregid", "nn", EVENT_CREDENTIALS, {114, 143, 71}, EFFECT_NONE},
    {"setresuid", "nnn", EVENT_CREDENTIALS, {117, 147, 164}, EFFECT_NONE},
    {"setresgid", "nnn", EVENT_CREDENTIALS, {119, 149, 170}, EFFECT_NONE},
    {"setgroups", "", EVENT_CREDENTIALS, {116, 159, 81}, EFFECT_NONE},
    {"capset", "", EVENT_CREDENTIALS, {126, 91, 185}, EFFECT_NONE},
    {"unshare", "", EVENT_NAMESPACE, {272, 97, 310}, EFFECT_NONE},
    {"setns", "", EVENT_NAMESPACE, {308, 268, 346}, EFFECT_NONE},
    {"chroot", "p", EVENT_NAMESPACE, {161, 51, 61}, EFFECT_NONE},
    {"pivot_root", "p", EVENT_NAMESPACE, {155, 41, 217}, EFFECT_NONE},
    {"mount", "tp", EVENT_MOUNT, {165, 40, 21}, EFFECT_NONE},
    {"umount2", "p", EVENT_UNMOUNT, {166, 39, 52}, EFFECT_NONE},
    {"init_module", "", EVENT_MODULE, {175, 105, 128}, EFFECT_NONE},
    {"finit_module", "f", EVENT_MODULE, {313, 273, 350}, EFFECT_NONE},
    {"delete_module", "t", EVENT_MODULE, {176, 106, 129}, EFFECT_NONE},
    {"bpf", "o", EVENT_BPF, {321, 280, 357}, EFFECT_NONE},
    {"io_uring_enter", "-v", EVENT_UNSEEN, {426, 426, 426}, EFFECT_NONE},
    {"socket", "-o", 0, {41, 198, 359}, EFFECT_MAKES_SOCKET},
    {"getsockname", "fa", 0, {51, 204, 367}, EFFECT_TELLS_ADDRESS},
    {"close", "f", 0, {3, 57, 6}, EFFECT_CLOSES},
    {"dup", "f", 0, {32, 23, 41}, EFFECT_DUPLICATES},
    {"dup2", "f", 0, {33, -1, 63}, EFFECT_DUPLICATES},
    {"dup3", "f-o", 0, {292, 24, 330}, EFFECT_DUPLICATES},
    {"fcntl", "fo", 0, {72, 25, 55}, EFFECT_CONTROLS},
    {"chdir", "p", 0, {80, 49, 12}, EFFECT_MOVES},
    {"fchdir", "f", 0, {81, 50, 133}, EFFECT_MOVES},
    {"getcwd", "p", 0, {79, 17, 183}, EFFECT_TELLS_CWD},
};

#define SYMBOL(name) #name, name

static const struct symbol {
    const char *name;
    int64_t value;
} symbols[] = {
    {SYMBOL(AT_FDCWD)},
    {SYMBOL(O_WRONLY)},
    {SYMBOL(O_RDWR)},
    {SYMBOL(O_CREAT)},
    {SYMBOL(O_TRUNC)},
    {SYMBOL(O_APPEND)},
    {SYMBOL(O_DIRECTORY)},
    {SYMBOL(O_PATH)},
    {SYMBOL(O_CLOEXEC)},
    {SYMBOL(SOCK_CLOEXEC)},
    {SYMBOL(AT_REMOVEDIR)},
    {SYMBOL(RENAME_EXCHANGE)},
    {SYMBOL(CLONE_THREAD)},
    {SYMBOL(F_DUPFD_CLOEXEC)},
    {SYMBOL(S_IFIFO)},
    {SYMBOL(S_IFCHR)},
    {SYMBOL(S_IFBLK)},
    {SYMBOL(S_IFREG)},
    {SYMBOL(S_IFSOCK)},
    {SYMBOL(S_ISUID)},
    {SYMBOL(S_ISGID)},
    {SYMBOL(S_ISVTX)},
    {SYMBOL(PTRACE_ATTACH)},
    {SYMBOL(PTRACE_SEIZE)},
    {"BPF_PROG_LOAD", BPF_LOAD_COMMAND},
};

static bool is_named(const char *known, struct bytes name)
{
    return known && name.size > 0 && known[0] == name.data[0] && strlen(known) == name.size &&
           memcmp(known, name.data, name.size) == 0;
}

const struct syscall *syscall_named(struct bytes name)
{
    for (size_t i = 0; i < COUNT_OF(syscalls); i++)
        if (is_named(syscalls[i].name, name))
            return &syscalls[i];
    return NULL;
}

const struct syscall *syscall_numbered(enum architecture architecture, int64_t number)
{
    for (size_t i = 0; number >= 0 && i < COUNT_OF(syscalls); i++)
        if (syscalls[i].numbers[architecture] == number)
            return &syscalls[i];
    return NULL;
}

const struct syscall *syscall_at(size_t index)
{
    return index < COUNT_OF(syscalls) ? &syscalls[index] : NULL;
}

void call_set(struct logged_call *call, enum argument_role role, int64_t number, const char *text)
{
    /* An int may be logged as its whole register. */
    const struct descriptor descriptor = {true, (int32_t)number, text};

    switch (role) {
    case ARG_FOLDER:
        call->folder = descriptor;
        break;
    case ARG_TO_FOLDER:
        call->to_folder = descriptor;
        break;
    case ARG_FILE:
        call->file = descriptor;
        break;
    case ARG_PATH:
        call->path = text;
        break;
    case ARG_TO:
        call->to = text;
        break;
    case ARG_TEXT:
        call->text = text;
        break;
    case ARG_ADDRESS:
        call->address = text;
        break;
    case ARG_FLAGS:
        call->flags = number;
        break;
    case ARG_VALUE:
        call->value = number;
        break;
    case ARG_SIGNAL:
        call->signal = (int32_t)number;
        break;
    case ARG_NUMBER:
        if (call->number_count < MOST_ARGUMENTS)
            call->numbers[call->number_count++] = (int32_t)number;
        break;
    case ARG_WORDS:
    case ARG_UNUSED:
        break;
    }
}

bool role_is_string(enum argument_role role)
{
    return role == ARG_PATH || role == ARG_TO || role == ARG_TEXT;
}

bool role_is_descriptor(enum argument_role role)
{
    return role == ARG_FOLDER || role == ARG_TO_FOLDER || role == ARG_FILE;
}

void call_set_result(struct logged_call *call, int64_t result)
{
    call->has_result = result >= 0;
    call->result = result;
    call->error = result < 0 && result >= -LAST_ERRNO ? (int)-result : 0;
}

static int64_t symbol_value(struct bytes name)
{
    for (size_t i = 0; i < COUNT_OF(symbols); i++)
        if (is_named(symbols[i].name, name))
            return symbols[i].value;
    if (starts_with(name.data, "SIGRT"))
        return SIGRTMAX;
    for (int signal = 1; starts_with(name.data, "SIG") && signal < NSIG; signal++)
        if (is_named(sigabbrev_np(signal), (struct bytes){name.data + 3, name.size - 3}))
            return signal;
    return 0;
}

static size_t word_size(const char *text)
{
    size_t size = 0;

    while (isalnum((unsigned char)text[size]) || text[size] == '_')
        size++;
    return size;
}

int64_t symbols_value(const char *text)
{
    uint64_t value = 0;

    while (text) {
        size_t size = word_size(text + (*text == '-')) + (*text == '-');

        if (starts_with(text, "0o"))
            value |= strtoull(text + 2, NULL, 8);
        else if (isdigit((unsigned char)*text) || *text == '-')
            value |= strtoull(text, NULL, 0);
        else
            value |= (uint64_t)symbol_value((struct bytes){text, size});
        text = text[size] == '|' ? text + size + 1 : NULL;
    }
    return (int64_t)value;
}

int errno_named(const char *text)
{
    struct bytes name = {text, word_size(text)};

    for (int error = 1; error <= LAST_NAMED_ERRNO; error++)
        if (is_named(strerrorname_np(error), name))
            return error;
    return LAST_ERRNO;
}

const char *address_of(struct arena *arena, const char *host, int64_t port)
{
    if (!host)
        return NULL;
    if (starts_with(host, "::ffff:") && strchr(host, '.'))
        host += strlen("::ffff:");
    return arena_printf(arena, strchr(host, ':') ? "[%s]:%" PRId64 : "%s:%" PRId64, host, port);
}
