/* A virtual machine under QEMU, seen from inside by `sysalibi collect`. */
#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf/sandbox/kinds.h"
#include "bpf/sandbox/programs.h"
#include "bpf/sandbox/streamed.h"
#include "bpf/sandbox/vm/machine.h"
#include "core/base/spawn.h"
#include "core/base/strings.h"

enum {
    MEMORY_MIB = 1024,
    MEMORY_MIB_MIN = 256,
    MEMORY_MIB_MAX = 1 << 20,
    PROCESSORS_MAX = 255,
};

/* What the launcher leaves in a pipe as it ends. */
struct report {
    bool ok;
    int status;
    struct error error;
};

struct vm {
    struct streamed streamed;
    struct machine machine;
    int events; /* the guest's end of the inlet */
    int reports[2];
};

/* Whether an ELF program needs a dynamic loader, which the initramfs does not have. */
static bool is_dynamic(const char *path)
{
    FILE *program = fopen(path, "re");
    Elf64_Ehdr head;
    Elf64_Phdr segment = {0};

    if (!program)
        return false;
    if (fread(&head, sizeof head, 1, program) == 1 &&
        fseeko(program, (off_t)head.e_phoff, SEEK_SET) == 0) {
        for (size_t i = 0; i < head.e_phnum && segment.p_type != PT_INTERP; i++) {
            if (fread(&segment, sizeof segment, 1, program) != 1)
                break;
        }
    }
    fclose(program);
    return segment.p_type == PT_INTERP;
}

static bool find_programs(struct machine *machine, struct error *err)
{
    return sandbox_find_program("qemu-system-x86_64", "qemu-system-x86", machine->qemu, err) &&
           sandbox_find_program("busybox", "busybox-static", machine->busybox, err) &&
           (!is_dynamic(machine->busybox) ||
            fail(err, "%s is not the static build: get that with `apt install busybox-static`",
                 machine->busybox));
}

static bool check(struct error *err)
{
    struct utsname host;

    if (uname(&host) != 0 || !text_equal(host.machine, "x86_64"))
        return fail(err, "the sandbox vm runs only on x86-64");
    return find_programs(&(struct machine){0}, err);
}

static bool check_defaults(struct error *err)
{
    struct guest_kernel kernel;

    return guest_kernel_find(&kernel, NULL, err);
}

/* It is on no PATH. The first is the one in Rust, and the second came with QEMU until 8.0. */
static bool find_virtiofsd(struct machine *machine, struct error *err)
{
    static const char *const places[] = {"/usr/libexec/virtiofsd", "/usr/lib/qemu/virtiofsd"};

    if (getuid() != 0)
        return fail(err, "share=virtiofs is for root alone, as virtiofsd is: use share=9p");
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        (void)snprintf(machine->server, sizeof machine->server, "%s", places[i]);
        if (access(machine->server, X_OK) == 0)
            return true;
    }
    return fail(err, "virtiofsd is not installed: get it with `apt install "
                     "virtiofsd`, or on Debian 12 qemu-system-common");
}

static bool read_share(struct machine *machine, enum passage *passage, struct error *err)
{
    const char *share = sandbox_option(machine->sandbox, "share");

    *passage = PASSAGE_9P;
    if (text_equal(share, "virtiofs")) {
        *passage = PASSAGE_VIRTIOFS;
        return find_virtiofsd(machine, err);
    }
    if (text_equal(share, "block")) {
        *passage = PASSAGE_BLOCK;
        machine->sandbox->notice = "with share=block the guest works on a copy of the workspace: "
                                   "its changes there are thrown away";
        return sandbox_find_program("mke2fs", "e2fsprogs", machine->server, err);
    }
    return !share || text_equal(share, "9p") ||
           fail(err, "share is 9p, virtiofs or block, not '%s'", share);
}

static bool read_number(const struct sandbox *sandbox, const char *name, long least, long most,
                        long *number, struct error *err)
{
    const char *text = sandbox_option(sandbox, name);
    char *end;

    if (!text)
        return true;
    *number = strtol(text, &end, 10);
    return (!*end && *number >= least && *number <= most) ||
           fail(err, "%s is a number from %ld to %ld, not '%s'", name, least, most, text);
}

static bool read_switch(const struct sandbox *sandbox, const char *name, bool *is_on,
                        struct error *err)
{
    const char *text = sandbox_option(sandbox, name);

    *is_on = text != NULL;
    return !text || !*text || fail(err, "%s takes no value", name);
}

static bool read_options(struct machine *machine, struct error *err)
{
    const struct sandbox *sandbox = machine->sandbox;
    const char *kernel = sandbox_option(sandbox, "kernel");
    const char *collector = getenv("SYSALIBI_GUEST_PROGRAM");

    machine->memory_mib = MEMORY_MIB;
    machine->processors = 1;
    machine->collector = collector ? collector : "/proc/self/exe";
    return read_number(sandbox, "memory", MEMORY_MIB_MIN, MEMORY_MIB_MAX, &machine->memory_mib,
                       err) &&
           read_number(sandbox, "cpus", 1, PROCESSORS_MAX, &machine->processors, err) &&
           read_switch(sandbox, "kvm", &machine->uses_kvm, err) &&
           read_switch(sandbox, "root", &machine->runs_as_root, err) &&
           guest_kernel_find(&machine->kernel, kernel, err);
}

