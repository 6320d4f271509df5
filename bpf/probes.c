#include "bpf/probes.h"
#include "bpf/skeleton.h"

#include <errno.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bpf/btf.h>

#include "bpf/clock.h"
#include "bpf/excerpt.h"
#include "bpf/folds.h"
#include "bpf/privilege.h"
#include "bpf/syscalls.h"
#include "bpf/uring.h"

#include "bpf/kernel/probes.skel.h"

#define KERNEL_BTF "/sys/kernel/btf/vmlinux"
#define LOG_VARIABLE "SYSALIBI_LIBBPF_LOG"

struct probes {
    struct probes_bpf *programs;
    struct ring_buffer *ring;
    char *positions; /* the ring's first two pages: its reader's and its writers' */
    size_t page_size;
    uint64_t pulse;
    struct spool *spool;
    struct folds folds;
    int wake_ups;
    size_t batch_size;
    uint64_t lost_reported;
    uint64_t skips_counted;
    struct wire_record record[SPOOL_ADDITION_MAX / sizeof(struct wire_record)];
};

bool probes_check(struct error *err)
{
    if (!privilege_has(CAP_SYS_ADMIN) && !(privilege_has(CAP_BPF) && privilege_has(CAP_PERFMON)))
        return fail(err, "recording needs privilege (root, or CAP_BPF with CAP_PERFMON): run it "
                         "with sudo, and the command will still run as you; in a container, start "
                         "the container with --privileged");
    if (access(KERNEL_BTF, R_OK) != 0)
        return fail(err, "recording needs the kernel's BTF, and " KERNEL_BTF " is missing: use a "
                         "kernel built with CONFIG_DEBUG_INFO_BTF=y, as Debian's and Ubuntu's "
                         "are, with sysfs mounted on /sys");
    return true;
}

PRINTF_LIKE(2, 0)
static int print_log(enum libbpf_print_level level, const char *format, va_list arguments)
{
    return level == LIBBPF_DEBUG ? 0 : vfprintf(stderr, format, arguments);
}

static bool refused(struct error *err, const char *what)
{
    return fail(err,
                "the kernel refused to %s the probes (%s): they need Linux 5.12 or later, and "
                "privilege outside any user namespace; set " LOG_VARIABLE "=1 for details",
                what, strerror(errno));
}

static bool configure(struct probes_bpf *programs, uint64_t cgroup_id, const struct btf *kernel,
                      struct error *err)
{
    const struct uring_support uring = uring_examine(kernel);
    int cpus = libbpf_num_possible_cpus();

    if (cpus <= 0 || bpf_map__set_max_entries(programs->maps.exec_drafts, (unsigned)cpus) != 0 ||
        bpf_map__set_max_entries(programs->maps.fold_tallies,
                                 WIRE_RESULT_SLOTS + (unsigned)cpus * WIRE_FOLDS_PER_CPU) != 0)
        return fail_errno(err, "cannot count the processors");
    programs->rodata->watched_cgroup = cgroup_id;
    programs->rodata->folding = folds_are_supported();
    memcpy(programs->rodata->syscalls, native_syscalls, sizeof native_syscalls);

    bpf_program__set_autoload(programs->progs.on_uring_request, uring.requests);
    bpf_program__set_autoload(programs->progs.on_uring_completion,
                              uring.results && programs->rodata->folding);
    if (!uring.requests)
        uring_mark_unseen(programs->rodata->syscalls);

    struct stat pid_namespace;

    if (stat("/proc/self/ns/pid", &pid_namespace) != 0)
        return fail_errno(err, "cannot read /proc/self/ns/pid");
    programs->rodata->recorder_pid_namespace = (uint32_t)pid_namespace.st_ino;
    return true;
}

/* libbpf takes the excerpt's path when it opens the programs, and reads it when it loads them. */
static bool load_through(struct probes *probes, uint64_t cgroup_id, const struct btf *kernel,
                         int excerpt, struct error *err)
{
    char path[32];
    /* Where Unix sockets are a module, libbpf must search the modules' types too. */
    bool has_all = btf__find_by_name_kind(kernel, "unix_sock", BTF_KIND_STRUCT) > 0;
    const struct bpf_object_open_opts options = {.sz = sizeof options,
                                                 .btf_custom_path = has_all ? path : NULL};

    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", excerpt);
    probes->programs = probes_bpf__open_opts(&options);
    if (!probes->programs ||
        !excerpt_write(excerpt, kernel, bpf_object__btf(probes->programs->obj)))
        return fail_errno(err, "cannot open the probes");
    return configure(probes->programs, cgroup_id, kernel, err) &&
           (probes_bpf__load(probes->programs) == 0 || refused(err, "load"));
}

