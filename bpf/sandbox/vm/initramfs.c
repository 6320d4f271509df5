/* The archive that the guest starts from, in the "newc" format of cpio. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bpf/sandbox/vm/guest.h"
#include "bpf/sandbox/vm/machine.h"
#include "core/base/embed.h"
#include "core/base/files.h"
#include "core/base/strings.h"
#include "core/model/event.h"

EMBED_FILE(init_script, "bpf/sandbox/vm/init.sh");

/* A copy is of what the user could read, and may be a program. */
#define FILE_MODE 0555

/* The functions of init.sh. */
static const char *const mounters[] = {
    [PASSAGE_9P] = "share_9p",
    [PASSAGE_9P_READ_ONLY] = "share_9p_read_only",
    [PASSAGE_VIRTIOFS] = "share_virtiofs",
    [PASSAGE_BLOCK] = "share_block",
    [PASSAGE_MEMORY] = "share_memory",
    [PASSAGE_LINK] = "share_link",
    [PASSAGE_COPY] = "share_copy",
    [PASSAGE_PROGRAM] = "share_program",
};

/* Names and contents start at multiples of four bytes. */
static bool align(int archive)
{
    off_t size = lseek(archive, 0, SEEK_CUR);

    return size >= 0 && write_all(archive, (struct bytes){"\0\0\0", (size_t)(-size & 3)});
}

/* Its numbers: inode, mode, owner, group, links, time, size, two devices, name's size, sum. */
static bool add_header(int archive, const char *name, mode_t mode, size_t size)
{
    return align(archive) &&
           dprintf(archive, "070701%08X%08X%016X%08X%08X%08zX%032X%08zX%08X%s%c", 0, mode, 0, 1, 0,
                   size, 0, strlen(name) + 1, 0, name, '\0') > 0 &&
           align(archive);
}

static bool add_bytes(int archive, const char *name, mode_t type, struct bytes bytes,
                      struct error *err)
{
    return (add_header(archive, name, type | S_IRWXU, bytes.size) && write_all(archive, bytes)) ||
           fail_errno(err, "cannot make the guest's initramfs");
}

static bool add_buffer(int archive, const char *name, struct buf *contents, struct error *err)
{
    bool ok = contents->failed ? fail_memory(err)
                               : add_bytes(archive, name, S_IFREG, buf_bytes(contents), err);

    buf_free(contents);
    return ok;
}

static bool add_file(int archive, const char *name, const char *path, struct error *err)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    bool ok = file >= 0 && fstat(file, &status) == 0 &&
              add_header(archive, name, S_IFREG | FILE_MODE, (size_t)status.st_size);

    for (off_t done = 0; ok && done < status.st_size;)
        ok = sendfile(archive, file, &done, (size_t)(status.st_size - done)) > 0;
    if (!ok)
        error_set_errno(err, "cannot copy %s for the guest", path);
    if (file >= 0)
        close(file);
    return ok;
}

static bool has_passage(const struct machine *machine, enum passage passage)
{
    for (size_t i = 0; i < machine->sandbox->mounts.count; i++) {
        if (machine->passages[i] == passage)
            return true;
    }
    return false;
}

static bool list_modules(const struct machine *machine, struct module_files *files,
                         struct error *err)
{
    const struct {
        bool is_needed;
        const char *const *names;
    } groups[] = {
        {true, NAMES("virtio_pci", "virtio_console", "9p", "9pnet_virtio")},
        {has_passage(machine, PASSAGE_VIRTIOFS), NAMES("virtiofs")},
        {has_passage(machine, PASSAGE_BLOCK), NAMES("virtio_blk", "crc32c_generic", "ext4")},
        {machine->sandbox->plan.network, NAMES("virtio_net")},
    };

    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        if (groups[i].is_needed && !guest_kernel_list_modules(&machine->kernel, groups[i].names,
                                                              files, &machine->sandbox->arena, err))
            return false;
    }
    return true;
}

