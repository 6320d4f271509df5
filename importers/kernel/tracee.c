/* Tracee's JSON, in the flat schema and in the later one that nests a workload. */
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>

#include "core/base/clock.h"
#include "core/base/strings.h"
#include "importers/json/node.h"
#include "importers/kernel/log.h"

#define EARLIEST_EPOCH_NS (1000000000 * NS_PER_SECOND)
#define SURVEYED_SIZE MIB

/* Events from inside the kernel, the calls that they stand for, and their arguments by role. */
static const struct hook {
    const char *event, *call, *roles;
    const char *arguments[3];
} hooks[] = {
    {"sched_process_exec", "execve", "pw", {"pathname", "argv"}},
    {"security_file_open", "openat", "po", {"pathname", "flags"}},
    {"security_inode_unlink", "unlinkat", "p", {"pathname"}},
    {"security_inode_rename", "rename", "pP", {"old_path", "new_path"}},
    {"security_inode_symlink", "symlinkat", "pt", {"linkpath", "target"}},
    {"security_inode_mknod", "mknodat", "pv", {"file_name", "mode"}},
    {"security_socket_connect", "connect", "fa", {"sockfd", "remote_addr"}},
    {"security_socket_bind", "bind", "fa", {"sockfd", "local_addr"}},
    {"security_socket_listen", "listen", "fa", {"sockfd", "local_addr"}},
    {"security_socket_accept", "accept4", "f", {"sockfd"}},
    {"security_sb_mount", "mount", "tp", {"dev_name", "path"}},
    {"module_load", "init_module", "", {NULL}},
    {"vfs_write", "creat", "p", {"pathname"}},
    {"vfs_writev", "creat", "p", {"pathname"}},
    {"magic_write", "creat", "p", {"pathname"}},
    {"file_modification", "creat", "p", {"file_path"}},
    {"vfs_read", "open", "p", {"pathname"}},
};

struct tracee {
    struct kernel_log log;
    bool has_exec_hook;             /* so a successful execve would tell of each exec twice */
    bool is_twice[COUNT_OF(hooks)]; /* the log has the call itself, which gives the result too */
};

static const struct node *either(const struct node *record, const char *path, const char *other)
{
    const struct node *found = node_at(record, path);

    return found ? found : node_at(record, other);
}

/* The later schema wraps arrays and some numbers. */
static const struct node *unwrapped(const struct node *node)
{
    const struct node *value = node_get(node, "value");

    return value ? value : node;
}

/* The later schema names a value for its type. */
static const struct node *value_of(const struct node *argument)
{
    const struct node *value = node_get(argument, "value");

    if (!node_get(argument, "type"))
        FOR_EACH_NODE(name, node_as(argument, NODE_OBJECT))
            if (!node_is(name, "name"))
                value = node_value(name);
    return unwrapped(value);
}

static const struct node *arguments_of(const struct node *record)
{
    return node_as(either(record, "args", "data"), NODE_ARRAY);
}

static const struct node *argument_named(const struct node *record, const char *name)
{
    FOR_EACH_NODE(argument, arguments_of(record))
        if (node_is(node_get(argument, "name"), name))
            return value_of(argument);
    return NULL;
}

static int64_t process_number(struct arena *arena, const struct node *node)
{
    return number_in(arena, unwrapped(node));
}

static int64_t read_time(struct arena *arena, const struct node *stamp)
{
    int64_t seconds = number_in(arena, node_get(stamp, "seconds"));
    int64_t nanos = number_in(arena, node_get(stamp, "nanos"));
    int64_t time_ns = node_time(stamp);
    const char *text = node_text(arena, stamp);

    if (seconds > 0 && seconds < UINT32_MAX && nanos >= 0 && nanos < NS_PER_SECOND)
        return seconds * NS_PER_SECOND + nanos;
    if (!time_ns && !(text && strchr(text, '.') && take_seconds(&text, &time_ns)))
        time_ns = number_in(arena, stamp);
    return time_ns > 0 && time_ns < INT64_MAX / 2 ? time_ns : 0;
}

static struct actor read_actor(struct arena *arena, const struct node *record)
{
    const struct node *process = node_at(record, "workload.process");
    const struct node *parent = node_first(node_as(node_get(process, "ancestors"), NODE_ARRAY));

