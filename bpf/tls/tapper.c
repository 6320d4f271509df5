#include "bpf/tls/tapper.h"
#include "bpf/skeleton.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bpf/clock.h"
#include "bpf/privilege.h"
#include "bpf/tls/taps.h"
#include "bpf/tls/uprobe.h"
#include "bpf/tls/wire.h"
#include "core/base/buf.h"
#include "core/base/spawn.h"

#include "bpf/tls/taps.skel.h"

/* Beyond this, records stay in the kernel's ring. */
#define OUTBOX_LIMIT (256 * KIB)

/* Removing a probe holds up attaching one, so it waits until no process has needed that. */
#define QUIET_MS 1000
#define TIDY_PAUSE_MS 20

struct tapper {
    int socket;
    struct taps_bpf *programs;
    struct ring_buffer *records;
    struct ring_buffer *candidates;
    struct taps taps;
    struct buf outbox;
};

static void tell(struct tapper *tapper, struct tls_record record, const char *text)
{
    record.size = (uint32_t)strlen(text);
    record.time_ns = (uint64_t)clock_boot_ns();
    buf_add(&tapper->outbox, &record, sizeof record);
    buf_add_text(&tapper->outbox, text);
}

static void look_at(struct tapper *tapper, struct wire_process process)
{
    struct error err;
    bool attached;

    if (!taps_attach(&tapper->taps, process, &attached, &err))
        tell(tapper, (struct tls_record){.kind = TLS_REFUSED, .process = process}, err.text);
    else if (attached)
        tell(tapper, (struct tls_record){.kind = TLS_ATTACHED, .process = process}, "");
}

static int take_candidate(void *tapper, void *process, size_t size)
{
    (void)size;
    look_at(tapper, *(const struct wire_process *)process);
    return 0;
}

/* A negative result ends the batch, after this record. */
static int take_record(void *context, void *data, size_t reserved)
{
    struct tapper *tapper = context;
    const struct tls_record *record = data;

    buf_add(&tapper->outbox, record, MIN(sizeof *record + record->size, reserved));
    return tapper->outbox.size >= OUTBOX_LIMIT ? -EAGAIN : 0;
}

static void configure(struct taps_bpf *programs, const struct tapper_plan *plan)
{
    programs->rodata->watched_cgroup = plan->cgroup;
    programs->rodata->recorder_pid_namespace = plan->pid_namespace;
    programs->rodata->numbers.mmap = SYS_mmap;
    programs->rodata->numbers.socket = SYS_socket;
    programs->rodata->numbers.write = SYS_write;
    programs->rodata->numbers.writev = SYS_writev;
    programs->rodata->numbers.sendto = SYS_sendto;
    programs->rodata->numbers.sendmsg = SYS_sendmsg;
    programs->bss->census_taken = true;
}

static void prepare_taps(struct tapper *tapper)
{
    const struct taps_bpf *programs = tapper->programs;

    tapper->taps = (struct taps){
        .on_entry[SSL_READ] = programs->progs.on_read,
        .on_entry[SSL_READ_EX] = programs->progs.on_read_ex,
        .on_entry[SSL_WRITE] = programs->progs.on_write,
        .on_entry[SSL_WRITE_EX] = programs->progs.on_write_ex,
        .on_entry[SSL_FREE] = programs->progs.on_free,
        .on_return = programs->progs.on_return,
    };
    for (size_t i = 0; i < SSL_FUNCTION_COUNT; i++)
        uprobe_prepare(tapper->taps.on_entry[i]);
    uprobe_prepare(tapper->taps.on_return);
}

static bool load(struct tapper *tapper, const struct tapper_plan *plan, struct error *err)
{
    if (!privilege_has(CAP_SYS_ADMIN))
        return fail(err, "uprobes need CAP_SYS_ADMIN: run it with sudo");
    if (access("/sys/bus/event_source/devices/uprobe/type", R_OK) != 0)
        return fail(err, "this kernel has no uprobes (CONFIG_UPROBE_EVENTS)");

    struct taps_bpf *programs = tapper->programs = taps_bpf__open();

    if (!programs || bpf_map__reuse_fd(programs->maps.standings, plan->standings) != 0)
        return fail_errno(err, "cannot open the TLS probes");
    configure(programs, plan);
    prepare_taps(tapper);
    /* This attaches the tracepoints alone: the uprobes' sections name no file. */
    if (taps_bpf__load(programs) != 0 || taps_bpf__attach(programs) != 0)
        return fail_errno(err, "the kernel refused the TLS probes");
    tapper->records =
        ring_buffer__new(bpf_map__fd(programs->maps.records), take_record, tapper, NULL);
    tapper->candidates =
        ring_buffer__new(bpf_map__fd(programs->maps.candidates), take_candidate, tapper, NULL);
    return (tapper->records && tapper->candidates) ||
           fail_errno(err, "cannot map the kernel's buffer");
}

