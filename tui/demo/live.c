#include "tui/demo/live.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/embed.h"
#include "core/base/files.h"
#include "core/base/folders.h"
#include "core/base/strings.h"
#include "core/case/read.h"
#include "tui/cli/command.h"

EMBED_FILE(agent_script, "samples/agent.sh");
EMBED_FILE(project_script, "samples/project.sh");
EMBED_FILE(scenario_script, "samples/scenarios/fix-test.sh");
EMBED_FILE(live_script, "samples/live.sh");

#define PAUSE_SECONDS "2"
#define POLL_NS (20 * NS_PER_MS)

struct live {
    struct arena arena;
    char *folder;
    struct casefile *cf;
    int listener; /* never accepts: the little that the agent sends waits in its queue */
    pid_t recorder;
    int status; /* its wait status, once `recorder` is 0 */
};

static const char *path_of(struct live *live, const char *name)
{
    return arena_printf(&live->arena, "%s/%s", live->folder, name);
}

static bool unpack_script(struct live *live, const char *name, struct bytes script,
                          struct error *err)
{
    const char *path = path_of(live, name);

    return path ? file_create(path, script, err) : fail_memory(err);
}

static bool unpack(struct live *live, struct error *err)
{
    const char *temporary = getenv("TMPDIR");
    char *folder = arena_printf(&live->arena, "%s/sysalibi-demo-XXXXXX",
                                starts_with(temporary, "/") ? temporary : "/tmp");

    if (!folder)
        return fail_memory(err);
    if (!mkdtemp(folder))
        return fail_errno(err, "cannot create %s", folder);
    live->folder = folder;
    return unpack_script(live, "agent.sh", agent_script(), err) &&
           unpack_script(live, "project.sh", project_script(), err) &&
           unpack_script(live, "scenario.sh", scenario_script(), err) &&
           unpack_script(live, "live.sh", live_script(), err);
}

/* The agent connects only to a port that is ours. */
static bool listen_on_loopback(struct live *live, unsigned *port, struct error *err)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof(address);

    live->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (live->listener < 0 || bind(live->listener, (struct sockaddr *)&address, size) != 0 ||
        listen(live->listener, SOMAXCONN) != 0 ||
        getsockname(live->listener, (struct sockaddr *)&address, &size) != 0)
        return fail_errno(err, "cannot listen on loopback");
    *port = ntohs(address.sin_port);
    return true;
}

/* In the child: its output goes to a log, and it ends if the demo does. */
static void become_recorder(const char *const *argv, const char *const *environment,
                            const char *log)
{
    int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    int output = open(log, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);

    if (input >= 0 && output >= 0 && dup2(input, STDIN_FILENO) >= 0 &&
        dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0 && setsid() >= 0 &&
        prctl(PR_SET_PDEATHSIG, SIGTERM) == 0)
        execve(argv[0], (char *const *)argv, (char *const *)environment);
    perror(argv[0]);
    _exit(EXIT_FAILED);
}

static bool start_recorder(struct live *live, bool paced, struct error *err)
{
    char *program = realpath("/proc/self/exe", NULL);
    char *file = realpath(case_path(live->cf), NULL);
    unsigned port = 0;
    bool ok = (program && file) ? listen_on_loopback(live, &port, err)
                                : fail_errno(err, "cannot find the program or the case");
    const char *argv[] = {"/bin/sh", path_of(live, "live.sh"), program, file, LIVE_DATASET, NULL};
    const char *environment[] = {
        "PATH=/usr/local/bin:/usr/bin:/bin",
        paced ? "PAUSE=" PAUSE_SECONDS : "PAUSE=",
        arena_printf(&live->arena, "SERVICE_PORT=%u", port),
        NULL,
    };
    const char *log = path_of(live, "log");

    if (ok && live->arena.failed)
        ok = fail_memory(err);
    if (ok) {
        live->recorder = fork();
        if (live->recorder == 0)
            become_recorder(argv, environment, log);
        ok = live->recorder > 0 || fail_errno(err, "cannot start the recorder");
    }
    free(program);
    free(file);
    return ok;
}

/* Whether the recorder has ended. */
static bool reap(struct live *live, int options)
{
    if (live->recorder > 0 && TEMP_FAILURE_RETRY(waitpid(live->recorder, &live->status, options)))
        live->recorder = 0;
    return live->recorder <= 0;
}

/* Passes on what the recorder said. */
static bool explain_failure(struct live *live, struct error *err)
{
    static const char prefix[] = "sysalibi: ";
    const char *path = path_of(live, "log");
    FILE *log = path ? fopen(path, "re") : NULL;
    char line[sizeof(err->text)];

    while (log && fgets(line, sizeof(line), log)) {
        line[strcspn(line, "\n")] = '\0';
        report_note("%s", starts_with(line, prefix) ? line + strlen(prefix) : line);
    }
    if (log)
        (void)fclose(log);
    return fail(err, "the scripted agent was not recorded; 'sysalibi demo' needs no recording");
}

static bool count_trajectories(struct casefile *cf, size_t *count, struct error *err)
{
    struct key_list keys = {0};
    bool ok = case_select(cf, &(struct selection){0}, &keys, err);

    *count = keys.count;
    ARRAY_FREE(&keys);
    return ok;
}

static bool begin(struct live *live, const char *path, bool paced, struct error *err)
{
    size_t before;
    size_t now;

    if (!unpack(live, err))
        return false;
    if (!path && !(path = path_of(live, "live.case")))
        return fail_memory(err);
    live->cf = case_open(path, CASE_CREATE, err);
    if (!live->cf || !count_trajectories(live->cf, &before, err) ||
        !start_recorder(live, paced, err))
        return false;

    for (bool ended = false; !ended; nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL)) {
        ended = reap(live, WNOHANG);
        if (!count_trajectories(live->cf, &now, err))
            return false;
        if (now > before)
            return true;
    }
    return explain_failure(live, err);
}

struct live *live_start(const char *path, bool paced, struct error *err)
{
    struct live *live = calloc(1, sizeof(*live));

    if (!live) {
        error_set(err, "out of memory");
        return NULL;
    }
    live->listener = -1;
    if (begin(live, path, paced, err))
        return live;
    live_end(live);
    return NULL;
}

struct casefile *live_case(const struct live *live)
{
    return live->cf;
}

bool live_wait(struct live *live, struct error *err)
{
    reap(live, 0);
    return live->status == 0 || explain_failure(live, err);
}

void live_end(struct live *live)
{
    struct error err;

    if (!live)
        return;
    if (live->recorder > 0)
        kill(-live->recorder, SIGTERM);
    reap(live, 0);
    case_close(live->cf);
    if (live->listener >= 0)
        close(live->listener);
    if (live->folder && !folder_remove(live->folder, &err))
        report_note("%s", err.text);
    arena_free(&live->arena);
    free(live);
}
