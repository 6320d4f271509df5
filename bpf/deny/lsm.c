#include "bpf/deny/lsm.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

#include "bpf/deny/links.h"
#include "bpf/deny/marks.h"
#include "bpf/skeleton.h"
#include "bpf/syscalls.h"

#include "bpf/deny/lsm.skel.h"

#define PIN_FOLDER "/sys/fs/bpf"

struct lsm {
    struct lsm_bpf *programs;
    const struct policy *policy;
};

/* Other calls are not recorded, or their records have no use for a note. */
static bool takes_note(enum wire_kind kind)
{
    switch (kind) {
    case WIRE_EXEC:
    case WIRE_OPEN:
    case WIRE_DELETE:
    case WIRE_RENAME:
    case WIRE_TRUNCATE:
    case WIRE_LINK:
    case WIRE_SYMLINK:
    case WIRE_MKDIR:
    case WIRE_MKNOD:
    case WIRE_CHMOD:
    case WIRE_CHOWN:
        return true;
    default:
        return false;
    }
}

/* Every hook costs the whole machine a little, so with no rule there is only the one for opens. */
static void choose_hooks(struct lsm_bpf *programs, const struct policy *policy)
{
    unsigned denied = policy_accesses(policy);
    struct bpf_program *program;

    programs->rodata->policed = denied & ACCESS_FILES;
    programs->rodata->report_only = denied && policy->report_only;
    bpf_object__for_each_program(program, programs->obj)
        bpf_program__set_autoload(program, denied & ACCESS_FILES);
    bpf_program__set_autoload(programs->progs.on_open, true);
    bpf_program__set_autoload(programs->progs.on_map, denied & ACCESS_EXEC);
    bpf_program__set_autoload(programs->progs.on_permission, denied && !policy->report_only);
    bpf_program__set_autoattach(programs->progs.add_mark, false);
}

static bool load(struct lsm *lsm, uint64_t cgroup_id, const struct probes *probes)
{
    struct lsm_bpf *programs = lsm->programs = lsm_bpf__open();
    struct probes_shared shared = probes_share(probes);

    if (!programs)
        return false;
    programs->rodata->watched_cgroup = cgroup_id;
    programs->rodata->recorder_pid_namespace = shared.pid_namespace;
    for (size_t i = 0; i < WIRE_SYSCALL_END; i++)
        programs->rodata->call_takes_note[i] = takes_note(native_syscalls[i].kind);
    choose_hooks(programs, lsm->policy);
    return bpf_map__reuse_fd(programs->maps.ring, shared.ring) == 0 &&
           bpf_map__reuse_fd(programs->maps.data_counts, shared.counts) == 0 &&
           bpf_map__reuse_fd(programs->maps.notes, shared.notes) == 0 &&
           bpf_map__reuse_fd(programs->maps.standings, probes_standings(probes)) == 0 &&
           lsm_bpf__load(programs) == 0;
}

/* Far quicker than finding out with the real programs. */
static bool kernel_loads_any(void)
{
    const struct bpf_insn allow[] = {{.code = BPF_ALU64 | BPF_MOV | BPF_K},
                                     {.code = BPF_JMP | BPF_EXIT}};
    int hook = libbpf_find_vmlinux_btf_id("file_open", BPF_LSM_MAC);
    const struct bpf_prog_load_opts options = {
        .sz = sizeof options, .expected_attach_type = BPF_LSM_MAC, .attach_btf_id = (__u32)hook};
    int program = hook > 0 ? bpf_prog_load(BPF_PROG_TYPE_LSM, NULL, "Dual MIT/GPL", allow,
                                           COUNT_OF(allow), &options)
                           : -1;

    return program >= 0 && close(program) == 0;
}

static bool try_hooks(struct lsm *lsm, uint64_t cgroup_id, const struct probes *probes,
                      struct error *err)
{
    if (getenv("SYSALIBI_NO_LSM"))
        return fail(err, "SYSALIBI_NO_LSM is set");
    if (!kernel_loads_any())
        return fail_errno(err, "the kernel refuses LSM programs");
    if (!load(lsm, cgroup_id, probes) || lsm_bpf__attach(lsm->programs) != 0)
        return fail_errno(err, "the kernel refused the hooks, which need Linux 5.15 and "
                               "CONFIG_SECURITY_PATH");

