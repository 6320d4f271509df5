/* bubblewrap: namespaces of the host's kernel, so the probes see all. */
#include "bpf/sandbox/bwrap.h"

#include "bpf/sandbox/entry.h"
#include "bpf/sandbox/kinds.h"
#include "bpf/sandbox/programs.h"
#include "core/base/strings.h"

#define PROGRAM "bwrap"
#define PACKAGE "bubblewrap"

static const char *const mount_flags[] = {
    [MOUNT_READ_ONLY] = "--ro-bind",
    [MOUNT_WRITABLE] = "--bind",
    [MOUNT_SYMLINK] = "--symlink",
};

static bool check(struct error *err)
{
    return sandbox_has_program(PROGRAM, PACKAGE, err);
}

bool bwrap_begin(struct sandbox *sandbox, struct error *err)
{
    if (!sandbox_add_program(sandbox, PROGRAM, PACKAGE, err))
        return false;
    sandbox_add_words(sandbox, NAMES("--unshare-all", "--cap-drop", "ALL"));
    if (sandbox->plan.network)
        sandbox_add_words(sandbox, NAMES("--share-net"));
    return true;
}

void bwrap_add_mounts(struct sandbox *sandbox)
{
    sandbox_add_words(sandbox, NAMES("--proc", "/proc", "--dev", "/dev"));
    /* Root may change the kernel's settings even with no capabilities. */
    sandbox_add_words(sandbox, NAMES("--ro-bind", "/proc/sys", "/proc/sys"));
    for (size_t i = 0; i < sandbox->mounts.count; i++) {
        const struct sandbox_mount *mount = &sandbox->mounts.items[i];

        sandbox_add_words(sandbox, NAMES(mount_flags[mount->kind], mount->source, mount->target));
    }
}

static bool prepare(struct sandbox *sandbox, struct error *err)
{
    if (!bwrap_begin(sandbox, err))
        return false;
    sandbox_add_words(sandbox, NAMES("--as-pid-1"));
    bwrap_add_mounts(sandbox);
    sandbox_add_words(sandbox, NAMES("--remount-ro", "/", "--chdir", sandbox->workspace, "--",
                                     sandbox->program, ENTRY_WORD));
    return true;
}

const struct sandbox_kind bwrap_sandbox = {
    .name = "bwrap",
    .summary = "bubblewrap's namespaces",
    .uses_entry = true,
    .check = check,
    .prepare = prepare,
};
