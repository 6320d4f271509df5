/*
 * Copies the plain text that watched processes hand to OpenSSL and get from it. The uprobes are
 * attached to one process at a time, when the tracepoint programs name one that is worth a look.
 */
#include "bpf/kernel/arch.h"
#include "bpf/kernel/scope.h"
#include "bpf/tls/wire.h"

char licence[] SEC("license") = "Dual MIT/GPL";

enum {
    SMALL_PIECE = 512, /* most events of a stream fit */
    PIECES_PER_CALL = 1024,
    CALLS_AT_ONCE = 4096,
    CONNECTIONS_MAX = 16384,
    CANDIDATE_RING_SIZE = 256 << 10,
};

/* The kernel's own numbers. */
enum {
    EXECUTABLE = 4,
    FAMILY_IPV4 = 2,
    FAMILY_IPV6 = 10,
    MESSAGE_VECTOR_OFFSET = 16, /* of msg_iov, in struct msghdr */
};

#if defined(__TARGET_ARCH_x86)
struct pt_regs___call {
    unsigned long di, si, cx, ax;
} RELOCATED;
#define FIRST_ARGUMENT di
#define SECOND_ARGUMENT si
#define FOURTH_ARGUMENT cx
#define RESULT ax
#else
struct pt_regs___call {
    __u64 regs[31];
} RELOCATED;
#define FIRST_ARGUMENT regs[0]
#define SECOND_ARGUMENT regs[1]
#define FOURTH_ARGUMENT regs[3]
#define RESULT regs[0]
#endif

/* Set before loading. */
const volatile struct {
    __u32 mmap, socket, write, writev, sendto, sendmsg;
} numbers;

__u64 lost_records;

struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
    __uint(max_entries, TLS_RING_SIZE);
} records SEC(".maps");

/* Processes to look at. A ring of their own, so that they never wait behind data. */
struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
    __uint(max_entries, CANDIDATE_RING_SIZE);
} candidates SEC(".maps");

struct call {
    __u64 connection;
    __u64 data;
    __u64 size_at; /* where an _ex function leaves its count; 0 if that is the result */
    __u64 kind;
};

/* By thread, from entry to return. */
struct {
    __uint(type, BPF_MAP_TYPE_LRU_HASH);
    __uint(max_entries, CALLS_AT_ONCE);
    __type(key, __u64);
    __type(value, struct call);
} calls SEC(".maps");

struct connection_key {
    struct wire_process process;
    __u64 connection;
};

/* The next sequence number of each. */
struct {
    __uint(type, BPF_MAP_TYPE_LRU_HASH);
    __uint(max_entries, CONNECTIONS_MAX);
    __type(key, struct connection_key);
    __type(value, __u64);
} sequences SEC(".maps");

static __always_inline void count_loss(void)
{
    __sync_fetch_and_add(&lost_records, 1);
}

static __always_inline struct tls_record record_of(enum tls_kind kind, __u64 connection)
{
    return (struct tls_record){
        .kind = kind,
        .process = identify(bpf_get_current_task_btf()),
        .time_ns = bpf_ktime_get_boot_ns(),
        .connection = connection,
    };
}

/* Reserved rather than drafted in a per-CPU buffer, since a uprobe's program can be preempted. */
static __always_inline bool send_within(const struct tls_record *head, __u64 data, __u64 room)
{
    struct tls_record *record = bpf_ringbuf_reserve(&records, sizeof *record + room, 0);
    __u64 size = head->size;

    if (!record)
        return false;
    *record = *head;
    barrier_var(size);
    if (size > room || bpf_probe_read_user(record + 1, size, (const void *)data) != 0) {
        bpf_ringbuf_discard(record, 0);
        return false;
    }
    bpf_ringbuf_submit(record, 0);
    return true;
}

/* Sends the piece of that number, and returns whether more follow. Verified once. */
__noinline int send_piece(struct tls_record *head, __u64 data, __u64 size, __u64 piece)
{
    __u64 offset = piece * TLS_PIECE_MAX;

    if (!head)
        return false;
    head->size = size - offset < TLS_PIECE_MAX ? size - offset : TLS_PIECE_MAX;
    if (!(head->size <= SMALL_PIECE ? send_within(head, data + offset, SMALL_PIECE)
                                    : send_within(head, data + offset, TLS_PIECE_MAX)))
        count_loss();
    head->sequence++;
    return offset + TLS_PIECE_MAX < size;
}

static __always_inline void send_data(const struct call *call, __u64 size)
{
    struct tls_record head = record_of(call->kind, call->connection);
    struct connection_key key = {head.process, call->connection};
    const __u64 *known = bpf_map_lookup_elem(&sequences, &key);
    __u64 piece = 0;

    head.sequence = known ? *known : 0;
    while (piece < PIECES_PER_CALL && send_piece(&head, call->data, size, piece))
        piece++;
    if (piece == PIECES_PER_CALL) {
        head.sequence++;
        count_loss();
    }
    bpf_map_update_elem(&sequences, &key, &head.sequence, BPF_ANY);
}

static __always_inline int enter(const struct pt_regs___call *regs, enum tls_kind kind, bool is_ex)
{
    __u64 thread = bpf_get_current_pid_tgid();
    struct call call = {regs->FIRST_ARGUMENT, regs->SECOND_ARGUMENT,
                        is_ex ? regs->FOURTH_ARGUMENT : 0, kind};

    if (current_is_watched() && (int)bpf_map_update_elem(&calls, &thread, &call, BPF_ANY) != 0)
        count_loss();
    return 0;
}

