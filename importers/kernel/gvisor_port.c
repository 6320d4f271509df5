#include "importers/kernel/gvisor_port.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <jansson.h>

#include "core/base/strings.h"
#include "importers/kernel/log_text.h"
#include "importers/kernel/syscalls.h"

#define GREETING_WAIT_MS 10000
#define LOG_WAIT_MS 60000

/* With gVisor's longest pause of 10 ms, a point waits some ten seconds before it is dropped. */
#define SINK_RETRIES 1000

#ifdef __x86_64__
#define ARCHITECTURE ARCH_X86_64
#else
#define ARCHITECTURE ARCH_GENERIC
#endif

/* A working directory that is not UTF-8 silences a point, so few ask for it. */
static const struct {
    const char *name;
    bool wants_cwd;
    bool wants_folder;
} wanted_points[] = {
    {"container/start", false, false},    {"sentry/clone", false, false},
    {"sentry/execve", true, false},       {"sentry/exit_notify_parent", false, false},
    {"sentry/task_exit", false, false},   {"syscall/open/enter", true, false},
    {"syscall/openat/enter", true, true},
};

static json_t *list_points(void)
{
    json_t *points = json_array();

    for (size_t i = 0; i < COUNT_OF(wanted_points); i++) {
        json_t *point =
            json_pack("{ss s[ssss*] s[s*]}", "name", wanted_points[i].name, "context_fields",
                      "time", "thread_id", "group_id", wanted_points[i].wants_cwd ? "cwd" : NULL,
                      "optional_fields", wanted_points[i].wants_folder ? "fd_path" : NULL);

        if (json_array_append_new(points, point) != 0) {
            json_decref(points);
            return NULL;
        }
    }
    return points;
}

/* Points may be missing: arm64 has no open. */
static const char *describe_session(struct gvisor_port *port)
{
    json_t *session =
        json_pack("{s{ss sb so s[{ss s{ss si}}]}}", "trace_session", "name", "Default",
                  "ignore_missing", true, "points", list_points(), "sinks", "name", "remote",
                  "config", "endpoint", port->socket_path, "retries", SINK_RETRIES);
    char *text = json_dumps(session, 0);
    const char *kept = arena_text(&port->arena, text);

    free(text);
    json_decref(session);
    return kept;
}

/* runsc refuses to start if it is given a call that it has no name for. */
static const char *list_calls(struct arena *arena)
{
    const struct syscall *syscall;
    struct buf list = {0};

    for (size_t i = 0; (syscall = syscall_at(i)); i++) {
        if (syscall->numbers[ARCHITECTURE] >= 0 && syscall->effect != EFFECT_TELLS_CWD &&
            !is_one_of(syscall->name, NAMES("openat2", "fchmodat2")))
            buf_printf(&list, "%s%s", list.size > 0 ? "," : "", syscall->name);
    }
    return keep_buf(arena, &list).data;
}

bool gvisor_port_plan(struct gvisor_port *port, const char *socket_path, struct error *err)
{
    struct arena *arena = &port->arena;
    size_t longest = sizeof((struct sockaddr_un){0}).sun_path - 1;

    *port = (struct gvisor_port){.listener = -1, .session_file = -1};
    if (strlen(socket_path) > longest)
        return fail(err, "%s: a socket's path has at most %zu bytes", socket_path, longest);
    if (strchr(socket_path, '%'))
        return fail(err, "%s: runsc would take the %% for a variable", socket_path);
    port->socket_path = arena_text(arena, socket_path);
    port->log_path = arena_printf(arena, "%s.log", socket_path);
    port->session_path = arena_printf(arena, "%s.json", socket_path);

    /* In JSON, a line feed in a file's name cannot pass for a record. A size of 0 means 1024. */
    const struct gvisor_flag flags[GVISOR_FLAG_COUNT] = {
        {"pod-init-config", port->session_path},
        {"debug-log", port->log_path},
        {"debug-log-format", "json"},
        {"debug-command", "boot"},
        {"strace", "true"},
        {"strace-log-size", "1"},
        {"strace-syscalls", list_calls(arena)},
    };
    memcpy(port->flags, flags, sizeof flags);
    port->session = describe_session(port);
    if (arena->failed)
        return fail_memory(err);
    return port->session || fail(err, "%s: runsc takes only paths in UTF-8", socket_path);
}

