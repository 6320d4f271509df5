/* QEMU's command line, and the programs that serve the workspace to it. */
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf/sandbox/vm/guest.h"
#include "bpf/sandbox/vm/machine.h"
#include "bpf/stream/transport.h"
#include "core/base/strings.h"

/* A panic ends the machine. */
#define KERNEL_LINE "console=ttyS0 loglevel=1 panic=-1 reboot=t cryptomgr.notests"

/* Emulation has no speculation to defend against, and a busy host skews its TSC's rate. */
#define EMULATED_LINE KERNEL_LINE " mitigations=off no_timer_check noreplace-smp clocksource=hpet"

static const char *const *const on_kvm =
    NAMES("-accel", "kvm", "-cpu", "host", "-append", KERNEL_LINE);
static const char *const *const emulated =
    NAMES("-accel", "tcg", "-cpu", "Nehalem", "-append", (EMULATED_LINE));

#define DISK_BLOCK (4 * KIB)
#define DISK_ROOM (1024 * MIB)

#define WORD(sandbox, ...) arena_printf(&(sandbox)->arena, __VA_ARGS__)

/* It gets a session of its own, since the terminal's signals are for the command. */
static pid_t spawn(struct sandbox *sandbox, const char *const *words, int log, struct error *err)
{
    pid_t parent = getpid();
    pid_t pid = sandbox->arena.failed ? -1 : fork();

    if (pid < 0)
        error_set_errno(err, "cannot start %s", words[0]);
    if (pid != 0)
        return pid;

    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && setsid() >= 0 &&
        dup2(nothing, STDIN_FILENO) >= 0 && dup2(log, STDOUT_FILENO) >= 0 &&
        dup2(log, STDERR_FILENO) >= 0)
        execv(words[0], (char *const *)words);
    perror(words[0]);
    _exit(1);
}

/* Has the programs that are started from now on inherit it. */
static int handed_down(int descriptor)
{
    fcntl(descriptor, F_SETFD, 0);
    return descriptor;
}

/* A comma would end the value, in the options of QEMU and virtiofsd. `escape` goes before it. */
static const char *option_value(struct sandbox *sandbox, const char *text, char escape)
{
    char *value = arena_alloc(&sandbox->arena, strlen(text) + 1, 2);

    for (char *end = value; end && *text; *end++ = *text++) {
        if (*text == ',' || *text == escape)
            *end++ = escape;
    }
    return value ? value : "";
}

static void add_9p(struct sandbox *sandbox, size_t index)
{
    const struct sandbox_mount *mount = &sandbox->mounts.items[index];
    const char *share =
        WORD(sandbox, "local,security_model=none,multidevs=remap,mount_tag=" MOUNT_TAG ",path=%s%s",
             index, option_value(sandbox, mount->source, ','),
             mount->kind == MOUNT_READ_ONLY ? ",readonly=on" : "");

    sandbox_add_words(sandbox, NAMES("-virtfs", share));
}

static bool serve_virtiofs(const struct machine *machine, const char *address, const char *folder,
                           int log, struct error *err)
{
    struct sandbox *sandbox = machine->sandbox;
    bool listens;
    int listener = transport_open(address, &listens, err);

    if (listener < 0)
        return false;

    const char *options =
        WORD(sandbox, "source=%s,log_level=err", option_value(sandbox, folder, '\\'));
    const char *socket = WORD(sandbox, "--fd=%d", handed_down(listener));
    pid_t server = spawn(sandbox, NAMES(machine->server, socket, "-o", options), log, err);

    close(listener);
    return server > 0;
}

static bool add_virtiofs(const struct machine *machine, size_t index, int log, struct error *err)
{
    struct sandbox *sandbox = machine->sandbox;
    const char *address = WORD(sandbox, "unix:%s/virtiofs", sandbox->folder);

    if (!address)
        return fail_memory(err);
    if (!serve_virtiofs(machine, address, sandbox->workspace, log, err))
        return false;

    int connection = transport_connect(address, err);

    if (connection < 0)
        return false;
    sandbox_add_words(
        sandbox,
        NAMES("-object",
              WORD(sandbox, "memory-backend-memfd,id=ram,size=%ldM,share=on", machine->memory_mib),
              "-machine", "memory-backend=ram", "-chardev",
              WORD(sandbox, "socket,id=fs,fd=%d", handed_down(connection)), "-device",
              WORD(sandbox, "vhost-user-fs-pci,chardev=fs,tag=" MOUNT_TAG, index)));
    return true;
}

