/* The host's end of the console. It stands for the command, to the recorder and the terminal. */
#include <errno.h>
#include <fcntl.h>
#include <linux/sockios.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "bpf/sandbox/vm/console.h"
#include "bpf/sandbox/vm/machine.h"
#include "core/base/clock.h"
#include "core/base/files.h"

enum {
    BOOT_SECONDS_MAX = 600,
    /* Between two looks at whether events are still on their way. */
    QUIET_MS = 1000,
    LOG_KEPT = 600,
};

static const int relayed_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                      SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH};

struct relay {
    const struct machine *machine;
    struct console console;
    int signals, log;
    bool is_up, wants_input, is_raw, has_ended;
    int status;
    struct termios modes; /* to put back */
    char first_words[LOG_KEPT + 1];
};

static void send_size(const struct relay *relay)
{
    struct winsize size;

    if (relay->is_up && relay->is_raw && ioctl(STDIN_FILENO, TIOCGWINSZ, &size) == 0)
        console_send(&relay->console, CONSOLE_RESIZE, 0,
                     (struct bytes){(const char *)&size, sizeof size});
}

/* From here on, the guest's terminal does the echoing and turns keys into signals. */
static void hand_over_terminal(struct relay *relay)
{
    if (!relay->machine->is_terminal[STDIN_FILENO] || tcgetattr(STDIN_FILENO, &relay->modes) != 0)
        return;

    struct termios raw = relay->modes;

    cfmakeraw(&raw);
    relay->is_raw = tcsetattr(STDIN_FILENO, TCSADRAIN, &raw) == 0;
    send_size(relay);
}

static void end(struct relay *relay, int status)
{
    relay->has_ended = true;
    relay->status = status;
}

static void write_output(const struct relay *relay)
{
    const struct console *console = &relay->console;
    int stream = console->head.value == STDERR_FILENO ? STDERR_FILENO : STDOUT_FILENO;

    if (!write_all(stream, (struct bytes){console->data, console->head.size}) && errno == EPIPE)
        console_send(console, CONSOLE_SIGNAL, SIGPIPE, (struct bytes){0});
}

static void obey(struct relay *relay)
{
    const struct console_head *head = &relay->console.head;

    if (!relay->is_up) {
        relay->is_up = true;
        hand_over_terminal(relay);
    }
    if (head->kind == CONSOLE_WANT_INPUT)
        relay->wants_input = true;
    else if (head->kind == CONSOLE_OUTPUT)
        write_output(relay);
    else if (head->kind == CONSOLE_EXIT)
        end(relay, head->value);
}

static void send_input(struct relay *relay)
{
    static char data[CONSOLE_DATA_MAX];
    ssize_t size = read(STDIN_FILENO, data, sizeof data);

    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    relay->wants_input = false;
    console_send(&relay->console, CONSOLE_INPUT, 0, (struct bytes){data, (size_t)MAX(size, 0)});
}

static void send_signal(struct relay *relay)
{
    struct signalfd_siginfo signal;

    if (read(relay->signals, &signal, sizeof signal) != sizeof signal)
        return;
    if (signal.ssi_signo == SIGWINCH)
        send_size(relay);
    else if (relay->is_up)
        console_send(&relay->console, CONSOLE_SIGNAL, (int)signal.ssi_signo, (struct bytes){0});
    else
        end(relay, W_EXITCODE(0, (int)signal.ssi_signo));
}

/* Keeps the start of what QEMU and the kernel say: a panic's trace would push the cause out. */
static bool read_log(struct relay *relay)
{
    char data[LOG_KEPT];
    size_t held = strlen(relay->first_words);
    ssize_t size = read(relay->log, data, sizeof data);

    for (ssize_t i = 0; i < size && held < LOG_KEPT; i++) {
        if (data[i] != '\r' && data[i] != '\0')
            relay->first_words[held++] = (char)(data[i] == '\n' ? ' ' : data[i]);
    }
    return size > 0;
}

