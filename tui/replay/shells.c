#include "tui/replay/shells.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf/sandbox/programs.h"
#include "core/base/clock.h"
#include "core/base/spawn.h"
#include "core/base/strings.h"
#include "core/text/quote.h"

#define DYING_NS NS_PER_SECOND

/* A shell reports "STATUS FOLDER" and a NUL on descriptor 9, which its commands do not get. */
#define FOLDER_ENDING " 9>&- && command printf '0 %s\\0' \"$PWD\" >&9"
#define KEPT_ENDING " </dev/null 9>&-; { command printf '%d %s\\0' $? \"$PWD\" >&9; } 2>&-\n"
#define REPORT_LIMIT (2 * (size_t)PATH_MAX)

#define ARGUMENT_LIMIT (128 * KIB) /* the kernel's */
#define READ_SIZE (64 * KIB)
#define EXIT_CANNOT_RUN 126

enum {
    WAIT_EXIT,
    WAIT_INPUT,
    WAIT_OUTPUT,
    WAIT_REPORT,
    WAIT_LEFT
};

static void close_open(int descriptor)
{
    if (descriptor >= 0)
        close(descriptor);
}

/* Our end never blocks. */
static bool make_pipe(int *ours, int *theirs, bool we_write)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    *ours = ends[we_write];
    *theirs = ends[!we_write];
    return fcntl(*ours, F_SETFL, O_NONBLOCK) == 0;
}

/* With no script, it takes commands from its input. */
static void become_shell(const char *home, const char *script, int input, int output, int report)
{
    const int descriptors[] = {input, output, output, -1, -1, -1, -1, -1, -1, report};
    const char *program = access("/bin/bash", X_OK) == 0 ? "/bin/bash" : "/bin/sh";
    char home_variable[PATH_MAX + sizeof "HOME="];
    const char *const argv[] = {path_leaf(program), script ? "-c" : NULL, script, NULL};
    const char *const environment[] = {
        home_variable, ("PATH=" SYSTEM_PATH), "LANG=C.UTF-8", "TERM=dumb", "USER=nobody", NULL,
    };

    snprintf(home_variable, sizeof home_variable, "HOME=%s", home);
    if (setpgid(0, 0) == 0 && spawn_tidy(descriptors, COUNT_OF(descriptors)))
        execve(program, (char *const *)argv, (char *const *)environment);
    perror(program);
    _exit(EXIT_CANNOT_RUN);
}

/* Keeps its output open while a background process has it, as closing would kill that one. */
static void forget(struct shells *shells, struct shell *shell)
{
    close_open(shell->exited);
    close_open(shell->input);
    close_open(shell->report);
    if (shell->output >= 0 && shells->left_count < MOST_LEFT_OUTPUTS)
        shells->left_outputs[shells->left_count++] = shell->output;
    else
        close_open(shell->output);
    shell->pid = 0;
}

static bool start(struct shells *shells, struct shell *shell, const char *script, bool reports)
{
    int input = -1, output = -1, report = -1;

    *shell = (struct shell){-1, -1, -1, -1, -1};
    if ((script || make_pipe(&shell->input, &input, true)) &&
        make_pipe(&shell->output, &output, false) &&
        (!reports || make_pipe(&shell->report, &report, false)))
        shell->pid = fork();
    if (shell->pid == 0)
        become_shell(shells->home, script, script ? STDIN_FILENO : input, output, report);
    if (shell->pid > 0)
        shell->exited = pidfd_open(shell->pid, 0);

    int error = errno;
    close_open(input);
    close_open(output);
    close_open(report);
    if (shell->exited >= 0)
        return true;
    if (shell->pid > 0)
        kill(shell->pid, SIGKILL);
    forget(shells, shell);
    errno = error;
    return false;
}

/* Reads once, up to a limit, and closes the pipe at its end. Returns the size that it read. */
static size_t collect(int *pipe, struct buf *kept, size_t limit, size_t *dropped)
{
    char piece[READ_SIZE];
    ssize_t got = *pipe < 0 ? -1 : read(*pipe, piece, sizeof piece);

    if (got == 0) {
        close(*pipe);
        *pipe = -1;
    }
    if (got <= 0)
        return 0;

    size_t taken = MIN((size_t)got, limit - kept->size);
    buf_add(kept, piece, taken);
    *dropped += (size_t)got - taken;
    return (size_t)got;
}

static void discard_left_output(struct shells *shells)
{
    struct buf nothing = {0};
    size_t dropped = 0;

    for (size_t i = shells->left_count; i-- > 0;) {
        collect(&shells->left_outputs[i], &nothing, 0, &dropped);
        if (shells->left_outputs[i] < 0)
            shells->left_outputs[i] = shells->left_outputs[--shells->left_count];
    }
    buf_free(&nothing);
}

static bool is_whole(const struct buf *report)
{
    return strlen(buf_text(report)) < report->size;
}