/* Ample for the folder's files, their inodes and what the command adds. The image is sparse. */
static size_t disk_size(const char *folder)
{
    char *const roots[] = {(char *)folder, NULL};
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    size_t size = DISK_ROOM;

    if (!tree)
        return size;
    for (const FTSENT *entry = fts_read(tree); entry; entry = fts_read(tree))
        size +=
            4 * DISK_BLOCK + (entry->fts_info == FTS_F ? 2 * (size_t)entry->fts_statp->st_size : 0);
    fts_close(tree);
    return size;
}

static bool add_disk(const struct machine *machine, int log, struct error *err)
{
    struct sandbox *sandbox = machine->sandbox;
    const char *image = sandbox_file(sandbox, "workspace.img");
    const char *owner = WORD(sandbox, "root_owner=%u:%u", getuid(), getgid());
    const char *size = WORD(sandbox, "%zuk", disk_size(sandbox->workspace) / KIB);
    pid_t maker = spawn(sandbox,
                        NAMES(machine->server, "-q", "-t", "ext4", "-O", "^has_journal", "-m", "0",
                              "-E", owner, "-d", sandbox->workspace, image, size),
                        log, err);
    int status;

    if (maker < 0)
        return false;
    if (TEMP_FAILURE_RETRY(waitpid(maker, &status, 0)) != maker || status != 0)
        return fail(err, "cannot copy the workspace to a disk");
    sandbox_add_words(sandbox,
                      NAMES("-drive", WORD(sandbox, "if=virtio,format=raw,cache=unsafe,file=%s",
                                           option_value(sandbox, image, ','))));
    return true;
}

static bool add_mounts(const struct machine *machine, int log, struct error *err)
{
    for (size_t i = 0; i < machine->sandbox->mounts.count; i++) {
        enum passage passage = machine->passages[i];

        if (passage == PASSAGE_9P || passage == PASSAGE_9P_READ_ONLY)
            add_9p(machine->sandbox, i);
        if ((passage == PASSAGE_VIRTIOFS && !add_virtiofs(machine, i, log, err)) ||
            (passage == PASSAGE_BLOCK && !add_disk(machine, log, err)))
            return false;
    }
    return true;
}

static void add_port(struct sandbox *sandbox, const char *number, int socket)
{
    const char *backend = WORD(sandbox, "socket,id=port%s,fd=%d", number, handed_down(socket));

    sandbox_add_words(sandbox,
                      NAMES("-chardev", backend, "-device",
                            WORD(sandbox, "virtserialport,chardev=port%s,nr=%s", number, number)));
}

pid_t qemu_start(const struct machine *machine, const struct machine_files *files,
                 struct error *err)
{
    struct sandbox *sandbox = machine->sandbox;

    sandbox->launcher.count = 0; /* it was ended while empty */
    sandbox_add_words(sandbox,
                      NAMES(machine->qemu, "-nodefaults", "-no-user-config", "-no-reboot",
                            "-sandbox", "on,spawn=deny", "-display", "none", "-serial", "stdio"));
    sandbox_add_words(sandbox, machine->uses_kvm ? on_kvm : emulated);
    sandbox_add_words(sandbox, NAMES("-m", WORD(sandbox, "%ld", machine->memory_mib), "-smp",
                                     WORD(sandbox, "%ld", machine->processors)));
    sandbox_add_words(sandbox,
                      NAMES("-kernel", machine->kernel.image, "-initrd",
                            WORD(sandbox, "/proc/self/fd/%d", handed_down(files->initramfs))));
    /* The first device, since its ports are named by its place. */
    sandbox_add_words(sandbox, NAMES("-device", "virtio-serial-pci,max_ports=3"));
    add_port(sandbox, GUEST_CONSOLE_PORT, files->console);
    add_port(sandbox, GUEST_EVENTS_PORT, files->events);
    if (!add_mounts(machine, files->log, err))
        return -1;
    if (sandbox->plan.network)
        sandbox_add_words(sandbox, NAMES("-netdev", "user,id=net", "-device",
                                         "virtio-net-pci,netdev=net,romfile="));
    sandbox->arena.failed |= !ARRAY_PUSH(&sandbox->launcher);
    return spawn(sandbox, sandbox->launcher.items, files->log, err);
}
