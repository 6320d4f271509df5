#include "bpf/sandbox/layout.h"

#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bpf/sandbox/private_folder.h"
#include "core/base/folders.h"
#include "core/base/strings.h"

/* All else is absent: other homes, and the sockets under /run and /var among it. */
static const char *const system_paths[] = {
    "/usr",   "/bin",    "/sbin", "/lib", "/lib32",
    "/lib64", "/libx32", "/etc",  "/opt", "/sys/devices/system/cpu",
};

/* These would name the host's folders and sockets. */
static const char *const *const host_variables =
    NAMES("HOME=", "PWD=", "OLDPWD=", "TMPDIR=", "XDG_RUNTIME_DIR=", "XDG_CONFIG_HOME=",
          "XDG_DATA_HOME=", "XDG_STATE_HOME=", "XDG_CACHE_HOME=", "SSH_AUTH_SOCK=",
          "DBUS_SESSION_BUS_ADDRESS=", "SYSALIBI_CASE=");

/* NULL, with errno set, if it does not exist. */
static const char *resolve(struct sandbox *sandbox, const char *path)
{
    char resolved[PATH_MAX];

    return path && realpath(path, resolved) ? arena_text(&sandbox->arena, resolved) : NULL;
}

static const char *resolve_folder(struct sandbox *sandbox, const char *path)
{
    return resolve(sandbox, arena_printf(&sandbox->arena, "%s/", path));
}

/* Keeps a folder before what is mounted in it, and the later of two at one path on top. */
static bool add_mount(struct sandbox *sandbox, struct sandbox_mount mount, struct error *err)
{
    if (!mount.source || !mount.target || !ARRAY_PUSH(&sandbox->mounts))
        return fail_memory(err);

    struct sandbox_mount *mounts = sandbox->mounts.items;
    size_t at = sandbox->mounts.count - 1;

    for (; at > 0 && strcmp(mounts[at - 1].target, mount.target) > 0; at--)
        mounts[at] = mounts[at - 1];
    mounts[at] = mount;
    return true;
}

static const struct sandbox_mount *mount_holding(const struct sandbox *sandbox, const char *path)
{
    for (size_t i = sandbox->mounts.count; i-- > 0;) {
        if (path_within(path, sandbox->mounts.items[i].target))
            return &sandbox->mounts.items[i];
    }
    return NULL;
}

/* A guest can make up a path, and these could lead around a cover or out of a mount. */
static bool has_detour(const char *path)
{
    return strstr(path, "/../") || strstr(path, "/./") || strstr(path, "//");
}

bool sandbox_host_path(const struct sandbox *sandbox, const char *path, struct buf *out)
{
    const struct sandbox_mount *mount = mount_holding(sandbox, path);

    if (!mount || mount->kind == MOUNT_SYMLINK || has_detour(path))
        return false;
    buf_printf(out, "%s%s", mount->source, path + strlen(mount->target));
    return !out->failed;
}

bool sandbox_can_write(const struct sandbox *sandbox, const char *host_path)
{
    for (size_t i = 0; i < sandbox->mounts.count; i++) {
        const struct sandbox_mount *mount = &sandbox->mounts.items[i];

        if (mount->kind == MOUNT_WRITABLE && path_within(host_path, mount->source))
            return true;
    }
    return false;
}

static const char *make_folder(struct sandbox *sandbox, const char *name, struct error *err)
{
    const char *path = sandbox_file(sandbox, name);

    if (path && mkdir(path, S_IRWXU) == 0)
        return path;
    error_set_errno(err, "cannot make %s in %s", name, sandbox->folder);
    return NULL;
}

static bool add_private(struct sandbox *sandbox, const char *name, const char *target,
                        struct error *err)
{
    const char *source = make_folder(sandbox, name, err);

    return source &&
           add_mount(sandbox, (struct sandbox_mount){MOUNT_WRITABLE, source, target}, err);
}

