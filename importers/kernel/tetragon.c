/* Tetragon's JSON export: an object for each event, keyed by its kind. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>

#include "core/base/strings.h"
#include "importers/json/node.h"
#include "importers/kernel/log.h"

#define MAY_WRITE 2 /* of a permission mask, and likewise PROT_WRITE */

/* Kernel functions that policies often probe, and the calls that they stand for. */
static const struct hook {
    const char *function, *call, *roles;
    bool has_mask; /* its flags are a permission mask */
} hooks[] = {
    {"security_file_open", "open", "p", false},
    {"file_open", "open", "p", false},
    {"fd_install", "open", "p", false},
    {"security_file_permission", "open", "po", true},
    {"security_mmap_file", "open", "p", false},
    {"security_path_truncate", "truncate", "p", false},
    {"security_file_truncate", "truncate", "p", false},
    {"security_path_chmod", "chmod", "pv", false},
    {"security_inode_unlink", "unlink", "p", false},
    {"tcp_connect", "connect", "a", false},
    {"security_socket_connect", "connect", "a", false},
    {"security_socket_bind", "bind", "a", false},
    {"inet_csk_listen_start", "listen", "a", false},
    {"tcp_sendmsg", "sendto", "av", false},
    {"udp_sendmsg", "sendto", "av", false},
};

static const char *const probe_kinds[] = {"process_kprobe", "process_tracepoint", "process_lsm",
                                          NULL};
static const char *const other_kinds[] = {"process_exec",
                                          "process_exit",
                                          "process_uprobe",
                                          "process_loader",
                                          "process_throttle",
                                          "process_usdt",
                                          NULL};

static struct actor read_actor(struct arena *arena, const struct node *record,
                               const struct node *body)
{
    const struct node *process = node_get(body, "process");
    int64_t time_ns = node_time(node_get(record, "time"));

    return (struct actor){
        .time_ns = time_ns ? time_ns : node_time(node_get(process, "start_time")),
        .pid = number_in(arena, node_get(process, "pid")),
        .parent = number_in(arena, node_at(body, "parent.pid")),
        .cwd = node_text(arena, node_get(process, "cwd")),
        .program = node_text(arena, node_get(process, "binary")),
    };
}

static bool read_exec(struct tracker *tracker, const struct actor *actor,
                      const struct node *process, struct error *err)
{
    struct arena *arena = &tracker->scratch;
    const char *flags = node_text(arena, node_get(process, "flags"));
    struct logged_call call = {
        .syscall = syscall_named(bytes_of("execve")),
        .path = actor->program,
        .words =
            split_words(arena, actor->program, node_text(arena, node_get(process, "arguments"))),
    };

    if (text_after(flags, "procFS"))
        call.event_flags |= EVENT_PREEXISTING;
    if (text_after(flags, "truncArgs") || text_after(flags, "errorArgs") ||
        text_after(flags, "truncFilename"))
        call.event_flags |= EVENT_CUT;
    return tracker_call(tracker, actor, &call, err);
}

/* Old versions leave out the first slash. */
static const char *read_path(struct arena *arena, const struct node *value)
{
    const char *path = node_text(arena, node_get(value, "path"));

    return path && path[0] != '/' ? arena_printf(arena, "/%s", path) : path;
}

static const char *read_address(struct arena *arena, const struct node *value, bool is_local)
{
    if (node_get(value, "addr"))
        return address_of(arena, node_text(arena, node_get(value, "addr")),
                          number_in(arena, node_get(value, "port")));
    return address_of(arena, node_text(arena, node_get(value, is_local ? "saddr" : "daddr")),
                      number_in(arena, node_get(value, is_local ? "sport" : "dport")));
}

/* Returns whether the argument, a wrapper named for its type, suits the role. */
static bool read_argument(struct arena *arena, const struct node *argument, enum argument_role role,
                          struct logged_call *call)
{
    const struct node *name = node_first(node_as(argument, NODE_OBJECT));

    if (node_is(name, "label"))
        name = node_next(name);

    const struct node *value = name ? node_value(name) : NULL;
    bool is_string = node_is(name, "string_arg");
    const char *path = read_path(arena, value);
    const char *text = is_string ? node_text(arena, value) : path;

    if (role == ARG_ADDRESS)
        text = read_address(arena, value, call->syscall->kind == EVENT_LISTEN);
    if (role == ARG_ADDRESS || role_is_string(role) ? !text : is_string)
        return false;
    call_set(call, role, path ? -1 : number_in(arena, value), text);
    return true;
}

/* A policy may ask for only some arguments, so each role takes the next one that suits it. */
static void read_arguments(struct arena *arena, const struct node *arguments, const char *roles,
                           struct logged_call *call)
{
    const struct node *next = node_first(node_as(arguments, NODE_ARRAY));

