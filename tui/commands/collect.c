#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bpf/clock.h"
#include "bpf/privilege.h"
#include "bpf/stream/sender.h"
#include "bpf/stream/transport.h"
#include "core/base/strings.h"
#include "tui/commands/commands.h"
#include "tui/record/child.h"
#include "tui/record/options.h"
#include "tui/record/policy_flags.h"

struct collector {
    const struct invocation *call;
    const struct target *target; /* NULL for a command */
    const struct policy *policy; /* or NULL */
    struct capture *capture;     /* NULL once collecting has failed */
    struct sender sender;
    struct sandbox sandbox; /* always `none` */
    struct child child;
    int64_t boot_ns; /* the events' clock counts from here, whoever sets the time later */
    int64_t next_beat_ns;
};

static bool send_event(void *context, const struct event *event, struct error *err)
{
    struct collector *collector = context;

    return sender_add_event(&collector->sender, event, err);
}

static bool beat(struct collector *collector, struct error *err)
{
    collector->next_beat_ns = clock_steady_ns() + STREAM_HEARTBEAT_NS;
    return sender_beat(&collector->sender, collector->boot_ns + clock_boot_ns(), err);
}

static bool is_serial_port(const char *address)
{
    char path[PATH_MAX];

    return realpath(address, path) && starts_with(path, "/dev/vport");
}

