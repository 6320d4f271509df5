#include "bpf/sandbox/oci.h"

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "core/base/folders.h"
#include "core/base/strings.h"

/* All of the configuration that is the same for every sandbox. */
static const char common[] =
    "{\"ociVersion\": \"1.0.2\","
    " \"root\": {\"path\": \"root\", \"readonly\": true},"
    " \"mounts\": ["
    "  {\"destination\": \"/proc\", \"type\": \"proc\", \"source\": \"proc\"},"
    "  {\"destination\": \"/dev\", \"type\": \"tmpfs\", \"source\": \"tmpfs\","
    "   \"options\": [\"nosuid\", \"mode=755\"]},"
    "  {\"destination\": \"/dev/pts\", \"type\": \"devpts\", \"source\": \"devpts\","
    "   \"options\": [\"nosuid\", \"noexec\", \"newinstance\", \"ptmxmode=0666\", \"mode=0620\"]},"
    "  {\"destination\": \"/dev/shm\", \"type\": \"tmpfs\", \"source\": \"shm\","
    "   \"options\": [\"nosuid\", \"nodev\", \"mode=1777\"]}],"
    " \"linux\": {"
    "  \"namespaces\": [{\"type\": \"pid\"}, {\"type\": \"ipc\"}, {\"type\": \"uts\"},"
    "                   {\"type\": \"mount\"}],"
    "  \"readonlyPaths\": [\"/proc/bus\", \"/proc/fs\", \"/proc/irq\", \"/proc/sys\","
    "                      \"/proc/sysrq-trigger\"]}}";

static json_t *list_of(const char *const *words)
{
    json_t *list = json_array();

    for (; list && *words; words++) {
        if (json_array_append_new(list, json_string(*words)) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

/* Without privilege, a mount may not drop a restriction of its source's. */
static json_t *describe_mount(const struct sandbox_mount *mount)
{
    struct statvfs source;
    bool bars_programs = statvfs(mount->source, &source) == 0 && source.f_flag & ST_NOEXEC;

    return json_pack("{ss ss ss so}", "destination", mount->target, "type", "bind", "source",
                     mount->source, "options",
                     list_of(NAMES("rbind", mount->kind == MOUNT_WRITABLE ? "rw" : "ro", "nosuid",
                                   "nodev", bars_programs ? "noexec" : NULL)));
}

static bool fail_to_describe(const char *what, struct error *err)
{
    return fail(err, "cannot describe %s to the runtime, which takes only UTF-8", what);
}

static bool add_mount(struct sandbox *sandbox, const struct sandbox_mount *mount, json_t *config,
                      struct error *err)
{
    if (mount->kind != MOUNT_SYMLINK)
        return json_array_append_new(json_object_get(config, "mounts"), describe_mount(mount)) ==
                   0 ||
               fail_to_describe(mount->source, err);

    const char *link = arena_printf(&sandbox->arena, "%s/root%s", sandbox->folder, mount->target);

    if (!link)
        return fail_memory(err);
    return make_parent_folders(link, err) &&
           (symlink(mount->source, link) == 0 || fail_errno(err, "cannot make %s", link));
}

static bool add_process(const struct sandbox *sandbox, const struct oci_process *process,
                        json_t *config, struct error *err)
{
    json_t *described =
        json_pack("{so so ss s{sI sI} s{} sb}", "args", list_of(process->argv), "env",
                  list_of(process->environment), "cwd", sandbox->workspace, "user", "uid",
                  (json_int_t)process->uid, "gid", (json_int_t)process->gid, "capabilities",
                  "noNewPrivileges", true);

    return json_object_set_new(config, "process", described) == 0 ||
           fail_to_describe("the command, its environment or its workspace", err);
}

static bool fill(struct sandbox *sandbox, const struct oci_process *process, json_t *config,
                 struct error *err)
{
    const char *root = sandbox_file(sandbox, "root");
    json_t *namespaces = json_object_get(json_object_get(config, "linux"), "namespaces");

    if (!config || !root)
        return fail_memory(err);
    if (mkdir(root, 0755) != 0)
        return fail_errno(err, "cannot make %s", root);
    for (size_t i = 0; i < sandbox->mounts.count; i++) {
        if (!add_mount(sandbox, &sandbox->mounts.items[i], config, err))
            return false;
    }
    if (!sandbox->plan.network &&
        json_array_append_new(namespaces, json_pack("{ss}", "type", "network")) != 0)
        return fail_memory(err);
    return add_process(sandbox, process, config, err);
}

json_t *oci_describe(struct sandbox *sandbox, const struct oci_process *process, struct error *err)
{
    json_t *config = json_loads(common, 0, NULL);

    if (fill(sandbox, process, config, err))
        return config;
    json_decref(config);
    return NULL;
}

const char *oci_write(struct sandbox *sandbox, json_t *config, struct error *err)
{
    const char *path = sandbox_file(sandbox, "config.json");
    bool ok = (path && json_dump_file(config, path, JSON_INDENT(1)) == 0) ||
              fail_errno(err, "cannot write config.json in %s", sandbox->folder);

    json_decref(config);
    return ok ? sandbox->folder : NULL;
}

const char *oci_name(const struct sandbox *sandbox)
{
    return path_leaf(sandbox->folder);
}
