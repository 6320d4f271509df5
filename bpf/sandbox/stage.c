#include "bpf/sandbox/stage.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bpf/sandbox/idmap.h"
#include "core/base/strings.h"

/* Covered only in the stage's own namespace. */
#define STAGE "/tmp"
#define VIEWS STAGE "/views"
#define EMPTY VIEWS "/empty"
#define SHARED_MEMORY VIEWS "/shm"
#define OWN_MOUNTS "/proc/self/ns/mnt"

#define BYTES_PER_INODE 4096

#define FOLDERS_OF(name) VIEWS "/" name ".upper", VIEWS "/" name ".work", VIEWS "/" name

static const struct layer {
    const char *lower, *upper, *work, *view;
} layers[LAYER_COUNT] = {
    [LAYER_ROOT] = {STAGE "/root", FOLDERS_OF("root")},
    [LAYER_WORKSPACE] = {STAGE "/workspace", FOLDERS_OF("workspace")},
    [LAYER_USR] = {"/usr", FOLDERS_OF("usr")},
    [LAYER_ETC] = {"/etc", FOLDERS_OF("etc")},
};

static bool make_folder(const char *path, struct error *err)
{
    return (mkdir(path, 0755) == 0 && chmod(path, 0755) == 0 &&
            chown(path, JAIL_ID, JAIL_ID) == 0) ||
           fail_errno(err, "cannot make a folder for the sandbox");
}

static bool mount_memory(const char *path, const char *options, struct error *err)
{
    return mount("sysalibi", path, "tmpfs", MS_NOSUID | MS_NODEV, options) == 0 ||
           fail_errno(err, "cannot mount a tmpfs for the sandbox");
}

static bool open_source(const char *given, char resolved[PATH_MAX], int *source, struct error *err)
{
    if (!realpath(given, resolved) || (*source = open(resolved, O_RDONLY | O_CLOEXEC)) < 0)
        return fail_errno(err, "cannot open %s", given);
    return !text_equal(resolved, "/") ||
           fail(err, "this machine's own root is not for a sandbox: give a copy or an image");
}

static bool place_source(int source, const char *lower, struct error *err)
{
    struct stat status;

    if (fstat(source, &status) != 0)
        return fail_errno(err, "cannot examine it");
    if (!make_folder(lower, err))
        return false;
    if (!S_ISDIR(status.st_mode))
        return jail_unpack(source, lower, err);
    return idmap_mount(source, JAIL_ID, lower) || jail_copy(source, lower, err);
}

static bool fill_namespace(struct stage *stage, const char *const given[GIVEN_LAYERS],
                           struct error *err)
{
    int sources[GIVEN_LAYERS] = {-1, -1};
    bool ok = mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 ||
              fail_errno(err, "cannot keep the sandbox's mounts private");

    for (size_t i = 0; ok && i < GIVEN_LAYERS; i++)
        ok = !given[i] || open_source(given[i], stage->sources[i], &sources[i], err);
    ok = ok && mount_memory(STAGE, "mode=755", err) && make_folder(VIEWS, err);
    for (size_t i = 0; i < GIVEN_LAYERS; i++) {
        if (sources[i] < 0)
            continue;
        if (ok && !place_source(sources[i], layers[i].lower, err))
            ok = fail_within(err, "%s", given[i]);
        close(sources[i]);
    }
    for (size_t i = GIVEN_LAYERS; !given[LAYER_ROOT] && i < LAYER_COUNT; i++)
        snprintf(stage->sources[i], PATH_MAX, "%s", layers[i].lower);
    return ok && ((stage->mounts = open(OWN_MOUNTS, O_RDONLY | O_CLOEXEC)) >= 0 ||
                  fail_errno(err, "cannot open " OWN_MOUNTS));
}

bool stage_prepare(struct stage *stage, const char *const sources[GIVEN_LAYERS], struct error *err)
{
    int mounts = open(OWN_MOUNTS, O_RDONLY | O_CLOEXEC);
    int folder = open(".", O_PATH | O_CLOEXEC);
    bool ok;

    *stage = (struct stage){.mounts = -1};
    if (mounts < 0 || folder < 0 || unshare(CLONE_NEWNS) != 0) {
        ok = fail_errno(err, "cannot make a mount namespace");
    } else {
        ok = fill_namespace(stage, sources, err);
        if (setns(mounts, CLONE_NEWNS) != 0 || fchdir(folder) != 0)
            ok = fail_errno(err, "cannot leave the sandbox's mount namespace");
    }
    if (mounts >= 0)
        close(mounts);
    if (folder >= 0)
        close(folder);
    return ok;
}

bool stage_enter(const struct stage *stage, struct error *err)
{
    return (setns(stage->mounts, CLONE_NEWNS) == 0 && unshare(CLONE_NEWNS) == 0) ||
           fail_errno(err, "cannot enter the sandbox's mount namespace");
}

static bool mount_overlay(const struct layer *layer, struct error *err)
{
    char options[256];

    snprintf(options, sizeof options, "lowerdir=%s,upperdir=%s,workdir=%s,redirect_dir=on",
             layer->lower, layer->upper, layer->work);
    return make_folder(layer->upper, err) && make_folder(layer->work, err) &&
           (mount("sysalibi", layer->view, "overlay", MS_NOSUID | MS_NODEV, options) == 0 ||
            fail_errno(err, "cannot mount a copy-on-write view (overlayfs)"));
}

static const char *view_of(const struct stage *stage, enum layer_kind kind)
{
    return *stage->sources[kind] ? layers[kind].view : NULL;
}

bool stage_open_views(const struct stage *stage, int64_t disk, struct jail_plan *plan,
                      struct error *err)
{
    char options[96];

    snprintf(options, sizeof options, "mode=755,size=%" PRId64 ",nr_inodes=%" PRId64, disk,
             disk / BYTES_PER_INODE);
    if (!mount_memory(VIEWS, options, err) || !make_folder(EMPTY, err) ||
        !make_folder(SHARED_MEMORY, err))
        return false;
    for (size_t i = 0; i < LAYER_COUNT; i++) {
        if (!make_folder(layers[i].view, err) ||
            (*stage->sources[i] && !mount_overlay(&layers[i], err)))
            return false;
    }
    plan->root = layers[LAYER_ROOT].view;
    plan->usr = view_of(stage, LAYER_USR);
    plan->etc = view_of(stage, LAYER_ETC);
    plan->shared_memory = SHARED_MEMORY;
    plan->workspace = view_of(stage, LAYER_WORKSPACE);
    return true;
}

static bool hide_in_view(const char *view, const char *below)
{
    char path[PATH_MAX];

    errno = ENAMETOOLONG;
    if (snprintf(path, sizeof path, "%s%s", view, below) >= PATH_MAX)
        return false;
    if (unlink(path) == 0 || errno == ENOENT)
        return true;
    return errno == EISDIR && mount(EMPTY, path, NULL, MS_BIND, NULL) == 0;
}

bool stage_hide(const struct stage *stage, const char *path, struct error *err)
{
    for (size_t i = 0; i < LAYER_COUNT; i++) {
        const char *source = stage->sources[i];

        if (!*source || !path_within(path, source))
            continue;
        if (text_equal(path, source))
            return fail(err, "%s must stay hidden from the sandbox: give another folder", path);
        if (!hide_in_view(layers[i].view, path + strlen(source)))
            return fail_errno(err, "cannot hide %s from the sandbox", path);
    }
    return true;
}

void stage_close_views(void)
{
    umount2(VIEWS, MNT_DETACH);
}
