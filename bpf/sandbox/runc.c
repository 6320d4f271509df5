/*
 * runc: a container on the host's kernel. Its cgroups are named for the container alone, which
 * puts them inside the caller's own and leaves no parent folder behind.
 */
#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf/sandbox/entry.h"
#include "bpf/sandbox/kinds.h"
#include "bpf/sandbox/oci.h"
#include "bpf/sandbox/programs.h"
#include "core/base/spawn.h"
#include "core/base/strings.h"

#define PROGRAM "runc"

static bool check(struct error *err)
{
    return sandbox_has_program(PROGRAM, PROGRAM, err);
}

/* runc's "ro" leaves writable what is mounted below. */
static bool protect_submounts(json_t *config)
{
    json_t *mount;
    size_t i;

    json_array_foreach(json_object_get(config, "mounts"), i, mount)
    {
        json_t *options = json_object_get(mount, "options");

        if (text_equal(json_string_value(json_array_get(options, 1)), "ro") &&
            json_array_append_new(options, json_string("rro")) != 0)
            return false;
    }
    return true;
}

static json_t *map_root_to(id_t id)
{
    return json_pack("[{si sI si}]", "containerID", 0, "hostID", (json_int_t)id, "size", 1);
}

/* runc insists on a root inside. The entry needs CAP_SETFCAP to map it back to the user. */
static bool go_rootless(json_t *config)
{
    json_t *system = json_object_get(config, "linux");

    return json_array_append_new(json_object_get(system, "namespaces"),
                                 json_pack("{ss}", "type", "user")) == 0 &&
           json_object_set_new(system, "uidMappings", map_root_to(getuid())) == 0 &&
           json_object_set_new(system, "gidMappings", map_root_to(getgid())) == 0 &&
           json_object_set_new(json_object_get(config, "process"), "capabilities",
                               json_pack("{s[s] s[s] s[s]}", "bounding", "CAP_SETFCAP", "permitted",
                                         "CAP_SETFCAP", "effective", "CAP_SETFCAP")) == 0;
}

static const char *write_bundle(struct sandbox *sandbox, struct error *err)
{
    const struct oci_process entry = {.argv = NAMES(sandbox->program, ENTRY_WORD),
                                      .environment = NAMES("HOME=/")};
    json_t *config = oci_describe(sandbox, &entry, err);

    if (!config)
        return NULL;
    if (protect_submounts(config) && (getuid() == 0 || go_rootless(config)))
        return oci_write(sandbox, config, err);
    json_decref(config);
    error_set(err, "out of memory");
    return NULL;
}

static bool prepare(struct sandbox *sandbox, struct error *err)
{
    const char *bundle = write_bundle(sandbox, err);
    const char *descriptors =
        arena_printf(&sandbox->arena, "%d", ENTRY_DESCRIPTOR_END - ENTRY_LINE);

    if (!bundle || !sandbox_add_program(sandbox, PROGRAM, PROGRAM, err))
        return false;
    sandbox_add_words(sandbox, NAMES("--root", sandbox_file(sandbox, "state"), "run", "--bundle",
                                     bundle, "--preserve-fds", descriptors, oci_name(sandbox)));
    return true;
}

/* runc tidies up by itself, unless it was killed. */
static void release(struct sandbox *sandbox)
{
    if (!sandbox->launcher_pid)
        return;

    const char *state = sandbox_file(sandbox, "state");
    const char *left =
        arena_printf(&sandbox->arena, "%s/state/%s", sandbox->folder, oci_name(sandbox));
    const char *const *argv =
        NAMES(sandbox->launcher.items[0], "--root", state, "delete", "--force", oci_name(sandbox));
    pid_t pid;

    if (state && left && access(left, F_OK) == 0 &&
        spawn_program(argv, (struct spawn_streams){-1, -1, -1}, &pid) == 0)
        TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
}

const struct sandbox_kind runc_sandbox = {
    .name = "runc",
    .summary = "a container, as Docker runs them",
    .uses_entry = true,
    .leaves_session = true,
    .check = check,
    .prepare = prepare,
    .release = release,
};
