#include "tui/record/child.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf/sandbox/entry.h"
#include "bpf/sandbox/run.h"
#include "core/base/spawn.h"

/* SIGPIPE and SIGXFSZ are held so that the recorder's own failed writes cannot end it. */
static const int held_signals[] = {SIGHUP,  SIGINT,  SIGQUIT,  SIGTERM, SIGUSR1,
                                   SIGUSR2, SIGALRM, SIGTSTP,  SIGTTIN, SIGTTOU,
                                   SIGCONT, SIGCHLD, SIGWINCH, SIGPIPE, SIGXFSZ};

static bool hold_signals(struct child *child, struct error *err)
{
    /* Were SIGCHLD left ignored, the kernel would throw the command's status away. */
    const struct sigaction standard = {.sa_handler = SIG_DFL};
    sigset_t held;

    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(held_signals); i++)
        sigaddset(&held, held_signals[i]);
    child->signals = signalfd(-1, &held, SFD_CLOEXEC | SFD_NONBLOCK);
    if (child->signals < 0)
        return fail_errno(err, "cannot wait for signals");
    sigprocmask(SIG_BLOCK, &held, &child->inherited_mask);
    sigaction(SIGCHLD, &standard, &child->inherited_sigchld);
    return true;
}

static void restore_signals(const void *context)
{
    const struct child *child = context;

    sigaction(SIGCHLD, &child->inherited_sigchld, NULL);
    sigprocmask(SIG_SETMASK, &child->inherited_mask, NULL);
}

bool child_start(struct child *child, struct sandbox *sandbox, const struct capture *capture,
                 struct error *err)
{
    *child = (struct child){.sandbox = sandbox};
    if (!hold_signals(child, err))
        return false;
    child->pid = sandbox_spawn(sandbox, capture, restore_signals, child, &child->exec_error, err);
    if (child->pid < 0)
        child_release(child);
    return child->pid > 0;
}

static bool next_signal(const struct child *child, struct signalfd_siginfo *signal)
{
    return read(child->signals, signal, sizeof *signal) == sizeof *signal;
}

static bool is_for_command(const struct child *child, const struct signalfd_siginfo *signal)
{
    const struct sandbox *sandbox = child->sandbox;
    pid_t command = sandbox->entry ? entry_command(sandbox->entry) : child->pid;
    pid_t sender = (pid_t)signal->ssi_pid;

    if (signal->ssi_signo == SIGCHLD)
        return false;
    if (signal->ssi_code != SI_KERNEL)
        return sender != command && sender != getpid();
    /* A terminal signals the whole group, except that its hang-up goes to the session's leader. */
    if (signal->ssi_signo == SIGHUP || signal->ssi_signo == SIGCONT)
        return getsid(0) == getpid();
    return signal->ssi_signo == SIGALRM; /* a timer that the caller set before its exec */
}

/* Takes the signal's default action, and returns if that leaves the process alive. */
static void suffer(int signal)
{
    const struct sigaction standard = {.sa_handler = SIG_DFL};
    struct sigaction action = standard;
    sigset_t only, mask;

    sigemptyset(&only);
    sigaddset(&only, signal);
    sigaction(signal, &standard, &action);
    raise(signal);
    sigprocmask(SIG_UNBLOCK, &only, &mask);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    sigaction(signal, &action, NULL);
}

static bool has_terminal(void)
{
    int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

    if (terminal >= 0)
        close(terminal);
    return terminal >= 0;
}

static void pass_on(const struct child *child, const struct signalfd_siginfo *signal)
{
    struct sandbox *sandbox = child->sandbox;
    int number = (int)signal->ssi_signo;
    bool is_for_job = signal->ssi_code == SI_KERNEL || number == SIGCONT;

    if (sandbox->plan.kind->leaves_session && is_for_job)
        sandbox_signal_job(sandbox, number);
    else if (is_for_command(child, signal))
        sandbox_signal(sandbox, number);
}

static void note_stop(struct child *child, int status)
{
    child->stopped_by = WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
    /* With no shell to tell, whoever sent SIGSTOP will continue only the command. */
    if (child->stopped_by == SIGSTOP && !has_terminal())
        child->stopped_by = 0;
}

/* A held signal arrives even if it is ignored, as under nohup. */
static bool asks_for_an_end(int number)
{
    struct sigaction action;

    return (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT) &&
           sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN;
}

void child_tend(struct child *child)
{
    struct entry *entry = child->sandbox->entry;
    struct signalfd_siginfo signal;
    int status;

    child->interrupt = 0;
    while (next_signal(child, &signal)) {
        if (asks_for_an_end((int)signal.ssi_signo))
            child->interrupt = (int)signal.ssi_signo;
        if (!child->ended)
            pass_on(child, &signal);
    }
    while (entry && entry_take_status(entry, &status))
        note_stop(child, status);
    if (child->ended || waitpid(child->pid, &status, WNOHANG | WUNTRACED | WCONTINUED) <= 0)
        return;
    child->ended = WIFEXITED(status) || WIFSIGNALED(status);
    child->status = status;
    note_stop(child, status);
}

void child_stop_too(struct child *child)
{
    child_tend(child);
    if (child->stopped_by)
        suffer(child->stopped_by);
    child->stopped_by = 0;
}

bool child_await_interrupt(struct child *child, struct error *err)
{
    *child = (struct child){0};
    return hold_signals(child, err);
}

bool child_interrupted(struct child *child)
{
    struct signalfd_siginfo signal;

    while (next_signal(child, &signal)) {
        if (asks_for_an_end((int)signal.ssi_signo))
            return true;
    }
    return false;
}

void child_release(struct child *child)
{
    struct signalfd_siginfo signal;

    while (next_signal(child, &signal))
        continue;
    close(child->signals);
    restore_signals(child);
}

int child_pass_on_status(int status)
{
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    prctl(PR_SET_DUMPABLE, 0); /* the command's core must not be replaced by ours */
    suffer(WTERMSIG(status));
    return STATUS_SIGNAL_BASE + WTERMSIG(status);
}