bool layout_add_system(struct sandbox *sandbox, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(system_paths); i++) {
        struct sandbox_mount mount = {MOUNT_READ_ONLY, system_paths[i], system_paths[i]};
        char link[PATH_MAX];
        ssize_t length = readlink(mount.source, link, sizeof link);

        if (access(mount.source, F_OK) != 0)
            continue;
        if (length > 0) {
            mount.kind = MOUNT_SYMLINK;
            mount.source = arena_copy(&sandbox->arena, link, (size_t)length);
        }
        if (!add_mount(sandbox, mount, err))
            return false;
    }
    return true;
}

static bool add_system(struct sandbox *sandbox, struct error *err)
{
    return layout_add_system(sandbox, err) && add_private(sandbox, "tmp", "/tmp", err) &&
           add_private(sandbox, "var-tmp", "/var/tmp", err);
}

static bool add_home(struct sandbox *sandbox, struct error *err)
{
    const char *named = getenv("HOME");

    if (!starts_with(named, "/") || text_equal(named, "/"))
        return fail(err, "HOME must name a folder other than /, where the private home will be");
    sandbox->home = resolve(sandbox, named);
    if (!sandbox->home)
        sandbox->home = named;
    if (!sandbox->plan.home)
        return add_private(sandbox, "home", sandbox->home, err);

    const char *source = resolve_folder(sandbox, sandbox->plan.home);

    if (!source)
        return fail_errno(err, "cannot use %s as the home", sandbox->plan.home);
    return add_mount(sandbox, (struct sandbox_mount){MOUNT_WRITABLE, source, sandbox->home}, err);
}

static bool add_workspace(struct sandbox *sandbox, struct error *err)
{
    const char *named = sandbox->plan.workspace ? sandbox->plan.workspace : ".";
    const char *path = resolve_folder(sandbox, named);

    if (!path)
        return fail_errno(err, "cannot use %s as the workspace", named);
    if (text_equal(path, "/") || text_equal(path, sandbox->home))
        return fail(err,
                    "%s cannot be the workspace, as a sandbox is there to protect it: name a "
                    "folder with --workspace",
                    path);
    sandbox->workspace = path;
    return add_mount(sandbox, (struct sandbox_mount){MOUNT_WRITABLE, path, path}, err);
}

/* A launcher would make them open to all, and the folder of the hooks' socket must not be. */
static bool make_folders_above(struct sandbox *sandbox, const char *target, struct error *err)
{
    struct buf path = {0};
    bool ok = !sandbox_host_path(sandbox, target, &path) ||
              !path_within(buf_text(&path), sandbox->folder) ||
              make_parent_folders(buf_text(&path), err);

    buf_free(&path);
    return ok;
}

/* The path as it was named, so that a link such as ~/.local/bin/claude is found where it was. */
static const char *place_of(struct sandbox *sandbox, const struct share *share, const char *source)
{
    if (share->seen_as)
        return share->seen_as;

    char *named = arena_text(&sandbox->arena, share->path);

    if (!starts_with(named, "/"))
        return source;
    path_normalize(named);

    const struct sandbox_mount *holder = mount_holding(sandbox, named);
    bool link_is_visible =
        holder && (holder->kind == MOUNT_SYMLINK || text_equal(holder->source, holder->target));

    return link_is_visible ? source : named;
}

static bool add_share(struct sandbox *sandbox, const struct share *share, struct error *err)
{
    struct sandbox_mount mount = {.kind = share->writable ? MOUNT_WRITABLE : MOUNT_READ_ONLY,
                                  .source = resolve(sandbox, share->path)};

    if (!mount.source)
        return fail_errno(err, "cannot share %s", share->path);
    if (text_equal(mount.source, "/"))
        return fail(err, "cannot share /: name the folders that are needed");
    mount.target = place_of(sandbox, share, mount.source);
    return make_folders_above(sandbox, mount.target, err) && add_mount(sandbox, mount, err);
}