/* Its lock also keeps a second listener from taking the socket away. */
static bool write_session(struct gvisor_port *port, struct error *err)
{
    const char *path = port->session_path;

    port->session_file = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    if (port->session_file < 0)
        return fail_errno(err, "cannot write %s", path);
    if (flock(port->session_file, LOCK_EX | LOCK_NB) != 0)
        return fail(err, "another sysalibi is listening on %s", port->socket_path);
    if (ftruncate(port->session_file, 0) != 0 ||
        dprintf(port->session_file, "%s\n", port->session) < 0)
        return fail_errno(err, "cannot write %s", path);
    return true;
}

static bool clear_place(const char *path, mode_t type, struct error *err)
{
    struct stat status;

    if (lstat(path, &status) != 0)
        return true;
    if ((status.st_mode & S_IFMT) != type)
        return fail(err, "%s is in the way", path);
    return unlink(path) == 0 || fail_errno(err, "cannot remove %s", path);
}

static bool renew_pipe(const struct gvisor_port *port, struct error *err)
{
    return clear_place(port->log_path, S_IFIFO, err) &&
           (mkfifo(port->log_path, 0600) == 0 || fail_errno(err, "cannot make %s", port->log_path));
}

bool gvisor_port_open(struct gvisor_port *port, struct error *err)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    if (!write_session(port, err) || !clear_place(port->socket_path, S_IFSOCK, err) ||
        !renew_pipe(port, err))
        return false;
    memcpy(address.sun_path, port->socket_path, strlen(port->socket_path));
    port->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (port->listener < 0 || fchmod(port->listener, 0600) != 0 ||
        bind(port->listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(port->listener, SOMAXCONN) != 0)
        return fail_errno(err, "cannot listen on %s", port->socket_path);
    return true;
}

static void await(struct pollfd *waits, size_t count, int longest_ms)
{
    while (poll(waits, count, longest_ms) < 0 && errno == EINTR)
        continue;
}

/* Each side sends a message whose first field is its version. */
static bool greet(int points, struct error *err)
{
    static const char version_one[] = {0x08, 0x01};
    char greeting[64];

    await(&(struct pollfd){.fd = points, .events = POLLIN}, 1, GREETING_WAIT_MS);
    if (recv(points, greeting, sizeof greeting, 0) < 2 || greeting[0] != version_one[0])
        return fail(err, "what connected did not greet as gVisor does");
    return send(points, version_one, sizeof version_one, MSG_NOSIGNAL) > 0 ||
           fail_errno(err, "cannot answer gVisor");
}

static bool await_log(const struct gvisor_streams *streams, struct error *err)
{
    struct pollfd waits[] = {
        {.fd = streams->points, .events = POLLIN},
        {.fd = streams->log, .events = POLLIN},
    };

    await(waits, COUNT_OF(waits), LOG_WAIT_MS);
    return (waits[1].revents & POLLIN) ||
           fail(err, "a gVisor sandbox connected but sent no log: it failed to start, or runsc "
                     "lacks some of the flags");
}

/*
 * runsc opens its log only once it has been answered. So each sandbox in turn finds a new pipe
 * under the one name that all of them are given.
 */
bool gvisor_port_accept(struct gvisor_port *port, struct gvisor_streams *streams, struct error *err)
{
    streams->log = -1;
    streams->points = accept4(port->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (streams->points < 0)
        return fail_errno(err, "cannot accept a gVisor sandbox");

    bool ok = renew_pipe(port, err);
    if (ok && (streams->log = open(port->log_path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)) < 0)
        ok = fail_errno(err, "cannot open %s", port->log_path);
    if (ok && greet(streams->points, err) && await_log(streams, err))
        return true;
    gvisor_streams_close(streams);
    return false;
}

static void close_end(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

void gvisor_streams_close(struct gvisor_streams *streams)
{
    close_end(&streams->points);
    close_end(&streams->log);
}

void gvisor_port_leave(struct gvisor_port *port)
{
    close_end(&port->listener);
    close_end(&port->session_file);
    arena_free(&port->arena);
}

void gvisor_port_close(struct gvisor_port *port)
{
    if (port->listener >= 0)
        unlink(port->socket_path);
    gvisor_port_leave(port);
}