static enum passage passage_of_folder(const struct sandbox *sandbox,
                                      const struct sandbox_mount *mount, enum passage workspace)
{
    if (mount->kind == MOUNT_READ_ONLY)
        return path_within(mount->target, "/sys") ? PASSAGE_NONE : PASSAGE_9P_READ_ONLY;
    if (text_equal(mount->source, sandbox->workspace) && text_equal(mount->target, mount->source))
        return workspace;
    /* Over 9p, a file that is deleted while open stops working, as temporary ones often are. */
    return is_one_of(mount->target, NAMES("/tmp", "/var/tmp")) &&
                   path_within(mount->source, sandbox->folder)
               ? PASSAGE_MEMORY
               : PASSAGE_9P;
}

static bool choose_passage(const struct sandbox *sandbox, const struct sandbox_mount *mount,
                           enum passage workspace, enum passage *passage, struct error *err)
{
    struct stat status;

    if (mount->kind == MOUNT_SYMLINK)
        *passage = PASSAGE_LINK;
    else if (stat(mount->source, &status) != 0)
        return fail_errno(err, "cannot share %s", mount->source);
    else if (S_ISDIR(status.st_mode))
        *passage = passage_of_folder(sandbox, mount, workspace);
    else if (!S_ISREG(status.st_mode))
        *passage = PASSAGE_NONE;
    else if (mount->kind == MOUNT_WRITABLE)
        return fail(err, "a guest cannot write to the single file %s: share its folder",
                    mount->source);
    else
        *passage = text_equal(mount->source, sandbox->program) ? PASSAGE_PROGRAM : PASSAGE_COPY;
    return true;
}

static bool choose_passages(struct machine *machine, struct error *err)
{
    struct sandbox *sandbox = machine->sandbox;
    enum passage workspace;

    machine->passages = arena_alloc(&sandbox->arena, sandbox->mounts.count, sizeof(enum passage));
    if (!machine->passages)
        return fail_memory(err);
    if (!read_share(machine, &workspace, err))
        return false;
    for (size_t i = 0; i < sandbox->mounts.count; i++) {
        if (!choose_passage(sandbox, &sandbox->mounts.items[i], workspace, &machine->passages[i],
                            err))
            return false;
        if (machine->passages[i] == workspace)
            workspace = PASSAGE_9P; /* should it be shared once more */
    }
    return true;
}

static bool open_channels(struct vm *vm, struct sandbox *sandbox, struct error *err)
{
    int ends[2];

    if (pipe2(vm->reports, O_CLOEXEC | O_NONBLOCK) != 0)
        return fail_errno(err, "cannot make a pipe");
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_errno(err, "cannot make a socket for the events");
    inlet_adopt(&vm->streamed.inlet, ends[0], streamed_listener(sandbox));
    vm->events = ends[1];
    return true;
}

static bool prepare(struct sandbox *sandbox, struct error *err)
{
    struct vm *vm = sandbox->state = arena_alloc(&sandbox->arena, 1, sizeof *vm);

    if (!vm)
        return fail_memory(err);

    struct machine *machine = &vm->machine;

    machine->sandbox = sandbox;
    vm->streamed.inlet.descriptor = vm->events = vm->reports[0] = vm->reports[1] = -1;
    return choose_passages(machine, err) && read_options(machine, err) &&
           find_programs(machine, err) && open_channels(vm, sandbox, err);
}

static _Noreturn void launch(const struct sandbox *sandbox)
{
    struct vm *vm = sandbox->state;
    struct report report = {0};

    prctl(PR_SET_PDEATHSIG, SIGKILL); /* nothing may run on unrecorded */
    spawn_keep_only(vm->events, vm->reports[1]);
    report.ok = machine_run(&vm->machine, vm->events, &report.status, &report.error);
    _exit(write(vm->reports[1], &report, sizeof report) == sizeof report ? 0 : EXIT_FAILURE);
}

static bool outcome(struct sandbox *sandbox, int *status, struct error *err)
{
    const struct vm *vm = sandbox->state;
    struct report report;

    if (read(vm->reports[0], &report, sizeof report) != sizeof report)
        return WIFSIGNALED(*status) || fail(err, "its launcher ended without a word");
    if (!report.ok) {
        *err = report.error;
        return false;
    }
    *status = report.status;
    /* Its status is not the command's, unless a signal from here ended it. */
    return vm->streamed.inlet.receiver.has_subject || WIFSIGNALED(*status) ||
           fail(err, "the collector did not start in the guest");
}

static void release(struct sandbox *sandbox)
{
    struct vm *vm = sandbox->state;

    if (!vm)
        return;

    const int descriptors[] = {vm->events, vm->reports[0], vm->reports[1]};

    for (size_t i = 0; i < COUNT_OF(descriptors); i++) {
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    }
    inlet_close(&vm->streamed.inlet);
}

const struct sandbox_kind vm_sandbox = {
    .name = "vm",
    .summary = "a virtual machine under QEMU, with a kernel of its own",
    .options = NAMES("share", "kernel", "memory", "cpus", "kvm", "root"),
    .inside = &streamed_source,
    .blocks_hooks = true,
    .takes_policy = true,
    .check = check,
    .check_defaults = check_defaults,
    .prepare = prepare,
    .launch = launch,
    .outcome = outcome,
    .release = release,
};
