#include "tui/replay/crew.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static void close_sockets(const struct crew *crew)
{
    for (size_t i = 0; i < crew->count; i++)
        close(crew->sockets[i]);
}

bool crew_hire(struct crew *crew, const struct invocation *call,
               const struct replay_settings *settings, struct error *err)
{
    while (crew->count < (size_t)settings->jobs) {
        int ends[2];

        if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
            return fail_errno(err, "cannot make a socket");

        pid_t pid = fork();
        crew->pids[crew->count] = pid;
        crew->sockets[crew->count++] = ends[0];
        if (pid == 0) {
            close_sockets(crew);
            job_run(ends[1], call, settings);
            _exit(EXIT_SUCCESS);
        }
        close(ends[1]);
        if (pid < 0)
            return fail_errno(err, "cannot start a job");
    }
    return true;
}

static bool take_report(int socket, report_handler *handle, void *context, struct error *err)
{
    struct job_report report;

    if (TEMP_FAILURE_RETRY(recv(socket, &report, sizeof report, 0)) != sizeof report)
        return fail(err, "a job ended unexpectedly");
    if (report.outcome == JOB_BROKEN)
        return fail(err, "%s", report.error.text);
    return handle(context, &report, err);
}

bool crew_work(const struct crew *crew, const struct key_list *sources, report_handler *handle,
               void *context, struct error *err)
{
    struct pollfd busy[MOST_JOBS];
    struct error later;
    size_t given = 0, done = 0;
    bool ok = true;

    for (size_t i = 0; i < crew->count; i++)
        busy[i] = (struct pollfd){.fd = -1, .events = POLLIN};
    while (done < (ok ? sources->count : given)) {
        /* A job that has gone shows when its report is awaited. */
        for (size_t i = 0; ok && i < crew->count && given < sources->count; i++) {
            if (busy[i].fd < 0) {
                busy[i].fd = crew->sockets[i];
                send(busy[i].fd, &sources->items[given++], sizeof *sources->items, MSG_NOSIGNAL);
            }
        }
        if (poll(busy, crew->count, -1) <= 0)
            continue;
        for (size_t i = 0; i < crew->count; i++) {
            if (busy[i].revents) {
                ok &= take_report(busy[i].fd, handle, context, ok ? err : &later);
                busy[i].fd = -1;
                done++;
            }
        }
    }
    return ok;
}

void crew_dismiss(struct crew *crew)
{
    close_sockets(crew);
    for (size_t i = 0; i < crew->count; i++) {
        if (crew->pids[i] > 0)
            TEMP_FAILURE_RETRY(waitpid(crew->pids[i], NULL, 0));
    }
    crew->count = 0;
}