static bool load(struct probes *probes, uint64_t cgroup_id, struct error *err)
{
    struct btf *kernel = btf__parse_raw(KERNEL_BTF);

    if (!kernel)
        return fail_errno(err, "cannot read " KERNEL_BTF);

    int excerpt = memfd_create("sysalibi-types", MFD_CLOEXEC);
    bool ok = excerpt >= 0 ? load_through(probes, cgroup_id, kernel, excerpt, err)
                           : fail_errno(err, "cannot open the probes");

    if (excerpt >= 0)
        close(excerpt);
    btf__free(kernel);
    return ok;
}

/* A negative result ends the batch, after this record. */
static int spool_record(void *context, void *record, size_t size)
{
    struct probes *probes = context;
    struct wire_record *copy = probes->record;

    memcpy(copy, record, size); /* the ring cannot be written to */
    folds_end(&probes->folds, copy);
    copy->is_heartbeat = copy->process.pid == probes->pulse || copy->parent.pid == probes->pulse;
    spool_add(probes->spool, copy, size);
    probes->batch_size += size;
    return probes->batch_size >= WIRE_RING_SIZE || spool_is_full(probes->spool) ? -EAGAIN : 0;
}

static bool map_positions(struct probes *probes, int ring)
{
    probes->page_size = (size_t)getpagesize();

    char *pages = mmap(NULL, 2 * probes->page_size, PROT_READ, MAP_SHARED, ring, 0);

    probes->positions = pages == MAP_FAILED ? NULL : pages;
    return probes->positions != NULL;
}

static bool open_ring(struct probes *probes, struct error *err)
{
    const struct bpf_map *tallies = probes->programs->maps.fold_tallies;
    int ring = bpf_map__fd(probes->programs->maps.ring);
    /* libbpf's own descriptor is ready whenever one record waits, which would undo the batching. */
    struct epoll_event edges = {.events = EPOLLIN | EPOLLET};

    if (!folds_open(&probes->folds, bpf_map__fd(tallies), bpf_map__max_entries(tallies), err))
        return false;
    probes->ring = ring_buffer__new(ring, spool_record, probes, NULL);
    if (!probes->ring || !map_positions(probes, ring))
        return fail_errno(err, "cannot map the kernel's buffer");
    probes->wake_ups = epoll_create1(EPOLL_CLOEXEC);
    if (probes->wake_ups < 0 || epoll_ctl(probes->wake_ups, EPOLL_CTL_ADD, ring, &edges) != 0)
        return fail_errno(err, "cannot wait on the kernel's buffer");
    return true;
}

struct probes *probes_attach(uint64_t cgroup_id, pid_t pulse, struct spool *spool,
                             struct error *err)
{
    struct probes *probes = calloc(1, sizeof *probes);

    if (!probes) {
        error_set(err, "out of memory");
        return NULL;
    }
    probes->pulse = (uint64_t)pulse;
    probes->spool = spool;
    probes->wake_ups = -1;
    libbpf_set_print(getenv(LOG_VARIABLE) ? print_log : NULL);

    if (load(probes, cgroup_id, err) && open_ring(probes, err) &&
        (probes_bpf__attach(probes->programs) == 0 || refused(err, "attach")))
        return probes;
    probes_free(probes);
    return NULL;
}

bool probes_take_census(struct probes *probes, const struct scope *scope, struct census *census,
                        struct error *err)
{
    struct probes_bpf *programs = probes->programs;

    programs->bss->root_pid = (uint32_t)scope->root;
    programs->bss->own_pid = (uint32_t)scope->own;
    programs->bss->pulse_pid = (uint32_t)probes->pulse;
    if (!census_take(census, bpf_link__fd(programs->links.census), err))
        return false;
    programs->bss->census_taken = true;
    return true;
}

int probes_standings(const struct probes *probes)
{
    return bpf_map__fd(probes->programs->maps.standings);
}

