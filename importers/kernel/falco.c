/* Falco's JSON alerts. Each has only the fields that its rule prints. */
#include <string.h>

#include "core/base/strings.h"
#include "importers/json/node.h"
#include "importers/kernel/describe.h"
#include "importers/kernel/log.h"

#define FIRST_OF(alert, ...) first_field(alert, NAMES(__VA_ARGS__))

struct alert {
    const struct node *fields;
    struct arena *arena;
};

static const char *first_field(const struct alert *alert, const char *const *names)
{
    for (; *names; names++) {
        const char *text = node_text(alert->arena, node_get(alert->fields, *names));

        if (text && text[0] && !text_equal(text, "<NA>"))
            return text;
    }
    return NULL;
}

/* A connection is named "CLIENT:PORT->SERVER:PORT", and a Unix one ends with its path. */
static const char *read_address(const struct alert *alert)
{
    const char *name = FIRST_OF(alert, "fd.name");
    const char *server = text_after(name, "->");
    const char *host = FIRST_OF(alert, "fd.sip", "fd.rip");
    const char *port = FIRST_OF(alert, "fd.sport", "fd.rport");

    if (text_after(server, " "))
        return text_after(server, " ");
    if (server && strrchr(server, ':')) {
        port = strrchr(server, ':') + 1;
        host = arena_copy(alert->arena, server, (size_t)(port - 1 - server));
    }
    return host ? address_of(alert->arena, host, symbols_value(port)) : name;
}

static void read_result(const struct alert *alert, struct logged_call *call)
{
    const char *result = FIRST_OF(alert, "evt.rawres", "evt.res", "evt.arg.res");

    if (starts_with(result, "E"))
        call->error = errno_named(result);
    else if (starts_with(result, "-"))
        call_set_result(call, symbols_value(result));
}

static void read_arguments(const struct alert *alert, struct logged_call *call)
{
    enum event_kind kind = call->syscall->kind;
    const char *source = FIRST_OF(alert, "fs.path.source", "evt.arg.oldpath", "evt.arg.target");
    const char *target = FIRST_OF(alert, "fs.path.target", "evt.arg.newpath", "evt.arg.linkpath");

    if (kind == EVENT_EXEC) {
        call->path = FIRST_OF(alert, "proc.exepath");
        call->words = split_words(alert->arena, NULL,
                                  FIRST_OF(alert, "proc.cmdline", "proc.exeline", "proc.name"));
    } else if (event_class_of(kind) == CLASS_NETWORK) {
        call->address = read_address(alert);
    } else if (kind == EVENT_RENAME) {
        call->path = source;
        call->to = target;
    } else if (kind == EVENT_LINK || kind == EVENT_SYMLINK) {
        call->path = FIRST_OF(alert, "evt.arg.newpath", "evt.arg.linkpath");
        call->to = call->text = FIRST_OF(alert, "evt.arg.oldpath", "evt.arg.target");
    } else if (event_class_of(kind) == CLASS_FILE) {
        call->path = FIRST_OF(alert, "fd.name", "fs.path.name", "evt.arg.path", "evt.arg.name",
                              "evt.arg.filename");
        call->flags = symbols_value(FIRST_OF(alert, "evt.arg.flags"));
        call->value = symbols_value(FIRST_OF(alert, "evt.arg.mode"));
    }
}

/* Whether the alert says enough of its call to make an event of that kind. */
static bool is_decoded(const struct logged_call *call)
{
    return call->syscall && call->syscall->effect != EFFECT_WRITES &&
           (call->syscall->kind == EVENT_EXEC || call->path || call->address);
}

static bool send_undecoded(struct tracker *tracker, const struct actor *actor,
                           const struct alert *alert, const char *rule, struct error *err)
{
    const char *command = FIRST_OF(alert, "proc.cmdline", "proc.name");
    const char *file = FIRST_OF(alert, "fd.name");
    const char *detail =
        arena_printf(alert->arena, "Falco alert \"%s\"%s%s%s%s", rule, file ? " on " : "",
                     file ? file : "", command ? " by " : "", command ? command : "");
    struct event event = {.kind = EVENT_UNSEEN, .value = UNSEEN_ALERT};

    event_set_detail(&event, detail);
    return tracker_send(tracker, actor, event, err);
}

static bool is_alert(const struct node *record)
{
    return node_as(node_get(record, "rule"), NODE_STRING) && node_get(record, "priority") &&
           (node_get(record, "output") || node_get(record, "output_fields"));
}

static bool read_record(void *context, const struct node *record, struct error *err)
{
    struct kernel_log *log = context;
    struct tracker *tracker = &log->tracker;
    const struct alert alert = {node_get(record, "output_fields"), &tracker->scratch};
    const char *rule = node_text(alert.arena, node_get(record, "rule"));
    int64_t dropped = symbols_value(FIRST_OF(&alert, "n_drops"));
    struct logged_call call = {
        .syscall = syscall_named(bytes_of(FIRST_OF(&alert, "evt.type", "syscall.type")))};
    const struct actor actor = {
        .time_ns = node_time(node_get(record, "time")),
        .pid = symbols_value(FIRST_OF(&alert, "proc.pid")),
        .parent = symbols_value(FIRST_OF(&alert, "proc.ppid")),
        .cwd = FIRST_OF(&alert, "proc.cwd"),
        .program = FIRST_OF(&alert, "proc.exepath"),
    };

    if (!rule || !is_alert(record))
        return log_skip(log, DAMAGE_UNKNOWN_TYPE, NULL);
    log->records++;
    if (dropped > 0)
        return tracker_lose(tracker, actor.time_ns, dropped, err);
    if (call.syscall && call.syscall->kind) {
        read_arguments(&alert, &call);
        read_result(&alert, &call);
    }
    return is_decoded(&call) ? tracker_call(tracker, &actor, &call, err)
                             : send_undecoded(tracker, &actor, &alert, rule, err);
}

static bool read_falco(const struct reading *reading, struct error *err)
{
    struct kernel_log log;
    bool ok = log_open(&log, reading, &falco_format, err) &&
              log_each_record(&log, read_record, &log, err);

    log.tracker.why_partial = "a Falco log is alerts only: what no rule matched is not in it";
    log.tracker.why_blind = log.tracker.why_partial;
    return log_close(&log, ok, err);
}

const struct format falco_format = {
    .name = "falco",
    .summary = "Falco alerts",
    .record_shows = is_alert,
    .read = read_falco,
    .is_kernel_log = true,
};