    return (struct actor){
        .time_ns = read_time(arena, node_get(record, "timestamp")),
        .pid = process_number(arena, process ? either(process, "host_pid", "pid")
                                             : either(record, "hostProcessId", "processId")),
        .parent = process_number(
            arena, process ? either(parent, "host_pid", "pid")
                           : either(record, "hostParentProcessId", "parentProcessId")),
        .program = node_text(arena, node_at(process ? process : record, "executable.path")),
    };
}

static const char *read_address(struct arena *arena, const struct node *address)
{
    if (node_get(address, "sun_path"))
        return node_text(arena, node_get(address, "sun_path"));
    return address_of(arena, node_text(arena, either(address, "sin_addr", "sin6_addr")),
                      number_in(arena, either(address, "sin_port", "sin6_port")));
}

static void read_argument(struct arena *arena, const struct node *value, enum argument_role role,
                          struct logged_call *call)
{
    if (role == ARG_WORDS) {
        struct buf words = {0};

        FOR_EACH_NODE(word, node_as(value, NODE_ARRAY)) {
            node_append(&words, word);
            buf_add_char(&words, '\0');
        }
        call->words = keep_buf(arena, &words);
    } else if (role == ARG_ADDRESS) {
        call->address = read_address(arena, value);
    } else if (value) {
        call_set(call, role, number_in(arena, value),
                 role_is_string(role) ? node_text(arena, value) : NULL);
    }
}

static bool read_hook(struct tracker *tracker, struct actor *actor, const struct hook *hook,
                      const struct node *record, struct error *err)
{
    struct arena *arena = &tracker->scratch;
    bool is_write = text_equal(hook->call, "creat");
    struct logged_call call = {.syscall = syscall_named(bytes_of(is_write ? "open" : hook->call)),
                               .flags = is_write ? O_WRONLY : 0};

    for (size_t i = 0; hook->roles[i]; i++)
        read_argument(arena, argument_named(record, hook->arguments[i]),
                      (enum argument_role)hook->roles[i], &call);
    if (call.syscall->kind == EVENT_EXEC) {
        actor->cwd = node_text(arena, argument_named(record, "cwd"));
        call.resolved = call.path;
        call.path = node_text(arena, argument_named(record, "cmdpath"));
    } else if (call.path && call.path[0] != '/') {
        return true; /* a pipe or a socket */
    }
    return tracker_call(tracker, actor, &call, err);
}

static bool read_syscall(struct tracee *tracee, const struct actor *actor, const char *name,
                         const struct node *record, struct error *err)
{
    struct arena *arena = &tracee->log.tracker.scratch;
    struct logged_call call = {.syscall = syscall_named(bytes_of(name))};
    const struct node *result = node_get(record, "returnValue");
    const struct node *argument = node_first(arguments_of(record));

    /* A fork returns a pid of the container's, and events have the host's. */
    if (!call.syscall || call.syscall->kind == EVENT_FORK || call.syscall->kind == EVENT_EXIT)
        return true;
    for (const char *role = call.syscall->roles; *role && argument;
         role++, argument = node_next(argument))
        read_argument(arena, value_of(argument), (enum argument_role)(*role), &call);
    result = result ? result : argument_named(record, "returnValue");
    if (result)
        call_set_result(&call, number_in(arena, result));
    return (call.syscall->kind == EVENT_EXEC && !call.error && tracee->has_exec_hook) ||
           tracker_call(&tracee->log.tracker, actor, &call, err);
}

static bool read_lookups(struct tracker *tracker, const struct actor *actor,
                         const struct node *record, struct error *err)
{
    struct arena *arena = &tracker->scratch;
    const struct node *packet = argument_named(record, "proto_dns");
    const struct node *about = argument_named(record, "metadata");
    const struct node *questions =
        packet ? node_get(packet, "questions") : argument_named(record, "dns_questions");
    struct event event = {
        .kind = EVENT_LOOKUP,
        .address = address_of(
            arena,
            node_text(arena, packet ? argument_named(record, "dst") : node_get(about, "dst_ip")),
            number_in(arena,
                      packet ? argument_named(record, "dst_port") : node_get(about, "dst_port"))),
    };

    if (number_in(arena, either(packet, "QR", "qr")) != 0)
        return true;
    if (node_get(questions, "questions"))
        questions = node_get(questions, "questions");
    FOR_EACH_NODE(question, node_as(questions, NODE_ARRAY)) {
        event.named = node_text(arena, either(question, "name", "query"));
        if (!tracker_send(tracker, actor, event, err))
            return false;
    }
    return true;
}