/*
 * Types the script, if any, and collects. Returns false when a kept shell has reported, and true
 * when the shell has ended or its time is up.
 */
static bool attend(struct shells *shells, struct shell *shell, struct bytes script,
                   int64_t deadline_ns, struct buf *report, struct answer *answer)
{
    for (size_t ignored = 0; shell->input < 0 || !is_whole(report);) {
        struct pollfd waits[WAIT_LEFT + MOST_LEFT_OUTPUTS] = {
            [WAIT_EXIT] = {shell->exited, POLLIN, 0},
            [WAIT_INPUT] = {script.size > 0 ? shell->input : -1, POLLOUT, 0},
            [WAIT_OUTPUT] = {shell->output, POLLIN, 0},
            [WAIT_REPORT] = {shell->report, POLLIN, 0},
        };
        int64_t left_ns = deadline_ns - clock_steady_ns();

        answer->head.timed_out = left_ns <= 0;
        if (answer->head.timed_out)
            return true;
        for (size_t i = 0; i < shells->left_count; i++)
            waits[WAIT_LEFT + i] = (struct pollfd){shells->left_outputs[i], POLLIN, 0};
        poll(waits, WAIT_LEFT + shells->left_count, (int)(left_ns / NS_PER_MS) + 1);

        ssize_t typed =
            waits[WAIT_INPUT].revents ? write(shell->input, script.data, script.size) : 0;
        if (typed > 0)
            script = (struct bytes){script.data + typed, script.size - (size_t)typed};
        collect(&shell->output, &answer->output, OUTPUT_LIMIT, &answer->head.dropped);
        collect(&shell->report, report, REPORT_LIMIT, &ignored);
        discard_left_output(shells);
        if (waits[WAIT_EXIT].revents)
            return true;
    }
    return false;
}

/* Or one that is slow to die would count as left running by its step. */
static void wait_for_group(pid_t group)
{
    int64_t deadline_ns = clock_steady_ns() + DYING_NS;

    while (kill(-group, 0) == 0 && clock_steady_ns() < deadline_ns)
        poll(NULL, 0, 1);
}

static int wait_for_exit(const struct shell *shell, bool kills)
{
    int status = 0;

    if (kills) {
        kill(-shell->pid, SIGKILL);
        kill(shell->pid, SIGKILL);
    }
    waitpid(shell->pid, &status, 0);
    if (kills)
        wait_for_group(shell->pid);
    return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNAL_BASE + WTERMSIG(status);
}

static void see_through(struct shells *shells, struct shell *shell, struct bytes script,
                        int64_t patience_ns, struct answer *answer)
{
    struct buf report = {0};
    bool is_over = attend(shells, shell, script, clock_steady_ns() + patience_ns, &report, answer);
    char *folder = NULL;

    if (is_whole(&report)) {
        answer->head.exit_code = (int)strtol(buf_text(&report), &folder, 10);
        buf_add_text(&answer->cwd, folder + (*folder == ' '));
    }
    if (is_over)
        answer->head.exit_code = wait_for_exit(shell, answer->head.timed_out);
    /* A background process could keep this going for ever, were it not for the limit. */
    while (collect(&shell->output, &answer->output, OUTPUT_LIMIT, &answer->head.dropped) > 0 &&
           answer->head.dropped == 0)
        continue;
    if (is_over)
        forget(shells, shell);
    buf_free(&report);
}

void shells_reap(struct shells *shells)
{
    for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG)) > 0;) {
        if (pid == shells->kept.pid)
            forget(shells, &shells->kept);
    }
}

static bool run_in_new_shell(struct shells *shells, const struct errand *errand,
                             const struct buf *script, struct answer *answer)
{
    struct shell shell;

    errno = E2BIG;
    if (script->size >= ARGUMENT_LIMIT ||
        !start(shells, &shell, buf_text(script), errand->head.memory == KEEPS_FOLDER))
        return false;
    if (errand->head.in_background)
        forget(shells, &shell);
    else
        see_through(shells, &shell, (struct bytes){0}, errand->head.patience_ns, answer);
    return true;
}

bool shells_run(struct shells *shells, const struct errand *errand, struct answer *answer)
{
    enum shell_memory memory = errand->head.memory;
    struct buf script = {0};
    bool ok;

    if (memory == KEEPS_NOTHING) {
        buf_add(&script, errand->text.data, errand->text.size);
    } else {
        buf_add_text(&script, "eval ");
        shell_quote(&script, errand->text);
        buf_add_text(&script, memory == KEEPS_SHELL ? KEPT_ENDING : FOLDER_ENDING);
    }
    if (script.failed) {
        ok = false;
    } else if (memory != KEEPS_SHELL) {
        ok = run_in_new_shell(shells, errand, &script, answer);
    } else {
        ok = shells->kept.pid || start(shells, &shells->kept, NULL, true);
        if (ok)
            see_through(shells, &shells->kept, buf_bytes(&script), errand->head.patience_ns,
                        answer);
    }
    buf_free(&script);
    return ok;
}