/* False once the recorder has gone. `flags` may have MSG_DONTWAIT. */
static bool pass_on(struct tapper *tapper, int flags)
{
    struct buf *outbox = &tapper->outbox;

    if (outbox->failed || outbox->size == 0)
        return !outbox->failed;

    ssize_t sent = send(tapper->socket, outbox->data, outbox->size, flags | MSG_NOSIGNAL);

    if (sent < 0)
        return errno == EAGAIN;
    memmove(outbox->data, outbox->data + sent, outbox->size - (size_t)sent);
    buf_resize(outbox, outbox->size - (size_t)sent);
    return true;
}

static void serve(struct tapper *tapper)
{
    int patience_ms = QUIET_MS;

    while (pass_on(tapper, MSG_DONTWAIT)) {
        bool has_room = tapper->outbox.size < OUTBOX_LIMIT;
        struct pollfd waits[] = {
            {.fd = tapper->socket, .events = tapper->outbox.size ? POLLIN | POLLOUT : POLLIN},
            {.fd = ring_buffer__epoll_fd(tapper->candidates), .events = POLLIN},
            {.fd = has_room ? ring_buffer__epoll_fd(tapper->records) : -1, .events = POLLIN},
        };
        bool is_quiet = poll(waits, COUNT_OF(waits), patience_ms) == 0;

        if (waits[0].revents & ~POLLOUT)
            return;
        patience_ms = is_quiet && taps_tidy(&tapper->taps) ? TIDY_PAUSE_MS : QUIET_MS;
        ring_buffer__consume(tapper->candidates);
        if (has_room)
            ring_buffer__consume(tapper->records);
    }
}

/* At most a ring's worth, since a process that outlives the recording may go on filling it. */
static void pass_on_the_rest(struct tapper *tapper)
{
    bool emptied = false;

    for (size_t batch = 0; !emptied && batch <= TLS_RING_SIZE / OUTBOX_LIMIT; batch++) {
        if (!pass_on(tapper, 0))
            return;
        emptied = ring_buffer__consume(tapper->records) >= 0;
    }

    uint64_t lost = __atomic_load_n(&tapper->programs->bss->lost_records, __ATOMIC_RELAXED);

    tell(tapper, (struct tls_record){.kind = TLS_ENDED, .sequence = lost}, "");
}

/* It races each new process to its first request, and holds two descriptors for each probe. */
static void prepare_process(void)
{
    struct rlimit files;

    prctl(PR_SET_NAME, "sysalibi-tls");
    prctl(PR_SET_DUMPABLE, 0);
    setpriority(PRIO_PROCESS, 0, PRIO_MIN);
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

/* The helper's sockets, links and streams must close when it ends, though this process lingers. */
static bool keep_own_descriptors(struct tapper_plan *plan)
{
    int socket = fcntl(plan->socket, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int standings = fcntl(plan->standings, F_DUPFD_CLOEXEC, socket);
    int nothing = open("/dev/null", O_RDWR);

    if (socket < 0 || standings < 0 || nothing < 0)
        return false;
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        dup2(nothing, stream);
    plan->socket = socket;
    plan->standings = standings;
    spawn_keep_only(socket, standings);
    return true;
}

static void run(const struct tapper_plan *plan)
{
    struct tapper tapper = {.socket = plan->socket};
    struct error err = {0};
    bool loaded = load(&tapper, plan, &err);

    tell(&tapper, (struct tls_record){.kind = TLS_READY}, err.text);
    if (loaded) {
        for (size_t i = 0; i < plan->running->count; i++)
            look_at(&tapper, plan->running->items[i].process);
        serve(&tapper);
        pass_on_the_rest(&tapper);
    }
    pass_on(&tapper, 0);
    /* Nobody need wait while the kernel removes the probes, which it does as the process ends. */
    shutdown(tapper.socket, SHUT_RDWR);
}

void tapper_start(const struct tapper_plan *plan)
{
    struct tapper_plan own = *plan;

    if (fork() != 0)
        return;
    prepare_process();
    if (keep_own_descriptors(&own))
        run(&own);
    _exit(EXIT_SUCCESS);
}
