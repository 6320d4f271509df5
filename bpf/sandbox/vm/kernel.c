/* Finds the guest's kernel and the modules that it needs. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bpf/sandbox/vm/machine.h"
#include "core/base/strings.h"

#define HOW_TO_GET_ONE                                                                             \
    "install the package linux-image-amd64, or unpack it with scripts/guest-kernel and give "      \
    "--sandbox-option kernel=PATH"

/* ROOT/boot/vmlinuz-RELEASE has its modules in ROOT/lib/modules/RELEASE. */
static bool examine(struct guest_kernel *kernel, const char *path, struct error *err)
{
    char list[PATH_MAX];

    if (!realpath(path, kernel->image) || access(kernel->image, R_OK) != 0)
        return fail_errno(err, "cannot read the guest's kernel %s", path);

    const char *leaf = path_leaf(kernel->image);
    const char *dash = strchr(leaf, '-');

    if (!dash)
        return fail(err, "the guest's kernel %s is not named vmlinuz-RELEASE or vmlinux-RELEASE",
                    kernel->image);
    if (snprintf(kernel->modules, PATH_MAX, "%.*s../lib/modules/%s", (int)(leaf - kernel->image),
                 kernel->image, dash + 1) >= PATH_MAX ||
        snprintf(list, sizeof list, "%s/modules.dep", kernel->modules) >= PATH_MAX)
        return fail(err, "the path of the guest's kernel is too long");
    return access(list, R_OK) == 0 ||
           fail_errno(err, "cannot read the list of the guest's modules, %s", list);
}

bool guest_kernel_find(struct guest_kernel *kernel, const char *path, struct error *err)
{
    const char *newest = NULL;
    glob_t found = {0};

    if (!path)
        path = getenv("SYSALIBI_GUEST_KERNEL");
    if (path)
        return examine(kernel, path, err);
    if (glob("/boot/vmlinuz-*", 0, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++) {
            if (examine(kernel, found.gl_pathv[i], err) &&
                (!newest || strverscmp(found.gl_pathv[i], newest) > 0))
                newest = found.gl_pathv[i];
        }
    }

    bool ok = newest ? examine(kernel, newest, err)
                     : fail(err, "/boot has no readable kernel with modules: " HOW_TO_GET_ONE);

    globfree(&found);
    return ok;
}

static bool add_once(struct module_files *files, const char *path, struct error *err)
{
    const char **slot;

    for (size_t i = 0; i < files->count; i++) {
        if (text_equal(files->items[i], path))
            return true;
    }
    if (!path || !(slot = ARRAY_PUSH(files)))
        return fail_memory(err);
    *slot = path;
    return true;
}

/* A line is "FILE: NEEDED...", and each file needs only those after it. */
static bool add_line(const struct guest_kernel *kernel, char *line, struct module_files *files,
                     struct arena *arena, struct error *err)
{
    for (;;) {
        char *space = strrchr(line, ' ');
        char *file = space ? space + 1 : line;

        file[strcspn(file, ":\n")] = '\0';
        if (!add_once(files, arena_printf(arena, "%s/%s", kernel->modules, file), err))
            return false;
        if (!space)
            return true;
        *space = '\0';
    }
}

static bool is_line_of(const char *line, const char *const *names)
{
    const char *end = strstr(line, ".ko");
    const char *slash = end ? memrchr(line, '/', (size_t)(end - line)) : NULL;
    char name[NAME_MAX];

    if (!slash)
        return false;
    snprintf(name, sizeof name, "%.*s", (int)(end - slash - 1), slash + 1);
    return is_one_of(name, names);
}

bool guest_kernel_list_modules(const struct guest_kernel *kernel, const char *const *names,
                               struct module_files *files, struct arena *arena, struct error *err)
{
    const char *path = arena_printf(arena, "%s/modules.dep", kernel->modules);
    FILE *list = path ? fopen(path, "re") : NULL;
    char *line = NULL;
    size_t capacity = 0;
    bool ok = true;

    if (!list)
        return fail_errno(err, "cannot read %s/modules.dep", kernel->modules);
    while (ok && getline(&line, &capacity, list) > 0) {
        if (is_line_of(line, names))
            ok = add_line(kernel, line, files, arena, err);
    }
    free(line);
    fclose(list);
    return ok;
}