    for (; *roles && next; roles++) {
        enum argument_role role = (enum argument_role)(*roles);
        const struct node *at = next;

        if (role == ARG_UNUSED)
            continue;
        while (at && !read_argument(arena, at, role, call))
            at = role_is_descriptor(role) ? NULL : node_next(at);
        next = at ? node_next(at) : next;
    }
}

static const struct hook *hook_named(const char *function)
{
    for (size_t i = 0; i < COUNT_OF(hooks); i++)
        if (text_equal(hooks[i].function, function))
            return &hooks[i];
    return NULL;
}

static bool read_probe(struct tracker *tracker, const struct actor *actor, const struct node *body,
                       struct error *err)
{
    struct arena *arena = &tracker->scratch;
    const struct node *named = node_get(body, "function_name");
    const char *function = node_text(arena, named ? named : node_get(body, "event"));
    const struct hook *hook = hook_named(function);
    const char *name = hook ? hook->call : text_after(function, "sys_");
    const struct node *returned = node_at(body, "return.int_arg");

    take_text(&name, "enter_");

    /* A probe of read shows that the file was open for it, and likewise for write. */
    const char *used = read_path(
        arena, node_get(node_first(node_as(node_get(body, "args"), NODE_ARRAY)), "file_arg"));
    bool is_use = starts_with(used, "/") && (text_equal(name, "read") || text_equal(name, "write"));
    struct logged_call call = {.syscall = syscall_named(bytes_of(is_use ? "open" : name))};

    if (!call.syscall || call.syscall->kind == EVENT_EXEC || call.syscall->kind == EVENT_FORK ||
        call.syscall->kind == EVENT_EXIT)
        return true;
    read_arguments(arena, node_get(body, "args"),
                   is_use ? "p"
                   : hook ? hook->roles
                          : call.syscall->roles,
                   &call);
    if (is_use || (hook && hook->has_mask))
        call.flags = text_equal(name, "write") || (call.flags & MAY_WRITE) ? O_WRONLY : O_RDONLY;
    if (returned && (number_in(arena, returned) < 0 || !(hook || is_use)))
        call_set_result(&call, number_in(arena, returned));
    else if (hook && call.syscall->kind == EVENT_SEND)
        call_set_result(&call, call.value);
    else if (!returned && !hook && !is_use)
        call.error = EINPROGRESS;
    return tracker_call(tracker, actor, &call, err);
}

/* The name of the record's kind, or NULL. */
static const struct node *kind_of(const struct node *record)
{
    FOR_EACH_NODE(name, node_as(record, NODE_OBJECT))
        if (node_is_one_of(name, probe_kinds) || node_is_one_of(name, other_kinds))
            return name;
    return NULL;
}

static bool read_record(void *context, const struct node *record, struct error *err)
{
    struct kernel_log *log = context;
    struct tracker *tracker = &log->tracker;
    struct arena *arena = &tracker->scratch;
    const struct node *kind = kind_of(record);
    const struct node *body = kind ? node_value(kind) : NULL;
    struct actor actor = read_actor(arena, record, body);
    int64_t dropped =
        number_in(arena, node_at(record, "rate_limit_info.number_of_dropped_process_events"));

    if (dropped > 0)
        return tracker_lose(tracker, actor.time_ns, dropped, err);
    if (!kind)
        return log_skip(log, DAMAGE_UNKNOWN_TYPE, NULL);
    log->records++;
    if (node_is(kind, "process_exec"))
        return read_exec(tracker, &actor, node_get(body, "process"), err);
    if (node_is(kind, "process_exit")) {
        int64_t signal = number_in(arena, node_get(body, "signal"));
        int64_t status = number_in(arena, node_get(body, "status")) & UINT8_MAX;

        return tracker_exit(tracker, &actor, signal ? signal : W_EXITCODE(status, 0), err);
    }
    return !node_is_one_of(kind, probe_kinds) || read_probe(tracker, &actor, body, err);
}

static bool read_tetragon(const struct reading *reading, struct error *err)
{
    struct kernel_log log;
    bool ok = log_open(&log, reading, &tetragon_format, err) &&
              log_each_record(&log, read_record, &log, err);

    log.tracker.why_partial = "Tetragon logs execs and exits, and other acts only if a policy asks";
    log.tracker.why_blind = "the Tetragon log has no such event; add a tracing policy for them";
    return log_close(&log, ok, err);
}

static bool is_event(const struct node *record)
{
    return kind_of(record) != NULL;
}

const struct format tetragon_format = {
    .name = "tetragon",
    .summary = "Tetragon events",
    .record_shows = is_event,
    .read = read_tetragon,
    .is_kernel_log = true,
};