static bool read_fork(struct tracker *tracker, const struct actor *actor, const struct node *record,
                      struct error *err)
{
    int64_t child = number_in(&tracker->scratch, argument_named(record, "child_pid"));

    return tracker_fork(tracker, actor, child, false, err);
}

static bool read_exit(struct tracker *tracker, const struct actor *actor, const struct node *record,
                      struct error *err)
{
    int64_t code = number_in(&tracker->scratch, argument_named(record, "exit_code"));
    int64_t signal = number_in(&tracker->scratch, argument_named(record, "signal_code"));

    if (node_has_type(argument_named(record, "process_group_exit"), NODE_FALSE))
        return true;
    /* Some versions give the wait status, and others the code. */
    return tracker_exit(tracker, actor,
                        signal             ? signal
                        : code > UINT8_MAX ? code
                                           : W_EXITCODE(code & UINT8_MAX, 0),
                        err);
}

static bool is_event(const struct node *record)
{
    return node_get(record, "timestamp") &&
           ((node_get(record, "eventName") && node_get(record, "processId")) ||
            (node_get(record, "name") && node_at(record, "workload.process")));
}

static bool read_record(void *context, const struct node *record, struct error *err)
{
    struct tracee *tracee = context;
    struct tracker *tracker = &tracee->log.tracker;
    const char *name = node_text(&tracker->scratch, either(record, "eventName", "name"));
    struct actor actor = read_actor(&tracker->scratch, record);
    const char *lost = text_after(node_text(&tracker->scratch, node_get(record, "msg")), "Lost ");
    int64_t count;

    if (take_number(&lost, &count))
        return tracker_lose(tracker, 0, count, err);
    if (!name)
        return node_get(record, "level") || log_skip(&tracee->log, DAMAGE_UNKNOWN_TYPE, NULL);
    if (tracee->log.records++ == 0 && actor.time_ns < EARLIEST_EPOCH_NS)
        tracker->clock = LOG_CLOCK_RELATIVE;
    for (size_t i = 0; i < COUNT_OF(hooks); i++)
        if (text_equal(hooks[i].event, name))
            return tracee->is_twice[i] || read_hook(tracker, &actor, &hooks[i], record, err);
    if (text_equal(name, "sched_process_fork"))
        return read_fork(tracker, &actor, record, err);
    if (text_equal(name, "sched_process_exit"))
        return read_exit(tracker, &actor, record, err);
    if (text_equal(name, "net_packet_dns") || text_equal(name, "net_packet_dns_request"))
        return read_lookups(tracker, &actor, record, err);
    return read_syscall(tracee, &actor, name, record, err);
}

static bool has_event(struct bytes head, struct arena *arena, const char *name)
{
    static const char *const spacings[] = {"", " "};

    for (size_t i = 0; i < COUNT_OF(spacings); i++) {
        /* This is how both "eventName" and "name" end. */
        const char *text = arena_printf(arena, "ame\":%s\"%s\"", spacings[i], name);

        if (text && head.size &&
            memmem(head.data, MIN(head.size, SURVEYED_SIZE), text, strlen(text)))
            return true;
    }
    return false;
}

static bool read_tracee(const struct reading *reading, struct error *err)
{
    struct tracee tracee = {0};
    struct tracker *tracker = &tracee.log.tracker;
    bool ok = log_open(&tracee.log, reading, &tracee_format, err) &&
              input_fill(reading->input, SURVEYED_SIZE, err);
    struct bytes head = input_window(reading->input);

    tracee.has_exec_hook = has_event(head, &tracker->scratch, "sched_process_exec");
    for (size_t i = 0; i < COUNT_OF(hooks); i++)
        tracee.is_twice[i] = starts_with(hooks[i].event, "security_") &&
                             has_event(head, &tracker->scratch, hooks[i].call);
    ok = ok && log_each_record(&tracee.log, read_record, &tracee, err);
    tracker->why_partial = "a Tracee log holds only the events that were chosen";
    tracker->why_blind = "the Tracee log has no such event; choose them with --events";
    return log_close(&tracee.log, ok, err);
}

const struct format tracee_format = {
    .name = "tracee",
    .summary = "Tracee events",
    .record_shows = is_event,
    .read = read_tracee,
    .is_kernel_log = true,
};
