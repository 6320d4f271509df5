#include "tui/replay/warden.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/parcel.h"
#include "tui/replay/runner.h"

/* The job stops on time by itself, unless it is suspended or stuck. */
#define OVERTIME_MS 2000
#define PAUSE_NS (NS_PER_MS / 4)

struct duty {
    int socket;
    const struct replay_settings *settings;
    const struct capture *capture;
    struct limits limits;
};

struct verdict {
    bool ok;
    struct error error;
};

/* A job that has gone is noticed at the next request. */
static void send_verdict(int socket, const struct verdict *verdict, int descriptor)
{
    parcel_send(socket, verdict, sizeof *verdict, descriptor);
}

static bool receive_verdict(int socket, int *descriptor, struct error *err)
{
    struct verdict verdict = {0};
    int attached;

    if (TEMP_FAILURE_RETRY(parcel_receive(socket, &verdict, sizeof verdict, &attached)) !=
        sizeof verdict)
        return fail(err, "the process that keeps the sandboxes ended unexpectedly");
    if (!verdict.ok) {
        *err = verdict.error;
        return false;
    }
    if (!descriptor)
        return true;
    *descriptor = attached;
    return attached >= 0 || fail(err, "cannot receive the sandbox's socket: too many open files");
}

static bool make_views(const struct duty *duty, struct sandbox_order *order, struct jail_plan *plan,
                       struct error *err)
{
    const struct stage *stage = &duty->settings->stage;

    order->workspace[PATH_MAX - 1] = order->home[PATH_MAX - 1] = '\0';
    *plan = (struct jail_plan){.workspace_at = order->workspace, .home_at = order->home};
    if (!stage_open_views(stage, duty->settings->disk, plan, err))
        return false;
    for (size_t i = 0; i < MOST_HIDDEN; i++) {
        order->hidden[i][PATH_MAX - 1] = '\0';
        if (*order->hidden[i] && !stage_hide(stage, order->hidden[i], err))
            return false;
    }
    return true;
}

/* Returns the runner, or -1. */
static pid_t open_sandbox(const struct duty *duty, struct sandbox_order *order)
{
    struct verdict verdict = {0};
    struct jail_plan plan;
    int ends[2] = {-1, -1};
    pid_t runner = -1;

    if (make_views(duty, order, &plan, &verdict.error) &&
        (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 || (runner = fork()) < 0))
        error_set_errno(&verdict.error, "cannot start a sandbox");
    if (runner == 0) {
        runner_run(ends[1], duty->capture, &duty->limits, &plan);
        _exit(EXIT_SUCCESS);
    }
    verdict.ok = runner > 0;
    send_verdict(duty->socket, &verdict, verdict.ok ? ends[0] : -1);
    if (ends[0] >= 0) {
        close(ends[0]);
        close(ends[1]);
    }
    return runner;
}

/* Orphans come to this process, so once it has no children the sandbox has no processes. */
static void clear_sandbox(const struct duty *duty, pid_t runner)
{
    const struct timespec pause = {.tv_nsec = PAUSE_NS};

    if (runner > 0)
        kill(runner, SIGKILL);
    for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (ended == 0) {
            limits_signal(&duty->limits, SIGKILL);
            nanosleep(&pause, NULL);
        }
    }
    stage_close_views();
}

static void serve(const struct duty *duty)
{
    static struct sandbox_order order;
    struct pollfd job = {.fd = duty->socket, .events = POLLIN};
    struct verdict done = {.ok = true};
    char end;

    while (recv(duty->socket, &order, sizeof order, 0) == sizeof order) {
        pid_t runner = open_sandbox(duty, &order);

        if (runner > 0)
            poll(&job, 1, (int)(duty->settings->timeout_ns / NS_PER_MS) + OVERTIME_MS);
        clear_sandbox(duty, runner);
        if (runner > 0 && recv(duty->socket, &end, sizeof end, 0) > 0)
            send_verdict(duty->socket, &done, -1);
    }
}

static void keep_watch(struct duty *duty)
{
    const int64_t amounts[LIMIT_COUNT] = {
        [LIMIT_MEMORY] = duty->settings->memory,
        [LIMIT_PROCESSES] = duty->settings->processes + JAIL_OWN_PROCESSES,
    };
    struct verdict verdict = {0};
    sigset_t all;

    /* Nothing meant for the command may stop it from tidying up. */
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    prctl(PR_SET_NAME, "sysalibi-warden");
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    verdict.ok = stage_enter(&duty->settings->stage, &verdict.error) &&
                 limits_create(&duty->limits, amounts, &verdict.error);
    send_verdict(duty->socket, &verdict, -1);
    if (verdict.ok && send(duty->socket, &duty->limits, sizeof duty->limits, MSG_NOSIGNAL) > 0)
        serve(duty);
    limits_remove(&duty->limits);
}

bool warden_start(struct warden *warden, const struct replay_settings *settings,
                  const struct capture *capture, struct error *err)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_errno(err, "cannot make a socket");
    warden->socket = ends[0];
    warden->pid = fork();
    if (warden->pid == 0) {
        close(ends[0]);
        keep_watch(&(struct duty){.socket = ends[1], .settings = settings, .capture = capture});
        _exit(EXIT_SUCCESS);
    }
    if (warden->pid < 0)
        error_set_errno(err, "cannot start the process that keeps the sandboxes");
    close(ends[1]);
    return warden->pid > 0 && receive_verdict(warden->socket, NULL, err) &&
           (recv(warden->socket, &warden->limits, sizeof warden->limits, 0) > 0 ||
            fail(err, "the process that keeps the sandboxes ended unexpectedly"));
}

static bool send_request(const struct warden *warden, const void *request, size_t size,
                         struct error *err)
{
    return send(warden->socket, request, size, MSG_NOSIGNAL) >= 0 ||
           fail_errno(err, "cannot reach the process that keeps the sandboxes");
}

int warden_open_sandbox(const struct warden *warden, const struct sandbox_order *order,
                        struct error *err)
{
    int socket = -1;

    if (!send_request(warden, order, sizeof *order, err) ||
        !receive_verdict(warden->socket, &socket, err))
        return -1;
    return socket;
}

bool warden_end_sandbox(const struct warden *warden, struct error *err)
{
    return send_request(warden, "", 1, err) && receive_verdict(warden->socket, NULL, err);
}

void warden_close(struct warden *warden)
{
    if (warden->pid != 0)
        close(warden->socket);
    if (warden->pid > 0)
        TEMP_FAILURE_RETRY(waitpid(warden->pid, NULL, 0));
}
