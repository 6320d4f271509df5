/* The entry, as it runs inside the sandbox. Its own messages go to the launcher's log. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf/sandbox/entry.h"
#include "bpf/sandbox/filter.h"
#include "bpf/sandbox/insist.h"
#include "core/base/clock.h"
#include "core/base/files.h"

/* Children often end just after their parent, and should be let to. */
#define STRAGGLER_GRACE_NS (250 * NS_PER_MS)

enum {
    STRAGGLER_PAUSE_MS = 2,
};

struct command {
    const struct entry_brief *brief;
    char **argv;
    char **environment;
};

static char **take_strings(char **at, size_t count)
{
    char **strings = calloc(count + 1, sizeof *strings);

    insist(strings, "hold the command");
    for (size_t i = 0; i < count; i++, *at += strlen(*at) + 1)
        strings[i] = *at;
    return strings;
}

static struct command read_command(void)
{
    struct stat status;
    void *file = MAP_FAILED;

    if (fstat(ENTRY_BRIEF, &status) == 0 && (size_t)status.st_size > sizeof(struct entry_brief))
        file = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, ENTRY_BRIEF, 0);
    insist(file != MAP_FAILED, "read a command: " ENTRY_WORD " is only for sysalibi's own use");

    struct command command = {.brief = file};
    char *at = (char *)file + sizeof *command.brief;

    command.argv = take_strings(&at, command.brief->argument_count);
    command.environment = take_strings(&at, command.brief->variable_count);
    insist(command.argv[0], "find the command");
    return command;
}

/* Without privilege, runc can only call its user root. A namespace within undoes that. */
static void restore_identity(const struct entry_brief *brief)
{
    const uid_t uid = getuid();
    const gid_t gid = getgid();

    if (uid == brief->uid)
        return;
    insist(unshare(CLONE_NEWUSER) == 0 &&
               write_setting("/proc/self/uid_map", "%u %u 1", brief->uid, uid) &&
               write_setting("/proc/self/gid_map", "%u %u 1", brief->gid, gid),
           "give the command your user id");
}

static void restore_signals(const struct entry_brief *brief)
{
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, sigismember(&brief->ignored, number) == 1 ? SIG_IGN : SIG_DFL);
    sigprocmask(SIG_SETMASK, &brief->blocked, NULL);
}

static void tell(int status)
{
    const struct entry_news news = {status};

    send(ENTRY_LINE, &news, sizeof news, MSG_NOSIGNAL);
}

static _Noreturn void become_command(const struct command *command, int started)
{
    struct error err;

    if (command->brief->leaves_session)
        setpgid(0, 0);
    if (command->brief->joins_capture && !capture_join_through(ENTRY_CAPTURE, &err)) {
        (void)fprintf(stderr, "%s\n", err.text);
        _exit(EXIT_FAILURE);
    }
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        insist(dup2(ENTRY_STDIN + stream, stream) >= 0, "give the command its streams");
    insist(close_range(ENTRY_LINE, ~0U, CLOSE_RANGE_CLOEXEC) == 0 && write(started, "", 1) == 1,
           "close the sandbox's descriptors");
    tell(0);
    restore_signals(command->brief);
    environ = command->environment;
    execvp(command->argv[0], command->argv);

    int error = errno;

    (void)fprintf(stderr, "sysalibi: cannot run the command in the sandbox: %s%s\n",
                  strerror(error),
                  error == ENOENT ? "; --share-read-only PATH brings a program in" : "");
    _exit(status_of_exec_error(error));
}

static pid_t start_command(const struct command *command)
{
    int started[2];
    char mark;
    pid_t pid = pipe2(started, O_CLOEXEC) == 0 ? fork() : -1;

    insist(pid >= 0, "start the command");
    if (pid == 0)
        become_command(command, started[1]);
    close(started[1]);
    if (read(started[0], &mark, 1) != 1)
        _exit(EXIT_FAILURE);
    close_range(ENTRY_BRIEF, ~0U, 0);
    return pid;
}

/* Reaps orphans too. Returns whether the command has ended. */
static bool reap(pid_t command)
{
    int status;

    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED)) > 0;) {
        if (pid != command)
            continue;
        tell(status);
        if (WIFEXITED(status) || WIFSIGNALED(status))
            return true;
    }
    return false;
}

/* With the recorder gone, the sandbox ends rather than run on unwatched. */
static void obey(pid_t command)
{
    struct entry_order order;

    if (recv(ENTRY_LINE, &order, sizeof order, 0) != sizeof order)
        _exit(EXIT_FAILURE);
    kill(order.to_group ? -command : command, order.signal);
}

static void tend(pid_t command)
{
    struct signalfd_siginfo ignored;
    sigset_t children;

    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);

    struct pollfd waits[] = {
        {.fd = ENTRY_LINE, .events = POLLIN},
        {.fd = signalfd(-1, &children, 0), .events = POLLIN},
    };

    insist(waits[1].fd >= 0, "wait for the command");
    while (!reap(command)) {
        poll(waits, COUNT_OF(waits), -1);
        if (waits[0].revents)
            obey(command);
        if (waits[1].revents)
            insist(read(waits[1].fd, &ignored, sizeof ignored) >= 0, "wait for the command");
    }
}

static void wait_for_stragglers(void)
{
    int64_t deadline = clock_steady_ns() + STRAGGLER_GRACE_NS;

    for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG)) >= 0 && clock_steady_ns() < deadline;) {
        if (pid == 0)
            poll(NULL, 0, STRAGGLER_PAUSE_MS);
    }
}

void entry_main(void)
{
    const struct command command = read_command();
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    restore_identity(command.brief);
    /* This process is not recorded, so the command must not be able to act through it. */
    insist(prctl(PR_SET_DUMPABLE, 0) == 0, "protect the sandbox's first process");
    insist(filter_keyboard(), "protect the terminal");
    tend(start_command(&command));
    wait_for_stragglers();
    _exit(EXIT_SUCCESS);
}