static bool add_shares(struct sandbox *sandbox, struct error *err)
{
    const char *resolver = resolve(sandbox, "/etc/resolv.conf");

    sandbox->program = resolve(sandbox, "/proc/self/exe");
    if (!sandbox->program)
        return fail_errno(err, "cannot find this program's own file");
    for (size_t i = 0; i < sandbox->plan.share_count; i++) {
        if (!add_share(sandbox, &sandbox->plan.shares[i], err))
            return false;
    }
    /* It is often a link into /run. */
    if (sandbox->plan.network && resolver && !mount_holding(sandbox, resolver) &&
        !add_share(sandbox, &(struct share){.path = resolver}, err))
        return false;
    return add_share(sandbox, &(struct share){.path = sandbox->program}, err);
}

/* Covers the path wherever the mount of a folder above it would show it. */
static bool hide(struct sandbox *sandbox, const char *named, struct error *err)
{
    const char *path = resolve(sandbox, named);
    struct stat status;

    if (!path || stat(path, &status) != 0)
        return true;

    const char *cover = sandbox_file(sandbox, S_ISDIR(status.st_mode) ? "no-folder" : "no-file");

    /* A cover sorts after the mount that it lies in, so none is passed over. */
    for (size_t i = 0; i < sandbox->mounts.count; i++) {
        const struct sandbox_mount *mount = &sandbox->mounts.items[i];

        if (mount->kind == MOUNT_SYMLINK || !path_within(path, mount->source) ||
            (S_ISDIR(status.st_mode) && text_equal(path, mount->source)))
            continue;

        const char *target =
            arena_printf(&sandbox->arena, "%s%s", mount->target, path + strlen(mount->source));

        if (mount_holding(sandbox, target) == mount &&
            !add_mount(sandbox, (struct sandbox_mount){MOUNT_READ_ONLY, cover, target}, err))
            return false;
    }
    return true;
}

static bool add_covers(struct sandbox *sandbox, struct error *err)
{
    const struct passwd *user = getpwuid(getuid());
    const char *empty_file = sandbox_file(sandbox, "no-file");

    if (!make_folder(sandbox, "no-folder", err))
        return false;
    if (!empty_file || mknod(empty_file, S_IFREG | S_IRUSR, 0) != 0)
        return fail_errno(err, "cannot make a file in %s", sandbox->folder);
    for (const char *const *path = sandbox->plan.hidden; path && *path; path++) {
        if (!hide(sandbox, *path, err))
            return false;
    }
    return (!user || hide(sandbox, user->pw_dir, err)) && hide(sandbox, sandbox->folder, err);
}

static bool is_host_variable(const char *variable)
{
    for (const char *const *start = host_variables; *start; start++) {
        if (starts_with(variable, *start))
            return true;
    }
    return false;
}

static bool make_environment(struct sandbox *sandbox, struct error *err)
{
    char *const *given = sandbox->plan.environment ? sandbox->plan.environment : environ;
    size_t count = 0;

    while (given[count])
        count++;

    char **kept = arena_alloc(&sandbox->arena, count + 3, sizeof *kept);

    if (!kept)
        return fail_memory(err);
    sandbox->environment = kept;
    *kept++ = arena_printf(&sandbox->arena, "HOME=%s", sandbox->home);
    *kept++ = arena_printf(&sandbox->arena, "PWD=%s", sandbox->workspace);
    for (; *given; given++) {
        if (!is_host_variable(*given))
            *kept++ = *given;
    }
    return true;
}

bool layout_make(struct sandbox *sandbox, struct error *err)
{
    return private_folder_make(sandbox, err) && add_system(sandbox, err) &&
           add_home(sandbox, err) && add_workspace(sandbox, err) && add_shares(sandbox, err) &&
           add_covers(sandbox, err) && make_environment(sandbox, err) &&
           (!sandbox->arena.failed || fail_memory(err));
}