static bool add_modules(int archive, const struct machine *machine, struct error *err)
{
    struct module_files files = {0};
    bool ok = list_modules(machine, &files, err) &&
              add_bytes(archive, "modules", S_IFDIR, (struct bytes){0}, err);

    for (size_t i = 0; ok && i < files.count; i++) {
        char name[PATH_MAX];

        snprintf(name, sizeof name, "modules/%02zu-%s", i, path_leaf(files.items[i]));
        ok = add_file(archive, name, files.items[i], err);
    }
    ARRAY_FREE(&files);
    return ok;
}

static void add_word(struct buf *script, const char *word)
{
    buf_add_char(script, ' ');
    argv_format(script, (struct bytes){word, strlen(word) + 1});
}

static bool add_plan(int archive, const struct machine *machine, struct error *err)
{
    const struct sandbox *sandbox = machine->sandbox;
    struct buf plan = {0};

    for (size_t i = 0; i < sandbox->mounts.count; i++) {
        const struct sandbox_mount *mount = &sandbox->mounts.items[i];
        enum passage passage = machine->passages[i];
        char tag[NAME_MAX];

        if (passage == PASSAGE_NONE)
            continue;
        snprintf(tag, sizeof tag, MOUNT_TAG, i);
        if (passage == PASSAGE_COPY && !add_file(archive, tag, mount->source, err)) {
            buf_free(&plan);
            return false;
        }
        buf_add_text(&plan, mounters[passage]);
        add_word(&plan, mount->target);
        add_word(&plan, passage == PASSAGE_LINK ? mount->source : tag);
        buf_add_char(&plan, '\n');
    }
    if (sandbox->plan.network)
        buf_add_text(&plan, "connect\n");
    return add_buffer(archive, "plan", &plan, err);
}

/* As the collector's flags. Returns how many words they are. */
static uint32_t add_policy(struct buf *out, const struct policy *policy)
{
    uint32_t count = policy && policy->report_only ? pack_words(out, NAMES("--report-only")) : 0;

    for (size_t i = 0; policy && i < policy->count; i++) {
        buf_add_text(out, "--");
        count += pack_words(out, NAMES(policy->items[i].word, policy->items[i].target));
    }
    return count;
}

static bool add_orders(int archive, const struct machine *machine, struct error *err)
{
    struct guest_orders orders = {
        .uid = machine->runs_as_root ? 0 : getuid(),
        .gid = machine->runs_as_root ? 0 : getgid(),
        .keeps_capabilities = machine->runs_as_root,
    };
    struct buf out = {0};
    char user[32];

    snprintf(user, sizeof user, "%u:%u", orders.uid, orders.gid);
    memcpy(orders.is_terminal, machine->is_terminal, sizeof orders.is_terminal);
    buf_add(&out, &orders, sizeof orders);
    pack_words(&out, NAMES(machine->sandbox->workspace));
    orders.word_count =
        pack_words(&out, NAMES("collect", "--to", (GUEST_PORT(GUEST_EVENTS_PORT)), "--user", user));
    orders.word_count += add_policy(&out, machine->sandbox->plan.policy);
    orders.word_count += pack_words(&out, NAMES("--"));
    orders.word_count += pack_words(&out, (const char *const *)machine->sandbox->plan.argv);
    orders.variable_count = pack_words(&out, (const char *const *)machine->sandbox->environment);
    if (!out.failed)
        memcpy(out.data, &orders, sizeof orders);
    return add_buffer(archive, "orders", &out, err);
}

int initramfs_make(const struct machine *machine, struct error *err)
{
    int archive = memfd_create("initramfs", MFD_CLOEXEC);

    if (archive < 0) {
        error_set_errno(err, "cannot make the guest's initramfs");
        return -1;
    }
    if (add_bytes(archive, "bin", S_IFDIR, (struct bytes){0}, err) &&
        add_file(archive, "bin/busybox", machine->busybox, err) &&
        add_bytes(archive, "bin/sh", S_IFLNK, bytes_of("busybox"), err) &&
        add_bytes(archive, "init", S_IFREG, init_script(), err) &&
        add_file(archive, "sysalibi", machine->collector, err) &&
        add_modules(archive, machine, err) && add_plan(archive, machine, err) &&
        add_orders(archive, machine, err) &&
        add_bytes(archive, "TRAILER!!!", 0, (struct bytes){0}, err))
        return archive;
    close(archive);
    return -1;
}
