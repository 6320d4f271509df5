#include "tui/declare/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/buf.h"
#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/spawn.h"
#include "tui/cli/command.h"
#include "tui/declare/channel.h"

#define READ_SIZE (64 * KIB)

enum {
    READ_END,
    WRITE_END
};

/* Each direction has a thread, so that neither side can block the other by not reading. */
struct direction {
    int from;
    int to;
    enum topic topic;
    struct buf line;
    bool has_warned;
    bool was_refused; /* nothing more passes, so the server sees the end of its input */
};

static volatile sig_atomic_t server_pid;

static void pass_signal_on(int number)
{
    int saved = errno;

    if (server_pid > 0)
        kill(server_pid, number);
    errno = saved;
}

static void take_over_signals(void)
{
    static const int passed[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    struct sigaction action = {.sa_handler = pass_signal_on, .sa_flags = SA_RESTART};

    for (size_t i = 0; i < COUNT_OF(passed); i++)
        sigaction(passed[i], &action, NULL);
    (void)signal(SIGPIPE, SIG_IGN);
}

/* Whether to try again. A client may hand over streams that do not block. */
static bool await_stream(int stream, short events)
{
    struct pollfd wait = {.fd = stream, .events = events};

    return errno == EINTR || (errno == EAGAIN && (poll(&wait, 1, -1) > 0 || errno == EINTR));
}

static void end_line(struct direction *direction)
{
    struct buf *line = &direction->line;
    enum topic topic = line->failed ? TOPIC_TOO_LONG : direction->topic;
    bool is_blank = !line->failed && strspn(buf_text(line), " \t\r") == line->size;
    enum delivery delivery =
        is_blank ? DELIVERY_QUEUED : channel_send(topic, clock_wall_ns(), buf_bytes(line));

    if (delivery == DELIVERY_REFUSED) {
        report_note(REFUSAL);
        direction->was_refused = true;
    }
    if (delivery == DELIVERY_FAILED && !direction->has_warned) {
        report_note("steps may be missing: the recorder is not taking messages");
        direction->has_warned = true;
    }
    buf_free(line);
}

static void copy_lines(struct direction *direction, struct bytes data)
{
    while (data.size > 0 && !direction->was_refused) {
        const char *end = memchr(data.data, '\n', data.size);
        size_t size = end ? (size_t)(end - data.data) : data.size;

        if (direction->line.size <= CHANNEL_BODY_LIMIT)
            buf_add(&direction->line, data.data, size);
        if (!end)
            return;
        end_line(direction);
        data = (struct bytes){end + 1, data.size - size - 1};
    }
}

/* A call is declared before the server can have it, and its end before the client can. */
static void *pump(void *context)
{
    struct direction *direction = context;
    char data[READ_SIZE];

    for (;;) {
        ssize_t size = read(direction->from, data, sizeof data);

        if (size < 0 && await_stream(direction->from, POLLIN))
            continue;
        if (size <= 0)
            break;
        copy_lines(direction, (struct bytes){data, (size_t)size});
        if (direction->was_refused || !write_all(direction->to, (struct bytes){data, (size_t)size}))
            break;
    }
    end_line(direction);
    close(direction->from);
    return NULL;
}

static void *pump_requests(void *context)
{
    const struct direction *direction = context;

    pump(context);
    close(direction->to);
    return NULL;
}

static bool start_server(char *const *argv, struct direction *requests, struct direction *replies,
                         struct error *err)
{
    int input[2], output[2];
    pid_t pid = 0;

    if (fcntl(STDIN_FILENO, F_GETFD) < 0 || fcntl(STDOUT_FILENO, F_GETFD) < 0)
        return fail(err, "the standard input and output must be open");
    if (pipe2(input, O_CLOEXEC) != 0 || pipe2(output, O_CLOEXEC) != 0)
        return fail_errno(err, "cannot make a pipe");

    const struct spawn_streams streams = {input[READ_END], output[WRITE_END], -1};
    int error = spawn_program((const char *const *)argv, streams, &pid);

    close(input[READ_END]);
    close(output[WRITE_END]);
    requests->to = input[WRITE_END];
    replies->from = output[READ_END];
    server_pid = pid;
    return !error || fail(err, "cannot run %s: %s", argv[0], strerror(error));
}

bool relay_run(char *const *argv, int *status, struct error *err)
{
    /* Its thread is still waiting for the client if the server ends first. */
    static struct direction requests = {.from = STDIN_FILENO, .topic = TOPIC_MCP_CLIENT};
    struct direction replies = {.to = STDOUT_FILENO, .topic = TOPIC_MCP_SERVER};
    pthread_t thread;

    (void)signal(SIGCHLD, SIG_DFL);
    if (!start_server(argv, &requests, &replies, err))
        return false;
    take_over_signals();

    int error = pthread_create(&thread, NULL, pump_requests, &requests);
    if (error)
        return fail(err, "cannot start a thread: %s", strerror(error));
    pthread_detach(thread);
    pump(&replies);

    /* The client sees the end of the output now, and the descriptor's number stays taken. */
    int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (null >= 0) {
        dup2(null, STDOUT_FILENO);
        close(null);
    }

    bool ended = waitpid(server_pid, status, 0) > 0;
    server_pid = 0;
    return ended || fail_errno(err, "cannot wait for %s", argv[0]);
}