SEC("uprobe")
int on_read(const struct pt_regs___call *regs)
{
    return enter(regs, TLS_RECEIVED, false);
}

SEC("uprobe")
int on_read_ex(const struct pt_regs___call *regs)
{
    return enter(regs, TLS_RECEIVED, true);
}

SEC("uprobe")
int on_write(const struct pt_regs___call *regs)
{
    return enter(regs, TLS_SENT, false);
}

SEC("uprobe")
int on_write_ex(const struct pt_regs___call *regs)
{
    return enter(regs, TLS_SENT, true);
}

/* Some kernels run this once for every process that it is attached to. The first takes the call. */
SEC("uretprobe")
int on_return(const struct pt_regs___call *regs)
{
    __u64 thread = bpf_get_current_pid_tgid();
    const struct call *entered = bpf_map_lookup_elem(&calls, &thread);
    int result = (int)regs->RESULT;
    __u64 size = result;

    if (!entered)
        return 0;

    struct call call = *entered;

    bpf_map_delete_elem(&calls, &thread);
    if (result <= 0)
        return 0;
    if (call.size_at && bpf_probe_read_user(&size, sizeof size, (const void *)call.size_at) != 0)
        count_loss();
    else if (size > 0)
        send_data(&call, size);
    return 0;
}

SEC("uprobe")
int on_free(const struct pt_regs___call *regs)
{
    if (!current_is_watched())
        return 0;

    struct tls_record record = record_of(TLS_CLOSED, regs->FIRST_ARGUMENT);
    struct connection_key key = {record.process, record.connection};
    const __u64 *known = bpf_map_lookup_elem(&sequences, &key);

    if (!known)
        return 0;
    record.sequence = *known;
    bpf_map_delete_elem(&sequences, &key);
    if (bpf_ringbuf_output(&records, &record, sizeof record, 0) != 0)
        count_loss();
    return 0;
}

/* One that is lost shows later, as a connection that was not read. */
static __always_inline void propose_current(void)
{
    struct wire_process process = identify(bpf_get_current_task_btf());

    bpf_ringbuf_output(&candidates, &process, sizeof process, BPF_RB_FORCE_WAKEUP);
}

SEC("tp_btf/sched_process_exec")
int on_exec(const __u64 *arguments)
{
    if (current_is_watched())
        propose_current();
    return 0;
}

static __always_inline bool is_named_libssl(__u32 descriptor)
{
    struct file **files = BPF_CORE_READ(bpf_get_current_task_btf(), files, fdt, fd);
    const struct file *file = NULL;
    char name[sizeof "libssl"] = {0};

    bpf_probe_read_kernel(&file, sizeof(void *), files + descriptor);
    bpf_probe_read_kernel_str(name, sizeof name, BPF_CORE_READ(file, f_path.dentry, d_name.name));
    return name[0] == 'l' && name[1] == 'i' && name[2] == 'b' && name[3] == 's' && name[4] == 's' &&
           name[5] == 'l';
}

static __always_inline __u64 user_pointer(__u64 address)
{
    __u64 pointer = 0;

    bpf_probe_read_user(&pointer, sizeof pointer, (const void *)address);
    return pointer;
}

/* A handshake record (22) of version 3.x, whose first message is a ClientHello (1). */
static __always_inline void notice_hello(__u64 data)
{
    __u8 start[6] = {0};

    bpf_probe_read_user(start, sizeof start, (const void *)data);
    if (start[0] != 22 || start[1] != 3 || start[2] > 4 || start[5] != 1)
        return;

    const struct file *program = BPF_CORE_READ(bpf_get_current_task_btf(), mm, exe_file);
    struct {
        struct tls_record record;
        char name[TLS_PROGRAM_MAX];
    } hello = {.record = record_of(TLS_HELLO, 0)};

    hello.record.size = sizeof hello.name;
    bpf_probe_read_kernel_str(hello.name, sizeof hello.name,
                              BPF_CORE_READ(program, f_path.dentry, d_name.name));
    if (bpf_ringbuf_output(&records, &hello, sizeof hello, 0) != 0)
        count_loss();
}

/* A new socket is the last chance: for a forked child, and for a library of another name. */
static __always_inline bool may_start_tls(__u64 number, const __u64 *values)
{
    if (number == numbers.socket)
        return values[0] == FAMILY_IPV4 || values[0] == FAMILY_IPV6;
    return (values[2] & EXECUTABLE) && is_named_libssl(values[4]);
}

SEC("tp_btf/sys_exit")
int on_syscall_return(const __u64 *arguments)
{
    const struct pt_regs *regs = (struct pt_regs *)arguments[0];
    __u64 number = syscall_number(regs);
    bool prepares = number == numbers.mmap || number == numbers.socket;
    bool sends = number == numbers.write || number == numbers.sendto || number == numbers.writev ||
                 number == numbers.sendmsg;
    __u64 values[ARGUMENT_COUNT];

    if (!(prepares || sends) || (long)arguments[1] < 0 || !current_is_watched())
        return 0;
    read_arguments(regs, values);
    if (prepares) {
        if (may_start_tls(number, values))
            propose_current();
        return 0;
    }
    if (number == numbers.sendmsg)
        values[1] = user_pointer(values[1] + MESSAGE_VECTOR_OFFSET);
    if (number == numbers.sendmsg || number == numbers.writev)
        values[1] = user_pointer(values[1]);
    notice_hello(values[1]);
    return 0;
}
