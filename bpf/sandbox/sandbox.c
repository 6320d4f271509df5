#include "bpf/sandbox/sandbox.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf/sandbox/entry.h"
#include "bpf/sandbox/kinds.h"
#include "bpf/sandbox/layout.h"
#include "bpf/sandbox/private_folder.h"
#include "bpf/sandbox/programs.h"
#include "core/base/strings.h"

enum {
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
};

static const struct sandbox_kind *const kinds[] = {
    &none_sandbox, &bwrap_sandbox, &runc_sandbox, &gvisor_sandbox, &vm_sandbox,
};

const struct sandbox_kind *sandbox_kind_at(size_t index)
{
    return index < COUNT_OF(kinds) ? kinds[index] : NULL;
}

const struct sandbox_kind *sandbox_kind_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (text_equal(kinds[i]->name, name))
            return kinds[i];
    }
    return NULL;
}

static bool is_installed(const struct sandbox_kind *kind, struct error *err)
{
    return !kind->check || kind->check(err);
}

bool sandbox_is_available(const struct sandbox_kind *kind, struct error *err)
{
    return is_installed(kind, err) && (!kind->check_defaults || kind->check_defaults(err));
}

static const char *value_if_named(const char *option, const char *name)
{
    if (!starts_with(option, name))
        return NULL;

    const char *rest = option + strlen(name);

    if (*rest == '=')
        return rest + 1;
    return *rest ? NULL : rest;
}

static bool takes_option(const struct sandbox_kind *kind, const char *option)
{
    for (const char *const *name = kind->options; name && *name; name++) {
        if (value_if_named(option, *name))
            return true;
    }
    return false;
}

bool sandbox_check_options(const struct sandbox_plan *plan, struct error *err)
{
    for (const char *const *option = plan->options; option && *option; option++) {
        if (!takes_option(plan->kind, *option))
            return fail(err, "the sandbox %s has no option '%s'", plan->kind->name, *option);
    }
    return true;
}

const char *sandbox_option(const struct sandbox *sandbox, const char *name)
{
    const char *last = NULL;

    for (const char *const *option = sandbox->plan.options; option && *option; option++) {
        const char *value = value_if_named(*option, name);

        if (value)
            last = value;
    }
    return last;
}

bool sandbox_open(struct sandbox *sandbox, const struct sandbox_plan *plan, event_handler *handle,
                  void *context, struct error *err)
{
    const struct sandbox_kind *kind = plan->kind;

    *sandbox = (struct sandbox){.plan = *plan, .handle = handle, .context = context};
    for (size_t i = 0; i < CLASS_COUNT; i++)
        sandbox->coverage[i].sight = SIGHT_SEEN;
    return sandbox_check_options(plan, err) && is_installed(kind, err) &&
           (!kind->before_drop || kind->before_drop(sandbox, err));
}

bool sandbox_confines(const struct sandbox *sandbox)
{
    return sandbox->plan.kind && sandbox->plan.kind->prepare;
}

bool sandbox_is_seen_from_inside(const struct sandbox *sandbox)
{
    return sandbox->plan.kind && sandbox->plan.kind->inside;
}

static bool fail_to_start(const struct sandbox *sandbox, struct error *err)
{
    return fail_within(err, "the sandbox %s did not start", sandbox->plan.kind->name);
}

bool sandbox_prepare(struct sandbox *sandbox, struct error *err)
{
    const struct sandbox_kind *kind = sandbox->plan.kind;

    if (!sandbox_confines(sandbox))
        return true;
    if (!layout_make(sandbox, err) || (kind->uses_entry && !entry_open(sandbox, err)) ||
        !kind->prepare(sandbox, err))
        return fail_to_start(sandbox, err);
    return (ARRAY_PUSH(&sandbox->launcher) && !sandbox->arena.failed) || fail_memory(err);
}

static int exec_unconfined(const struct sandbox_plan *plan, const struct capture *capture,
                           struct error *err)
{
    if (plan->workspace && chdir(plan->workspace) != 0) {
        error_set_errno(err, "cannot use %s as the workspace", plan->workspace);
        return 0;
    }
    if (capture && !capture_join(capture, err))
        return 0;
    execvpe(plan->argv[0], plan->argv, plan->environment ? plan->environment : environ);
    return errno;
}

static bool get_ready(const struct sandbox *sandbox, const struct capture *capture,
                      struct error *err)
{
    const struct sandbox_kind *kind = sandbox->plan.kind;

    if (kind->before_exec && !kind->before_exec(sandbox, err))
        return false;
    if (kind->uses_entry)
        return entry_hand_over(sandbox, capture, err);
    return !capture || capture_join(capture, err);
}

