#include "bpf/sandbox/vm/guest.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf/sandbox/insist.h"
#include "bpf/sandbox/vm/console.h"
#include "core/base/buf.h"

enum {
    STREAM_COUNT = 3,
};

static struct guest {
    struct guest_orders orders;
    char **texts; /* the folder, the words, NULL, the environment, NULL */
    struct console console;
    int terminal; /* the master, or -1 */
    int ours[STREAM_COUNT], theirs[STREAM_COUNT];
    pid_t collector;
    struct buf input; /* that the command has yet to take */
} guest;

static char **read_texts(char **texts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t capacity = 0;

        insist(getdelim(&texts[i], &capacity, '\0', stdin) > 0, "read the command");
    }
    return texts + count + 1;
}

static void read_orders(void)
{
    struct guest_orders *orders = &guest.orders;

    insist(fread(orders, sizeof *orders, 1, stdin) == 1, "read the command");
    guest.texts = calloc((size_t)orders->word_count + orders->variable_count + 3, sizeof(char *));
    insist(guest.texts, "hold the command");
    read_texts(read_texts(guest.texts, 1 + (size_t)orders->word_count), orders->variable_count);
}

static void open_pipe(int stream)
{
    int ends[2];

    insist(pipe2(ends, O_CLOEXEC) == 0, "make a pipe");
    guest.ours[stream] = ends[stream == STDIN_FILENO];
    guest.theirs[stream] = ends[stream != STDIN_FILENO];
}

/* They are the user's, so that /dev/stdout and the like can be opened. */
static void open_streams(void)
{
    int line = -1;

    guest.terminal = -1;
    if (guest.orders.is_terminal[STDIN_FILENO])
        insist(openpty(&guest.terminal, &line, NULL, NULL, NULL) == 0 &&
                   fcntl(guest.terminal, F_SETFD, FD_CLOEXEC) == 0 &&
                   fcntl(line, F_SETFD, FD_CLOEXEC) == 0,
               "make a terminal");
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        guest.ours[stream] = guest.terminal;
        guest.theirs[stream] = line;
        if (!guest.orders.is_terminal[stream])
            open_pipe(stream);
        insist(fchown(guest.theirs[stream], guest.orders.uid, guest.orders.gid) == 0 &&
                   fcntl(guest.ours[stream], F_SETFL, O_NONBLOCK) == 0,
               "set up the command's streams");
    }
}

/* The collector keeps the capabilities that it has. No program that it runs can get any. */
static void withhold_capabilities(void)
{
    for (int capability = 0; prctl(PR_CAPBSET_READ, capability) >= 0; capability++)
        insist(prctl(PR_CAPBSET_DROP, capability) == 0, "drop a capability");
    insist(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0, "forbid new privileges");
}

static char **become_collector(void)
{
    char **words = guest.texts + 1;

    insist(setsid() >= 0, "begin a session");
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        insist(dup2(guest.theirs[stream], stream) >= 0, "take the command's streams");
    closefrom(STREAM_COUNT);
    if (guest.terminal >= 0)
        insist(ioctl(STDIN_FILENO, TIOCSCTTY, 0) == 0, "take the terminal");
    insist(chdir(guest.texts[0]) == 0, "enter the workspace");
    if (!guest.orders.keeps_capabilities)
        withhold_capabilities();
    environ = words + guest.orders.word_count + 1;
    return words;
}

static void want_input(void)
{
    console_send(&guest.console, CONSOLE_WANT_INPUT, 0, (struct bytes){0});
}

static void feed_input(void)
{
    struct buf *input = &guest.input;
    ssize_t size = write(guest.ours[STDIN_FILENO], input->data, input->size);

    if (size <= 0)
        return;
    memmove(input->data, input->data + size, input->size - (size_t)size);
    buf_resize(input, input->size - (size_t)size);
    if (input->size == 0)
        want_input();
}

static void obey(const struct console_head *head, const char *data)
{
    struct winsize size;

    if (head->kind == CONSOLE_SIGNAL) {
        kill(guest.collector, head->value);
    } else if (head->kind == CONSOLE_RESIZE) {
        memcpy(&size, data, sizeof size);
        ioctl(guest.terminal, TIOCSWINSZ, &size);
    } else if (head->size > 0) {
        buf_add(&guest.input, data, head->size);
        insist(!guest.input.failed, "hold the command's input");
    } else if (guest.terminal < 0) {
        close(guest.ours[STDIN_FILENO]);
    }
}

/* False if there was none. */
static bool relay_output(int stream)
{
    static char data[CONSOLE_DATA_MAX];
    ssize_t size = read(guest.ours[stream], data, sizeof data);

    if (size > 0)
        console_send(&guest.console, CONSOLE_OUTPUT, stream, (struct bytes){data, (size_t)size});
    return size > 0;
}

/* Orphans are this process's too. True if the collector was among those that ended. */
static bool reap(int signals, int *status)
{
    struct signalfd_siginfo signal;
    pid_t pid;

    while (read(signals, &signal, sizeof signal) > 0)
        continue;
    while ((pid = waitpid(-1, status, WNOHANG)) > 0) {
        if (pid == guest.collector)
            return true;
    }
    return false;
}

/* This process holds both ends of each stream, so none hangs up. Returns the wait status. */
static int relay(int signals)
{
    int status;

    want_input();
    while (!reap(signals, &status)) {
        struct pollfd waits[] = {
            {.fd = guest.input.size ? guest.ours[STDIN_FILENO] : -1, .events = POLLOUT},
            {.fd = guest.ours[STDOUT_FILENO], .events = POLLIN},
            {.fd = guest.ours[STDERR_FILENO], .events = POLLIN},
            {.fd = guest.console.descriptor, .events = POLLIN},
            {.fd = signals, .events = POLLIN},
        };

        poll(waits, COUNT_OF(waits), -1);
        if (waits[STDIN_FILENO].revents)
            feed_input();
        for (int stream = STDOUT_FILENO; stream < STREAM_COUNT; stream++) {
            if (waits[stream].revents)
                relay_output(stream);
        }
        if (waits[STREAM_COUNT].revents && console_read(&guest.console) == CONSOLE_MESSAGE)
            obey(&guest.console.head, guest.console.data);
    }
    return status;
}

static _Noreturn void tend_collector(void)
{
    sigset_t children;

    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, NULL);

    int signals = signalfd(-1, &children, SFD_NONBLOCK);

    insist(signals >= 0, "wait for the collector");

    int status = relay(signals);

    kill(-1, SIGKILL);
    while (relay_output(STDOUT_FILENO) || relay_output(STDERR_FILENO))
        continue;
    sync();
    console_send(&guest.console, CONSOLE_EXIT, status, (struct bytes){0});
    /* Powering off could lose events that are still queued, so the host ends the machine. */
    for (;;)
        pause();
}

char **guest_run(void)
{
    read_orders();
    guest.console.descriptor = open(GUEST_PORT(GUEST_CONSOLE_PORT), O_RDWR);
    insist(guest.console.descriptor >= 0, "open the console");
    open_streams();
    guest.collector = fork();
    insist(guest.collector >= 0, "start the collector");
    if (guest.collector == 0)
        return become_collector();
    tend_collector();
}
