#include "bpf/sandbox/gvisor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf/sandbox/oci.h"
#include "bpf/sandbox/programs.h"
#include "core/base/strings.h"

#define PROGRAM "runsc"

/* In the private folder. */
#define STATE "state"
#define COMPLAINTS "complaints"
#define PID_FILE "pid"

bool gvisor_check(struct error *err)
{
    return sandbox_has_program(PROGRAM, PROGRAM, err);
}

static const char **start_words(struct sandbox *sandbox)
{
    size_t count = 0;

    while (sandbox->plan.argv[count])
        count++;

    const char **words = arena_alloc(&sandbox->arena, count + 3, sizeof *words);

    if (words) {
        words[0] = GVISOR_STARTER;
        words[1] = "--";
        memcpy(words + 2, sandbox->plan.argv, count * sizeof *words);
    }
    return words;
}

/* Without privilege, runsc has only a root, which is the user outside. So the command is root. */
static const char *write_bundle(struct sandbox *sandbox, struct error *err)
{
    const struct oci_process process = {.argv = start_words(sandbox),
                                        .environment = (const char *const *)sandbox->environment};
    bool has_terminal = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && isatty(STDERR_FILENO);

    if (!process.argv) {
        error_set(err, "out of memory");
        return NULL;
    }

    json_t *config = oci_describe(sandbox, &process, err);

    if (config && has_terminal)
        sandbox->arena.failed |=
            json_object_set_new(json_object_get(config, "process"), "terminal", json_true()) != 0;
    return config ? oci_write(sandbox, config, err) : NULL;
}

bool gvisor_prepare(struct sandbox *sandbox, const char *const *flags, struct error *err)
{
    const char *overlay = sandbox_option(sandbox, "overlay");

    if (overlay && *overlay)
        return fail(err, "the option overlay takes no value");
    if (strchr(sandbox->plan.argv[0], '='))
        return fail(err, "a program with = in its path must be started through a shell");

    const char *bundle = write_bundle(sandbox, err);

    if (!bundle || !sandbox_add_program(sandbox, PROGRAM, PROGRAM, err))
        return false;
    sandbox_add_words(sandbox, NAMES("--root", sandbox_file(sandbox, STATE), "--log",
                                     sandbox_file(sandbox, COMPLAINTS), "--log-format=json",
                                     "--ignore-cgroups",
                                     sandbox->plan.network ? "--network=host" : "--network=none",
                                     overlay ? "--overlay2=all:memory" : "--overlay2=none",
                                     getuid() == 0 ? NULL : "--rootless"));
    sandbox_add_words(sandbox, flags);
    sandbox_add_words(sandbox, NAMES("run", "--bundle", bundle, "--pid-file",
                                     sandbox_file(sandbox, PID_FILE), oci_name(sandbox)));
    return true;
}

/* gVisor writes each stream from offset 0, so after `>log 2>&1` one would overwrite the other. */
static bool append_if_file(int stream)
{
    struct stat status;

    return fstat(stream, &status) != 0 || !S_ISREG(status.st_mode) ||
           fcntl(stream, F_SETFL, fcntl(stream, F_GETFL) | O_APPEND) == 0;
}

bool gvisor_before_exec(const struct sandbox *sandbox, struct error *err)
{
    (void)sandbox;
    if (!append_if_file(STDOUT_FILENO) || !append_if_file(STDERR_FILENO))
        return fail_errno(err, "cannot append to the command's output");
    /* runsc confines itself there as the user nobody, who cannot enter a private folder. */
    unsetenv("TMPDIR");
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* nothing may run on unrecorded */
    /* Ctrl-C would end runsc, and with it the sandbox, before the command heard of it. */
    return setsid() >= 0 || fail_errno(err, "cannot give runsc a session of its own");
}

static _Noreturn void become_messenger(struct sandbox *sandbox, int number)
{
    bool is_for_all = number == SIGINT || number == SIGQUIT || number == SIGWINCH;
    const char *const *argv =
        NAMES(sandbox->launcher.items[0], "--root", sandbox_file(sandbox, STATE), "kill",
              is_for_all ? "--all=true" : "--all=false", oci_name(sandbox),
              arena_printf(&sandbox->arena, "%d", number));
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);

    dup2(nowhere, STDERR_FILENO);
    if (!sandbox->arena.failed)
        execv(argv[0], (char *const *)argv);
    _exit(EXIT_FAILURE);
}

void gvisor_signal(struct sandbox *sandbox, int number)
{
    const char *pid_file = sandbox_file(sandbox, PID_FILE);

    /* Nothing outside could tell that the command had stopped, and give the terminal back. */
    if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU)
        return;
    if (!pid_file || access(pid_file, F_OK) != 0) {
        kill(sandbox->launcher_pid, number);
        return;
    }

    /* The messenger is not waited for: the sandbox may answer only once its log has been read. */
    pid_t pid = fork();

    if (pid == 0 && fork() == 0)
        become_messenger(sandbox, number);
    if (pid == 0)
        _exit(EXIT_SUCCESS);
    if (pid > 0)
        TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
}

bool gvisor_outcome(struct sandbox *sandbox, struct error *err)
{
    const char *path = sandbox_file(sandbox, COMPLAINTS);
    json_t *complaint = path ? json_load_file(path, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    const char *message = json_string_value(json_object_get(complaint, "msg"));
    bool ok = !message || fail(err, "%s", message);

    json_decref(complaint);
    return ok;
}