struct probes_shared probes_share(const struct probes *probes)
{
    const struct probes_bpf *programs = probes->programs;

    return (struct probes_shared){
        bpf_map__fd(programs->maps.ring), bpf_map__fd(programs->maps.data_counts),
        bpf_map__fd(programs->maps.notes), programs->rodata->recorder_pid_namespace};
}

void probes_expect_notes(struct probes *probes)
{
    probes->programs->bss->notes_are_left = true;
}

int probes_descriptor(const struct probes *probes)
{
    return probes->wake_ups;
}

/*
 * The kernel skips a program that is already running on the CPU, which preemption can bring
 * about. Whose event that was is unknown, so each skip counts as a loss.
 */
static void count_skipped_runs(struct probes *probes)
{
    struct bpf_program *program;
    uint64_t skips = 0;

    bpf_object__for_each_program(program, probes->programs->obj) {
        struct bpf_prog_info info;
        uint32_t size = sizeof info;

        if (!bpf_program__autoload(program))
            continue;
        memset(&info, 0, sizeof info); /* the kernel checks the padding too */
        if (bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size) != 0)
            return;
        skips += info.recursion_misses;
    }
    __atomic_fetch_add(&probes->programs->data_counts->lost_records, skips - probes->skips_counted,
                       __ATOMIC_RELAXED);
    probes->skips_counted = skips;
}

bool probes_drain(struct probes *probes)
{
    struct epoll_event wake_up;

    epoll_wait(probes->wake_ups, &wake_up, 1, 0);
    if (spool_is_full(probes->spool))
        return false;
    count_skipped_runs(probes);

    /* Each record tells of the losses before it. This one tells of those that none follows. */
    struct wire_record tally = {.size = sizeof tally, .kind = WIRE_NOTHING};
    tally.lost = __atomic_load_n(&probes->programs->data_counts->lost_records, __ATOMIC_RELAXED);
    tally.time_ns = (uint64_t)clock_boot_ns();

    probes->batch_size = 0;
    if (ring_buffer__consume(probes->ring) < 0)
        return false;
    if (tally.lost != probes->lost_reported)
        spool_add(probes->spool, &tally, sizeof tally);
    probes->lost_reported = tally.lost;
    return true;
}

static uint64_t position_on(const struct probes *probes, size_t page)
{
    const void *position = probes->positions + page * probes->page_size;

    return __atomic_load_n((const unsigned long *)position, __ATOMIC_ACQUIRE);
}

uint64_t probes_ring_end(const struct probes *probes)
{
    return position_on(probes, 1);
}

bool probes_have_drained(const struct probes *probes, uint64_t place)
{
    return position_on(probes, 0) >= place;
}

/* The kernel gives a program's id through either of its descriptors. */
static bool is_linked(const struct bpf_program *program, const struct bpf_link *link)
{
    struct bpf_prog_info loaded;
    struct bpf_link_info linked;
    uint32_t loaded_size = sizeof loaded, linked_size = sizeof linked;

    memset(&loaded, 0, sizeof loaded);
    memset(&linked, 0, sizeof linked);
    return bpf_obj_get_info_by_fd(bpf_program__fd(program), &loaded, &loaded_size) == 0 &&
           bpf_obj_get_info_by_fd(bpf_link__fd(link), &linked, &linked_size) == 0 &&
           linked.prog_id == loaded.id;
}

bool probes_are_attached(const struct probes *probes)
{
    const struct bpf_object_skeleton *skeleton = probes->programs->skeleton;

    for (int i = 0; i < skeleton->prog_cnt; i++) {
        const struct bpf_prog_skeleton *row = &skeleton->progs[i];

        if (*row->link && !is_linked(*row->prog, *row->link))
            return false;
    }
    return true;
}

void probes_detach(struct probes *probes)
{
    probes_bpf__detach(probes->programs);
}

void probes_free(struct probes *probes)
{
    if (!probes)
        return;
    if (probes->wake_ups >= 0)
        close(probes->wake_ups);
    if (probes->positions)
        munmap(probes->positions, 2 * probes->page_size);
    folds_close(&probes->folds);
    ring_buffer__free(probes->ring);
    probes_bpf__destroy(probes->programs);
    free(probes);
}
