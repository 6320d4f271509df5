#include "bpf/pulse.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf/kernel/wire.h"
#include "core/base/clock.h"

#define PATIENCE_NS (5 * NS_PER_SECOND)

/* What could not be done is left out, so that it is not blamed on the probes. */
static unsigned beat(void)
{
    char program[] = "/bin/true";
    char *const argv[] = {program, NULL}, *const environment[] = {NULL};
    int file = open("/", O_RDONLY | O_CLOEXEC);
    pid_t child;

    if (file >= 0)
        close(file);
    if (posix_spawn(&child, program, NULL, NULL, argv, environment) != 0)
        return BEAT_CALL;
    waitpid(child, NULL, 0);
    return BEAT_CALL | BEAT_FORK | BEAT_EXEC | BEAT_EXIT;
}

static void serve(int socket)
{
    unsigned acts;

    prctl(PR_SET_NAME, "sysalibi-pulse");
    if (dup2(socket, STDIN_FILENO) < 0)
        return;
    closefrom(STDOUT_FILENO);
    while (recv(STDIN_FILENO, &acts, sizeof acts, 0) > 0) {
        acts = beat();
        send(STDIN_FILENO, &acts, sizeof acts, MSG_NOSIGNAL);
    }
}

bool pulse_start(struct pulse *pulse, struct error *err)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_errno(err, "cannot start the heartbeat");
    (void)signal(SIGCHLD, SIG_DFL); /* an ignored child would be reaped, and its pid used again */

    pid_t pid = fork();

    if (pid == 0) {
        close(ends[0]);
        serve(ends[1]);
        _exit(EXIT_SUCCESS);
    }
    if (pid < 0) {
        error_set_errno(err, "cannot start the heartbeat");
        close(ends[0]);
    } else {
        *pulse = (struct pulse){.pid = pid, .socket = ends[0]};
    }
    close(ends[1]);
    return pid > 0;
}

void pulse_beat(struct pulse *pulse)
{
    const unsigned request = 0;

    if (pulse->is_beating)
        return;
    send(pulse->socket, &request, sizeof request, MSG_DONTWAIT | MSG_NOSIGNAL);
    pulse->asked_ns = clock_steady_ns();
    pulse->is_beating = true;
}

bool pulse_has_beaten(struct pulse *pulse, unsigned *acts)
{
    if (!pulse->is_beating)
        return false;

    ssize_t size = recv(pulse->socket, acts, sizeof *acts, MSG_DONTWAIT);

    if (size < 0 && errno == EAGAIN) {
        if (clock_steady_ns() - pulse->asked_ns < PATIENCE_NS)
            return false;
        pulse->asked_ns = clock_steady_ns(); /* and the same beat is awaited on */
    } else {
        pulse->is_beating = false;
    }
    if (size != sizeof *acts)
        *acts = 0;
    return true;
}

void pulse_stop(struct pulse *pulse)
{
    if (pulse->pid == 0)
        return;
    close(pulse->socket);
    kill(pulse->pid, SIGKILL);
    waitpid(pulse->pid, NULL, 0);
}
