#include "tui/visibility/experiment.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf/privilege.h"
#include "bpf/sandbox/programs.h"
#include "bpf/sandbox/run.h"
#include "core/base/files.h"
#include "core/base/folders.h"
#include "core/base/strings.h"

/* What the run needs, and its result does not. */
struct bench {
    struct experiment *experiment;
    struct sandbox sandbox;
    struct capture *capture; /* NULL if the host cannot be watched */
    struct arena arena;
    const char *folder; /* temporary; holds all that follows */
    const char *control_folder;
    const char *output, *complaints; /* take the standard streams */
    struct share brackets;
    const char *options[3];
    char program[PATH_MAX];
    const char *argv[3];
};

/* For the alarm's handler. */
static const struct sandbox *running;
static volatile sig_atomic_t has_timed_out;

static void obstruct(struct experiment *experiment, enum result result, const struct error *why)
{
    for (enum vantage vantage = 0; vantage < VANTAGE_COUNT; vantage++)
        experiment->obstacles[vantage] = (struct obstacle){result, *why};
}

static bool take_host_event(void *context, const struct event *event, struct error *err)
{
    struct experiment *experiment = context;

    return lookout_take(&experiment->lookouts[FROM_HOST], event, err) &&
           lookout_take(&experiment->control, event, err);
}

/* A sandbox with a kernel of its own can be seen from inside without the privilege for this. */
static bool watch_host(struct bench *bench, struct error *err)
{
    struct experiment *experiment = bench->experiment;

    bench->capture = capture_start(NULL, take_host_event, experiment, err);
    if (!bench->capture)
        experiment->obstacles[FROM_HOST] = (struct obstacle){RESULT_UNAVAILABLE, *err};
    return bench->capture || experiment->has_own_kernel;
}

static bool open_sandbox(struct bench *bench, const char *kernel, struct error *err)
{
    static char *const environment[] = {NULL};
    struct experiment *experiment = bench->experiment;
    const struct configuration *configuration = experiment->configuration;
    const struct sandbox_plan plan = {.kind = sandbox_kind_named(configuration->sandbox),
                                      .argv = (char *const *)bench->argv,
                                      .environment = environment,
                                      .options = bench->options};

    experiment->has_own_kernel = plan.kind->inside != NULL;
    bench->argv[0] = realpath("/proc/self/exe", bench->program);
    bench->argv[1] = OPERATIONS_WORD;
    if (!bench->argv[0])
        return fail_errno(err, "cannot find this program's own file");
    bench->options[0] = configuration->option;
    if (kernel && plan.kind->options && is_one_of("kernel", plan.kind->options))
        bench->options[1] = arena_printf(&bench->arena, "kernel=%s", kernel);
    return sandbox_open(&bench->sandbox, &plan, lookout_take, &experiment->lookouts[FROM_INSIDE],
                        err);
}

static bool make_folder(struct bench *bench, struct error *err)
{
    const char *parent = getenv("TMPDIR");
    char *pattern = arena_printf(&bench->arena, "%s/sysalibi-visibility-XXXXXX",
                                 starts_with(parent, "/") ? parent : "/var/tmp");
    char resolved[PATH_MAX];

    if (!pattern)
        return fail_memory(err);
    bench->folder = mkdtemp(pattern);
    if (!bench->folder || !realpath(pattern, resolved))
        return fail_errno(err, "cannot make %s", pattern);

    const char *copy = arena_text(&bench->arena, resolved);

    bench->folder = copy ? copy : pattern;
    return true;
}

static const char *path_in(struct bench *bench, const char *name)
{
    return arena_printf(&bench->arena, "%s/%s", bench->folder, name);
}

/* This process is not watched, so planting shows nowhere. */
static bool plant(struct bench *bench, struct error *err)
{
    struct experiment *experiment = bench->experiment;
    const char *workspace = path_in(bench, "work");
    const char *brackets = path_in(bench, "brackets");
    const char *control = bench->control_folder = path_in(bench, "control");

    bench->output = path_in(bench, "output");
    bench->complaints = path_in(bench, "complaints");
    if (bench->arena.failed)
        return fail_memory(err);
    if (mkdir(workspace, S_IRWXU) != 0 || mkdir(brackets, S_IRWXU) != 0 ||
        mkdir(control, S_IRWXU) != 0)
        return fail_errno(err, "cannot make a folder in %s", bench->folder);
    bench->sandbox.plan.workspace = workspace;
    if (experiment->configuration->copies_workspace) {
        bench->brackets.path = brackets;
        bench->sandbox.plan.shares = &bench->brackets;
        bench->sandbox.plan.share_count = 1;
    } else {
        brackets = workspace;
    }
    for (enum vantage vantage = 0; vantage < VANTAGE_COUNT; vantage++)
        experiment->lookouts[vantage].markers = &experiment->markers;
    experiment->control.markers = &experiment->control_markers;
    return operations_plant(&experiment->markers, workspace, brackets, err) &&
           operations_plant(&experiment->control_markers, control, control, err);
}