static bool add_log(struct relay *relay, struct error *err)
{
    const struct error cause = *err;

    while (read_log(relay))
        continue;

    char *panic = strstr(relay->first_words, "Kernel panic - not syncing: Attempted to kill init");
    char *stamp =
        panic ? memrchr(relay->first_words, '[', (size_t)(panic - relay->first_words)) : NULL;

    if (stamp && stamp > relay->first_words)
        stamp[-1] = '\0'; /* that panic only follows from what was said before it */
    return fail(err, "%s%s%s", cause.text, *relay->first_words ? ": " : "", relay->first_words);
}

static bool relay_until_end(struct relay *relay, struct error *err)
{
    int64_t deadline_ns = clock_steady_ns() + BOOT_SECONDS_MAX * NS_PER_SECOND;

    while (!relay->has_ended) {
        struct pollfd waits[] = {
            {.fd = relay->console.descriptor, .events = POLLIN},
            {.fd = relay->wants_input ? STDIN_FILENO : -1, .events = POLLIN},
            {.fd = relay->signals, .events = POLLIN},
            {.fd = relay->log, .events = POLLIN},
        };

        poll(waits, COUNT_OF(waits), relay->is_up ? -1 : QUIET_MS);

        enum console_news news = waits[0].revents ? console_read(&relay->console) : CONSOLE_WAITING;

        if (news == CONSOLE_CLOSED)
            return fail(err, relay->is_up ? "the machine stopped" : "the machine did not boot");
        if (news == CONSOLE_MESSAGE)
            obey(relay);
        if (waits[1].revents)
            send_input(relay);
        if (waits[2].revents)
            send_signal(relay);
        if (waits[3].revents)
            read_log(relay);
        if (!relay->is_up && clock_steady_ns() > deadline_ns)
            return fail(err, "the machine hangs as it boots");
    }
    return true;
}

/* The recorder hangs up at the end mark. A collector that died wrote none, and goes quiet. */
static void await_last_events(const struct relay *relay, int events)
{
    struct pollfd waits[] = {{.fd = events}, {.fd = relay->signals, .events = POLLIN}};
    int queued = 0;

    for (int quiet = 0; quiet < 2 && poll(waits, COUNT_OF(waits), QUIET_MS) == 0;)
        quiet = ioctl(events, SIOCOUTQ, &queued) == 0 && queued > 0 ? 0 : quiet + 1;
}

static bool hold_signals(struct relay *relay, struct error *err)
{
    sigset_t held;

    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(relayed_signals); i++) {
        struct sigaction action;

        if (sigaction(relayed_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&held, relayed_signals[i]);
    }
    relay->signals = signalfd(-1, &held, SFD_CLOEXEC);
    sigaddset(&held, SIGPIPE);
    sigprocmask(SIG_BLOCK, &held, NULL);
    return relay->signals >= 0 || fail_errno(err, "cannot wait for signals");
}

static pid_t boot(struct machine *machine, struct relay *relay, int events, struct error *err)
{
    int console[2], log[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, console) != 0 ||
        pipe2(log, O_CLOEXEC | O_NONBLOCK) != 0) {
        error_set_errno(err, "cannot make the machine's console");
        return -1;
    }
    relay->console.descriptor = console[0];
    relay->log = log[0];

    struct machine_files files = {initramfs_make(machine, err), console[1], events, log[1]};
    pid_t qemu = files.initramfs < 0 ? -1 : qemu_start(machine, &files, err);

    if (files.initramfs >= 0)
        close(files.initramfs);
    close(files.console);
    return qemu;
}

bool machine_run(struct machine *machine, int events, int *status, struct error *err)
{
    static struct relay relay;
    bool is_interactive = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);

    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        machine->is_terminal[stream] = is_interactive && isatty(stream);
    relay.machine = machine;
    relay.log = -1;

    pid_t qemu = boot(machine, &relay, events, err);

    if (qemu < 0)
        return add_log(&relay, err);

    bool ok = hold_signals(&relay, err) && relay_until_end(&relay, err);

    if (relay.is_raw)
        tcsetattr(STDIN_FILENO, TCSADRAIN, &relay.modes);
    if (ok && relay.is_up)
        await_last_events(&relay, events);
    kill(qemu, SIGKILL);
    waitpid(qemu, NULL, 0);
    *status = relay.status;
    return ok || add_log(&relay, err);
}