int sandbox_exec(const struct sandbox *sandbox, const struct capture *capture, struct error *err)
{
    char *const *launcher = (char *const *)sandbox->launcher.items;

    if (!sandbox_confines(sandbox))
        return exec_unconfined(&sandbox->plan, capture, err);
    if (get_ready(sandbox, capture, err)) {
        if (sandbox->plan.kind->launch)
            sandbox->plan.kind->launch(sandbox);
        execvp(launcher[0], launcher);
        error_set_errno(err, "cannot run %s", launcher[0]);
    }
    (void)fail_to_start(sandbox, err);
    return 0;
}

bool sandbox_launched(struct sandbox *sandbox, pid_t launcher, struct error *err)
{
    const struct sandbox_kind *kind = sandbox->plan.kind;

    sandbox->launcher_pid = launcher;
    if ((!kind->uses_entry || entry_await(sandbox, err)) &&
        (!kind->launched || kind->launched(sandbox, err)))
        return true;
    kill(launcher, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(launcher, NULL, 0));
    return fail_to_start(sandbox, err);
}

void sandbox_signal(struct sandbox *sandbox, int number)
{
    if (sandbox->entry)
        entry_signal(sandbox->entry, number, false);
    else if (sandbox->plan.kind->signal)
        sandbox->plan.kind->signal(sandbox, number);
    else
        kill(sandbox->launcher_pid, number);
}

void sandbox_signal_job(struct sandbox *sandbox, int number)
{
    if (sandbox->entry)
        entry_signal(sandbox->entry, number, true);
    else
        sandbox_signal(sandbox, number);
}

int sandbox_descriptor(const struct sandbox *sandbox)
{
    return sandbox_is_seen_from_inside(sandbox) ? sandbox->plan.kind->inside->descriptor(sandbox)
                                                : -1;
}

bool sandbox_read(struct sandbox *sandbox, struct error *err)
{
    return !sandbox_is_seen_from_inside(sandbox) || sandbox->plan.kind->inside->read(sandbox, err);
}

bool sandbox_finish(struct sandbox *sandbox, struct error *err)
{
    return !sandbox_is_seen_from_inside(sandbox) ||
           sandbox->plan.kind->inside->finish(sandbox, err);
}

int64_t sandbox_host_time(const struct sandbox *sandbox, int64_t time_ns)
{
    const struct inside_source *inside = sandbox ? sandbox->plan.kind->inside : NULL;
    int64_t host_ns;

    if (!time_ns || !inside || !inside->clock_offset_ns ||
        __builtin_add_overflow(time_ns, inside->clock_offset_ns(sandbox), &host_ns))
        return time_ns;
    return host_ns;
}

bool sandbox_outcome(struct sandbox *sandbox, int *status, struct error *err)
{
    const struct sandbox_kind *kind = sandbox->plan.kind;

    if ((!sandbox->entry || entry_outcome(sandbox, status, err)) &&
        (!kind->outcome || kind->outcome(sandbox, status, err)))
        return true;
    return fail_within(err, "the sandbox %s failed", kind->name);
}

void sandbox_close(struct sandbox *sandbox)
{
    entry_close(sandbox->entry);
    if (sandbox->plan.kind && sandbox->plan.kind->release)
        sandbox->plan.kind->release(sandbox);
    private_folder_remove(sandbox);
    ARRAY_FREE(&sandbox->mounts);
    ARRAY_FREE(&sandbox->launcher);
    arena_free(&sandbox->arena);
    *sandbox = (struct sandbox){0};
}

int status_of_exec_error(int error)
{
    return error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

void sandbox_add_words(struct sandbox *sandbox, const char *const *words)
{
    for (; *words; words++) {
        const char **slot = ARRAY_PUSH(&sandbox->launcher);

        if (slot)
            *slot = *words;
        else
            sandbox->arena.failed = true;
    }
}

const char *sandbox_file(struct sandbox *sandbox, const char *name)
{
    return arena_printf(&sandbox->arena, "%s/%s", sandbox->folder, name);
}

bool sandbox_add_program(struct sandbox *sandbox, const char *name, const char *package,
                         struct error *err)
{
    char path[PATH_MAX];

    if (!sandbox_find_program(name, package, path, err))
        return false;
    sandbox_add_words(sandbox, NAMES(arena_text(&sandbox->arena, path)));
    return true;
}

uint32_t pack_words(struct buf *out, const char *const *words)
{
    uint32_t count = 0;

    for (; words[count]; count++)
        buf_add(out, words[count], strlen(words[count]) + 1);
    return count;
}