/* A port is root's. Anything else is opened with the rights of whoever ran sudo. */
static bool connect_and_drop_privilege(struct collector *collector, struct error *err)
{
    const char *address = flag_value(collector->call, "to");
    const char *user = flag_value(collector->call, "user");

    if (!is_serial_port(address) && !privilege_drop(err))
        return false;
    collector->sender.descriptor = transport_connect(address, err);
    if (collector->sender.descriptor < 0 || !privilege_drop(err))
        return false;
    if (text_equal(address, "-") && dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return fail_errno(err, "cannot keep the command's output out of the stream");
    return !user || privilege_become(user, err);
}

static const char *if_absolute(const char *path)
{
    return starts_with(path, "/") ? path : NULL;
}

static bool introduce(struct collector *collector, struct error *err)
{
    const struct target *target = collector->target;
    char folder[PATH_MAX];
    const struct stream_subject subject = {
        .name = target ? target->name : path_leaf(collector->call->operands[0]),
        .workspace = if_absolute(target ? target->workspace : getcwd(folder, sizeof folder)),
        .home = if_absolute(getenv("HOME")),
    };

    return sender_begin(&collector->sender, &subject, err) &&
           sender_add_kernel(&collector->sender, err) &&
           (!target || sender_add_gap(&collector->sender, TARGET_GAP, err)) && beat(collector, err);
}

static bool start(struct collector *collector, struct error *err)
{
    const struct target *target = collector->target;

    collector->boot_ns = clock_wall_ns() - clock_boot_ns();
    collector->capture = capture_start_with(target ? &target->scope : NULL,
                                            (struct capture_extras){-1, collector->policy},
                                            send_event, collector, err);
    if (!collector->capture || !connect_and_drop_privilege(collector, err) ||
        !introduce(collector, err))
        return false;
    if (target)
        return child_await_interrupt(&collector->child, err);

    const struct sandbox_plan plan = {.kind = sandbox_kind_at(0),
                                      .argv = collector->call->operands};

    return sandbox_open(&collector->sandbox, &plan, NULL, NULL, err) &&
           child_start(&collector->child, &collector->sandbox, collector->capture, err);
}

static bool pass_on(struct collector *collector, struct error *err)
{
    return capture_read(collector->capture, err) &&
           (clock_steady_ns() < collector->next_beat_ns ? sender_flush(&collector->sender, err)
                                                        : beat(collector, err));
}

static bool is_over(struct collector *collector)
{
    if (collector->target)
        return !collector->capture || child_interrupted(&collector->child) ||
               target_has_ended(collector->target);
    child_stop_too(&collector->child); /* which tends it first */
    return collector->child.ended;
}

/* A failure ends the collecting, and never the command. */
static void follow(struct collector *collector, struct error *err)
{
    while (!is_over(collector)) {
        struct capture *capture = collector->capture;
        struct pollfd waits[] = {
            {.fd = collector->child.signals, .events = POLLIN},
            {.fd = capture ? capture_descriptor(capture) : -1, .events = POLLIN},
        };
        int64_t left_ns = MAX(collector->next_beat_ns - clock_steady_ns(), 0);

        poll(waits, COUNT_OF(waits), capture ? (int)(left_ns / NS_PER_MS) + 1 : -1);
        if (capture && !pass_on(collector, err)) {
            capture_free(capture);
            collector->capture = NULL;
        }
    }
}

static bool finish(struct collector *collector, struct error *err)
{
    struct stream_ending ending = {collector->target ? STREAM_NO_STATUS : collector->child.status,
                                   0};
    struct capture_ending left;

    if (!collector->capture || !capture_finish(collector->capture, &left, err))
        return false;
    if (*left.warning.text)
        report_note("%s", left.warning.text);
    ending.survivors = left.survivors;
    return sender_add_kernel(&collector->sender, err) &&
           sender_end(&collector->sender, ending, err);
}

static int collect(const struct invocation *call, const struct target *target,
                   const struct policy *policy)
{
    struct collector collector = {
        .call = call, .target = target, .policy = policy, .sender.descriptor = -1};
    struct error err;
    bool started = start(&collector, &err);

    if (started)
        follow(&collector, &err);

    bool complete = started && finish(&collector, &err);

    capture_free(collector.capture);
    if (collector.sender.descriptor >= 0)
        close(collector.sender.descriptor);
    sender_free(&collector.sender);
    if (!started)
        return report_failure(&err);
    if (collector.child.exec_error)
        report_note("cannot run %s: %s", call->operands[0], strerror(collector.child.exec_error));
    if (!complete)
        report_note("the stream is cut short: %s", err.text);
    child_release(&collector.child);
    if (target)
        return complete ? EXIT_DONE : EXIT_FAILED;
    return child_pass_on_status(collector.child.status);
}

static int collect_under(const struct policy *policy, const struct invocation *call)
{
    const char *flag = NULL;
    struct target target;
    struct error err;

    if (count_subjects(call, &flag) != 1)
        return report_usage(call, "give one of -- CMD..., --pid, --cgroup and --container");
    if (!flag_given(call, "to"))
        return report_usage(call, "say with --to where the events go");
    if (!flag)
        return collect(call, NULL, policy);
    if (!target_open(&target, flag, flag_value(call, flag), &err))
        return report_failure(&err);

    int status = collect(call, &target, NULL);

    target_close(&target);
    return status;
}

static int run(const struct invocation *call)
{
    struct policy policy = {0};
    int status = policy_flags_read(&policy, call);

    if (status == EXIT_DONE)
        status = collect_under(policy.count > 0 ? &policy : NULL, call);
    policy_free(&policy);
    return status;
}

static const struct flag flags[] = {
    {"to", "ADDRESS", "a file, pipe or virtio-serial port, unix:PATH, vsock:PORT, or - for stdout"},
    {"user", "UID:GID", "as root, run CMD as this user"},
    {"pid", "PID", "instead of CMD, attach to a running process and its descendants"},
    {"cgroup", "PATH", "instead of CMD, attach to a cgroup (v2) and those below it"},
    {"container", "NAME", "instead of CMD, attach to a Docker, Podman or runc container"},
    POLICY_FLAGS,
    {0},
};

const struct command collect_command = {
    .name = "collect",
    .operands = "[-- CMD...]",
    .summary = "capture inside a virtual machine, and stream the events to `record --from`",
    .examples = "sudo sysalibi collect --to vsock:5000 -- claude\n"
                "sudo sysalibi collect --to /dev/virtio-ports/events --pid 812\n",
    .flags = flags,
    .most_operands = ANY_NUMBER,
    .runs_command = true,
    .run = run,
};