    int any_file = open("/", O_RDONLY | O_CLOEXEC);

    if (any_file >= 0)
        close(any_file);
    return lsm->programs->bss->has_run ||
           fail(err, "bpf is not among the kernel's security modules: add it to lsm= at boot");
}

struct lsm *lsm_attach(const struct policy *policy, uint64_t cgroup_id, struct probes *probes,
                       struct error *err)
{
    struct lsm *lsm = calloc(1, sizeof *lsm);

    if (!lsm) {
        error_set(err, "out of memory");
        return NULL;
    }
    lsm->policy = policy;
    if (!try_hooks(lsm, cgroup_id, probes, err)) {
        lsm_free(lsm);
        return NULL;
    }
    probes_expect_notes(probes);
    return lsm;
}

static bool add_mark(const struct lsm *lsm, const char *path, struct mark mark, struct error *err)
{
    int file = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);

    if (file < 0)
        return fail_errno(err, "cannot open %s", path);

    const __u64 arguments[] = {(__u64)file, mark.denies, mark.allows, mark.is_fixed};
    struct bpf_test_run_opts run = {
        .sz = sizeof run, .ctx_in = arguments, .ctx_size_in = sizeof arguments};
    int status = bpf_prog_test_run_opts(bpf_program__fd(lsm->programs->progs.add_mark), &run);

    close(file);
    return (status == 0 && run.retval) || fail(err, "the kernel could not mark %s", path);
}

static bool mark_rule(const struct lsm *lsm, const struct policy_rule *rule, struct error *err)
{
    char path[PATH_MAX];

    if (rule->allows)
        return add_mark(lsm, rule->target, (struct mark){.allows = rule->access}, err);

    bool ok = add_mark(lsm, rule->target, (struct mark){rule->access, .is_fixed = true}, err);

    (void)snprintf(path, sizeof path, "%s", rule->target);
    for (char *slash; ok && (slash = strrchr(path, '/')) != path;) {
        *slash = '\0';
        ok = add_mark(lsm, path, (struct mark){.is_fixed = true}, err);
    }
    return ok;
}

static bool mark_link(void *context, const char *path, unsigned denied, struct error *err)
{
    return add_mark(context, path, (struct mark){.denies = denied}, err);
}

/* The pins go with the last process of the mount namespace, however the others end. */
static bool pin(const struct lsm *lsm, struct error *err)
{
    const struct bpf_object_skeleton *skeleton = lsm->programs->skeleton;
    char path[PATH_MAX];

    if (mount("sysalibi", PIN_FOLDER, "bpf", MS_NOSUID | MS_NODEV | MS_NOEXEC, "mode=700") != 0)
        return fail_errno(err, "cannot mount a BPF file system of its own on " PIN_FOLDER);
    for (int i = 0; i < skeleton->prog_cnt; i++) {
        struct bpf_link *link = *skeleton->progs[i].link;

        (void)snprintf(path, sizeof path, PIN_FOLDER "/%s", skeleton->progs[i].name);
        if (link && bpf_obj_pin(bpf_link__fd(link), path) != 0)
            return fail_errno(err, "cannot pin %s", path);
    }
    return mount(NULL, PIN_FOLDER, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY, NULL) == 0 ||
           fail_errno(err, "cannot protect " PIN_FOLDER);
}

bool lsm_enforce(struct lsm *lsm, struct error *err)
{
    const struct policy *policy = lsm->policy;

    for (size_t i = 0; i < policy->count; i++) {
        if (policy->items[i].access & ACCESS_FILES && !mark_rule(lsm, &policy->items[i], err))
            return false;
    }
    return links_visit(policy, mark_link, lsm, err) && (policy->report_only || pin(lsm, err));
}

void lsm_free(struct lsm *lsm)
{
    if (lsm)
        lsm_bpf__destroy(lsm->programs);
    free(lsm);
}
