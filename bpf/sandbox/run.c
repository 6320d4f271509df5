#include "bpf/sandbox/run.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf/sandbox/entry.h"

enum {
    READ_INTERVAL_MS = 100,
};

/* What the forked child reports if it gets no further. */
struct setback {
    int exec_error;
    struct error error;
};

static _Noreturn void become_launcher(const struct sandbox *sandbox, const struct capture *capture,
                                      int report)
{
    struct setback setback = {0};
    int out_of_the_way = fcntl(report, F_DUPFD_CLOEXEC, ENTRY_DESCRIPTOR_END);

    setback.exec_error = sandbox_exec(sandbox, capture, &setback.error);
    TEMP_FAILURE_RETRY(write(out_of_the_way, &setback, sizeof setback));
    _exit(status_of_exec_error(setback.exec_error));
}

/* The report's pipe closes without a word when the exec succeeds. */
static bool await_exec(pid_t pid, int report, int *exec_error, struct error *err)
{
    struct setback setback;

    if (TEMP_FAILURE_RETRY(read(report, &setback, sizeof setback)) != sizeof setback)
        return true;
    *exec_error = setback.exec_error;
    if (setback.exec_error)
        return true;
    *err = setback.error;
    TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    return false;
}

pid_t sandbox_spawn(struct sandbox *sandbox, const struct capture *capture,
                    void (*in_child)(const void *context), const void *context, int *exec_error,
                    struct error *err)
{
    int report[2];

    *exec_error = 0;
    if (pipe2(report, O_CLOEXEC) != 0) {
        error_set_errno(err, "cannot start the command");
        return -1;
    }

    pid_t pid = fork();

    if (pid == 0) {
        if (in_child)
            in_child(context);
        become_launcher(sandbox, capture, report[1]);
    }
    if (pid < 0)
        error_set_errno(err, "cannot start the command");
    close(report[1]);

    bool started = pid > 0 && await_exec(pid, report[0], exec_error, err);

    close(report[0]);
    return started && sandbox_launched(sandbox, pid, err) ? pid : -1;
}

static bool read_to_the_end(struct sandbox *sandbox, struct capture *capture, int launcher,
                            struct error *err)
{
    for (;;) {
        struct pollfd waits[] = {
            {.fd = launcher, .events = POLLIN},
            {.fd = capture ? capture_descriptor(capture) : -1, .events = POLLIN},
            {.fd = sandbox_descriptor(sandbox), .events = POLLIN},
        };

        poll(waits, COUNT_OF(waits), READ_INTERVAL_MS);
        if ((capture && !capture_read(capture, err)) || !sandbox_read(sandbox, err))
            return false;
        if (waits[0].revents)
            return true;
    }
}

bool sandbox_follow(struct sandbox *sandbox, struct capture *capture, int *status,
                    struct error *err)
{
    struct capture_ending ending;
    int exec_error;
    pid_t pid = sandbox_spawn(sandbox, capture, NULL, NULL, &exec_error, err);

    if (pid < 0)
        return false;

    int launcher = pidfd_open(pid, 0);
    bool ok = launcher >= 0 ? read_to_the_end(sandbox, capture, launcher, err)
                            : fail_errno(err, "cannot wait for the command");

    if (launcher >= 0)
        close(launcher);
    if (!ok)
        kill(pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(pid, status, 0));
    return ok && (!capture || capture_finish(capture, &ending, err)) &&
           sandbox_finish(sandbox, err) && sandbox_outcome(sandbox, status, err);
}