static bool redirect(int stream, const char *path, int flags, struct error *err)
{
    int file = open(path, flags, S_IRUSR | S_IWUSR);
    bool ok = (file >= 0 && dup2(file, stream) >= 0) || fail_errno(err, "cannot open %s", path);

    if (file > STDERR_FILENO)
        close(file);
    return ok;
}

static bool start_afresh(int stream, const char *path, struct error *err)
{
    return redirect(stream, path, O_WRONLY | O_CREAT | O_TRUNC, err);
}

/* What the child did shows in what it printed, or in the events. */
static bool run_child(struct bench *bench, void (*work)(const struct bench *), struct error *err)
{
    pid_t pid = fork();

    if (pid == 0) {
        work(bench);
        _exit(EXIT_FAILURE);
    }
    return (pid > 0 && TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0)) == pid) ||
           fail_errno(err, "cannot start a process");
}

static void print_version(const struct bench *bench)
{
    const char *runtime = bench->experiment->configuration->runtime;
    char path[PATH_MAX];
    struct error ignored;

    if (runtime && sandbox_find_program(runtime, runtime, path, &ignored))
        execl(path, runtime, "--version", NULL);
}

static bool note_version(struct bench *bench, struct error *err)
{
    char *version = bench->experiment->runtime;

    if (!start_afresh(STDOUT_FILENO, bench->output, err) || !run_child(bench, print_version, err))
        return false;
    read_small_file(bench->output, version, sizeof bench->experiment->runtime);
    version[strcspn(version, "\n")] = '\0';
    return true;
}

static void act_as_control(const struct bench *bench)
{
    struct error ignored;

    if (chdir(bench->control_folder) == 0 && capture_join(bench->capture, &ignored))
        operations_main();
}

static void end_sandbox(int number)
{
    (void)number;
    has_timed_out = true;
    if (running->launcher_pid > 0)
        kill(running->launcher_pid, SIGKILL);
    else
        alarm(1); /* it is still being started */
}

/* The end of the parent, as by Ctrl-C, rings the alarm too: this process stays to clean up. */
static bool follow_for(struct bench *bench, unsigned seconds, struct error *err)
{
    int status;

    running = &bench->sandbox;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = end_sandbox, .sa_flags = SA_RESTART},
              NULL);
    prctl(PR_SET_PDEATHSIG, SIGALRM);
    alarm(seconds);

    bool ok = sandbox_follow(&bench->sandbox, bench->capture, &status, err);

    (void)signal(SIGALRM, SIG_IGN);
    running = NULL;
    return has_timed_out ? fail(err, "the sandbox was ended after %u s: see --timeout", seconds)
                         : ok;
}

static bool read_report(const struct bench *bench, struct error *err)
{
    char line[512];

    read_small_file(bench->output, line, sizeof line);
    if (operations_read_report(line, &bench->experiment->report))
        return true;
    read_small_file(bench->complaints, line, sizeof line);
    return fail(err, "the operations did not run to their end%s%.*s", *line ? ": " : "",
                (int)strcspn(line, "\n"), line);
}

static bool set_up(struct bench *bench, const char *kernel, struct error *err)
{
    return open_sandbox(bench, kernel, err) && watch_host(bench, err) && privilege_drop(err) &&
           make_folder(bench, err) && plant(bench, err) &&
           redirect(STDIN_FILENO, "/dev/null", O_RDONLY, err) && note_version(bench, err) &&
           sandbox_prepare(&bench->sandbox, err);
}

static bool conduct(struct bench *bench, unsigned seconds, struct error *err)
{
    return (!bench->capture || run_child(bench, act_as_control, err)) &&
           start_afresh(STDOUT_FILENO, bench->output, err) &&
           start_afresh(STDERR_FILENO, bench->complaints, err) && follow_for(bench, seconds, err) &&
           read_report(bench, err);
}

void experiment_run(struct experiment *experiment, const struct configuration *configuration,
                    const struct experiment_options *options)
{
    struct bench bench = {.experiment = experiment};
    struct error err;

    experiment->configuration = configuration;
    setsid();
    if (!set_up(&bench, options->kernel, &err))
        obstruct(experiment, RESULT_UNAVAILABLE, &err);
    else if (!conduct(&bench, options->seconds, &err))
        obstruct(experiment, RESULT_NOT_DONE, &err);
    sandbox_close(&bench.sandbox);
    capture_free(bench.capture);
    if (bench.folder && !folder_remove(bench.folder, &err))
        obstruct(experiment, RESULT_NOT_DONE, &err);
    arena_free(&bench.arena);
}
