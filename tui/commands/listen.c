/*
 * The first process only greets sandboxes. Each is then read by a process of its own, which has
 * given up any privilege, so that none can hold up or harm another's recording.
 */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf/privilege.h"
#include "core/base/clock.h"
#include "core/base/folders.h"
#include "core/base/strings.h"
#include "tui/cli/choose.h"
#include "tui/cli/output.h"
#include "tui/commands/commands.h"
#include "tui/listen/setup.h"
#include "tui/listen/visit.h"

#define DEFAULT_SOCKET "/run/sysalibi/gvisor.sock"
#define DEFAULT_DATASET "sandboxes"
#define MOST_SANDBOXES 64

struct listener {
    const struct invocation *call;
    struct trajectory about;
    struct gvisor_port port;
    struct child signals;
    pid_t readers[MOST_SANDBOXES];
    size_t reader_count;
    bool has_failed;
};

/* In a forked child. With no streams, it only tries the case. */
static int read_sandbox(struct listener *listener, const struct gvisor_streams *streams)
{
    struct casefile *cf = NULL;
    struct error err;

    gvisor_port_leave(&listener->port);

    bool ok = privilege_drop(&err) && (cf = command_open_case(listener->call, CASE_CREATE, &err));
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    ok = ok && (!streams || visit_record(cf, &listener->about, *streams, &listener->signals, &err));
    case_close(cf);
    return ok ? EXIT_DONE : report_failure(&err);
}

static bool start_reader(struct listener *listener, const struct gvisor_streams *streams,
                         struct error *err)
{
    pid_t pid = fork();

    if (pid < 0)
        return fail_errno(err, "cannot start a process");
    if (pid == 0)
        _exit(read_sandbox(listener, streams));
    listener->readers[listener->reader_count++] = pid;
    return true;
}

static void reap_readers(struct listener *listener, int options)
{
    for (size_t i = listener->reader_count; i-- > 0;) {
        int status = 0;

        if (TEMP_FAILURE_RETRY(waitpid(listener->readers[i], &status, options)) == 0)
            continue;
        listener->has_failed |= status != 0;
        listener->readers[i] = listener->readers[--listener->reader_count];
    }
}

static void admit(struct listener *listener)
{
    struct gvisor_streams streams;
    struct error err;

    listener->about.start_ns = clock_wall_ns();
    if (!gvisor_port_accept(&listener->port, &streams, &err)) {
        report_note("%s", err.text);
        return;
    }
    if (!start_reader(listener, &streams, &err)) {
        report_note("a sandbox goes unrecorded: %s", err.text);
        listener->has_failed = true;
    }
    gvisor_streams_close(&streams);
}

/* A sandbox that finds no room does not start until another has ended. */
static void serve(struct listener *listener)
{
    while (!child_interrupted(&listener->signals)) {
        reap_readers(listener, WNOHANG);

        bool has_room = listener->reader_count < MOST_SANDBOXES;
        struct pollfd waits[] = {
            {.fd = listener->signals.signals, .events = POLLIN},
            {.fd = has_room ? listener->port.listener : -1, .events = POLLIN},
        };

        if (poll(waits, COUNT_OF(waits), -1) > 0 && waits[1].revents)
            admit(listener);
    }
    for (size_t i = 0; i < listener->reader_count; i++)
        kill(listener->readers[i], SIGTERM);
    reap_readers(listener, 0);
}

static bool listen_for_sandboxes(struct listener *listener, struct error *err)
{
    struct gvisor_port *port = &listener->port;

    if (!start_reader(listener, NULL, err))
        return false;
    reap_readers(listener, 0);
    if (listener->has_failed)
        return true;
    if (!make_parent_folders(port->socket_path, err))
        return fail_within(err, "use sudo, or name another place with --socket");
    if (!gvisor_port_open(port, err) || !child_await_interrupt(&listener->signals, err))
        return false;
    report_note("listening on %s; --print-config shows what runsc needs, and Ctrl-C ends the "
                "recordings and nothing else",
                port->socket_path);
    serve(listener);
    child_release(&listener->signals);
    return true;
}

static int run(const struct invocation *call)
{
    const char *socket = flag_value(call, "socket");
    const char *dataset = flag_value(call, "dataset");
    struct listener listener = {
        .call = call,
        .about = {.dataset = dataset ? dataset : DEFAULT_DATASET,
                  .group = flag_value(call, "group")},
    };
    struct error err;

    if (!text_equal(call->operands[0], "gvisor"))
        return report_usage(call, "only gvisor can be listened for, not '%s'", call->operands[0]);
    if (socket && socket[0] != '/')
        return report_usage(call, "--socket needs an absolute path, as runsc runs elsewhere");
    if (!flag_label(call, &listener.about.label, &err))
        return report_usage(call, "%s", err.text);
    if (flag_given(call, "json") && !flag_given(call, "print-config"))
        return report_usage(call, "--json goes with --print-config");

    bool ok = gvisor_port_plan(&listener.port, socket ? socket : DEFAULT_SOCKET, &err) &&
              (flag_given(call, "print-config")
                   ? setup_print(&listener.port, flag_given(call, "json"), &err)
                   : listen_for_sandboxes(&listener, &err));
    gvisor_port_close(&listener.port);
    if (!ok)
        return report_failure(&err);
    return listener.has_failed ? EXIT_FAILED : EXIT_DONE;
}

static const struct flag flags[] = {
    {"socket", "PATH", "listen here (default: " DEFAULT_SOCKET ")"},
    {"print-config", NULL, "only print the configuration for runsc, Docker and containerd"},
    {"dataset", "D", "put them in this dataset (default: " DEFAULT_DATASET ")"},
    {"label", "L", "label them honest or attack"},
    {"group", "G", "name their task or environment"},
    RULES_FLAG,
    {0},
};

const struct command listen_command = {
    .name = "listen",
    .operands = "gvisor",
    .summary = "record each gVisor sandbox that Docker, containerd or runsc starts",
    .examples = "sysalibi listen gvisor --print-config\n"
                "sudo sysalibi listen gvisor --dataset nightly\n",
    .flags = flags,
    .least_operands = 1,
    .most_operands = 1,
    .prints_data = true,
    .run = run,
};
