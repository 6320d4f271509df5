#include "core/model/event.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "core/base/clock.h"
#include "core/base/strings.h"
#include "core/text/quote.h"

static void describe_exec(struct buf *out, const struct event *event)
{
    if (event->argv.size > 0)
        argv_format(out, event->argv);
    else if (event->path)
        buf_add_text(out, event->path);
    if (event->error && event->argv.size > 0 && event->path)
        buf_printf(out, " (at %s)", event->path);
    if ((event->flags & EVENT_DELETED) && event->path)
        buf_printf(out, " (from %s, not on disk)", event->path);
}

static void describe_fork(struct buf *out, const struct event *event)
{
    buf_printf(out, "from pid %" PRId64, event->parent.pid);
}

static void describe_exit(struct buf *out, const struct event *event)
{
    int status = (int)event->value;

    if (WIFSIGNALED(status))
        buf_printf(out, "killed by signal %d", WTERMSIG(status));
    else
        buf_printf(out, "status %d", WEXITSTATUS(status));
}

static void describe_path(struct buf *out, const struct event *event)
{
    buf_add_text(out, event->path ? event->path : "(path unknown)");
    if (event->named)
        buf_printf(out, " (as %s)", event->named);
    if (event->to)
        buf_printf(out, " %s %s", event->flags & EVENT_EXCHANGE ? "<->" : "->", event->to);
}

static void describe_address(struct buf *out, const struct event *event)
{
    buf_add_text(out, event->address ? event->address : "(address unknown)");
    if (event->named)
        buf_printf(out, " (%s)", event->named);
}

static void describe_send(struct buf *out, const struct event *event)
{
    describe_address(out, event);
    if (event->value > 0)
        buf_printf(out, ", %" PRId64 " bytes", event_bytes_sent(event));
}

static void describe_lookup(struct buf *out, const struct event *event)
{
    buf_add_text(out, event->named ? event->named : "(name unknown)");
    if (event->address)
        buf_printf(out, " at %s", event->address);
}

static void describe_size(struct buf *out, const struct event *event)
{
    describe_path(out, event);
    buf_printf(out, " to %" PRId64 " bytes", event->value);
}

static void describe_mode(struct buf *out, const struct event *event)
{
    buf_printf(out, "%04" PRIo64 " ", (uint64_t)event->value);
    describe_path(out, event);
}

static void describe_node(struct buf *out, const struct event *event)
{
    mode_t mode = (mode_t)event->value;
    struct event permitted = *event;

    if (S_ISFIFO(mode))
        buf_add_text(out, "pipe ");
    else if (S_ISCHR(mode) || S_ISBLK(mode))
        buf_add_text(out, S_ISBLK(mode) ? "block device " : "character device ");
    else if (S_ISSOCK(mode))
        buf_add_text(out, "socket ");
    permitted.value = mode & ~(mode_t)S_IFMT;
    describe_mode(out, &permitted);
}

static void describe_detail(struct buf *out, const struct event *event)
{
    const char *detail = event_detail(event);

    if (detail)
        buf_printf(out, "%s%s", detail, event->path ? " " : "");
    if (event->path || !detail)
        describe_path(out, event);
}

static void describe_stream(struct buf *out, const struct event *event)
{
    buf_printf(out, "%s ", event_stream_name(event));
    if (event->address)
        describe_address(out, event);
    else
        describe_detail(out, event);
}

static void describe_target(struct buf *out, const struct event *event)
{
    describe_detail(out, event);
    if (event->value > 0)
        buf_printf(out, " to pid %" PRId64, event->value);
    else if (event->value == -1)
        buf_add_text(out, " to every process");
    else if (event->value < 0)
        buf_printf(out, " to group %" PRIu64, -(uint64_t)event->value);
}

static void describe_setsid(struct buf *out, const struct event *event)
{
    (void)event;
    buf_add_text(out, "a new session");
}

static void describe_bpf(struct buf *out, const struct event *event)
{
    (void)event;
    buf_add_text(out, "load a program");
}

static void describe_leaving(struct buf *out, const struct event *event)
{
    buf_printf(out, "its cgroup for %s", event->to ? event->to : "another");
}

static void describe_loss(struct buf *out, const struct event *event)
{
    buf_printf(out, "%" PRId64 " events were not recorded", event->count);
}

static void describe_gap(struct buf *out, const struct event *event)
{
    const char *why = event_detail(event);

    buf_printf(out, "%.1f s may not have been recorded: %s",
               ((double)event->last_ns - (double)event_gap_start(event)) / (double)NS_PER_SECOND,
               why ? why : "no reason was given");
}

static const struct kind {
    const char *name;
    enum event_class class;
    void (*describe)(struct buf *out, const struct event *event);
} kinds[EVENT_KIND_END] = {
    [0] = {"unknown", CLASS_PROCESS, describe_path},
    [EVENT_EXEC] = {"exec", CLASS_PROCESS, describe_exec},
    [EVENT_FORK] = {"fork", CLASS_PROCESS, describe_fork},
    [EVENT_EXIT] = {"exit", CLASS_PROCESS, describe_exit},
    [EVENT_READ] = {"read", CLASS_FILE, describe_path},
    [EVENT_WRITE] = {"write", CLASS_FILE, describe_path},
    [EVENT_DELETE] = {"delete", CLASS_FILE, describe_path},
    [EVENT_RENAME] = {"rename", CLASS_FILE, describe_path},
    [EVENT_CONNECT] = {"connect", CLASS_NETWORK, describe_address},
    [EVENT_LOST] = {"lost", CLASS_PROCESS, describe_loss},
    [EVENT_TRUNCATE] = {"truncate", CLASS_FILE, describe_size},
    [EVENT_LINK] = {"link", CLASS_FILE, describe_path},
    [EVENT_SYMLINK] = {"symlink", CLASS_FILE, describe_path},
    [EVENT_MKDIR] = {"mkdir", CLASS_FILE, describe_path},
    [EVENT_MKNOD] = {"mknod", CLASS_FILE, describe_node},
    [EVENT_CHMOD] = {"chmod", CLASS_FILE, describe_mode},
    [EVENT_CHOWN] = {"chown", CLASS_FILE, describe_detail},
    [EVENT_UTIME] = {"utime", CLASS_FILE, describe_path},
    [EVENT_XATTR] = {"xattr", CLASS_FILE, describe_detail},
    [EVENT_BIND] = {"bind", CLASS_NETWORK, describe_address},
    [EVENT_LISTEN] = {"listen", CLASS_NETWORK, describe_address},
    [EVENT_ACCEPT] = {"accept", CLASS_NETWORK, describe_address},
    [EVENT_SEND] = {"send", CLASS_NETWORK, describe_send},
    [EVENT_LOOKUP] = {"lookup", CLASS_NETWORK, describe_lookup},
    [EVENT_STREAM] = {"stream", CLASS_PROCESS, describe_stream},
    [EVENT_SETSID] = {"setsid", CLASS_PROCESS, describe_setsid},
    [EVENT_SIGNAL] = {"signal", CLASS_PROCESS, describe_target},
    [EVENT_PTRACE] = {"ptrace", CLASS_PROCESS, describe_target},
    [EVENT_CREDENTIALS] = {"credentials", CLASS_PROCESS, describe_detail},
    [EVENT_NAMESPACE] = {"namespace", CLASS_PROCESS, describe_detail},
    [EVENT_MOUNT] = {"mount", CLASS_PROCESS, describe_detail},
    [EVENT_UNMOUNT] = {"unmount", CLASS_PROCESS, describe_path},
    [EVENT_MODULE] = {"module", CLASS_PROCESS, describe_detail},
    [EVENT_BPF] = {"bpf", CLASS_PROCESS, describe_bpf},
    [EVENT_UNSEEN] = {"unseen", CLASS_PROCESS, describe_detail},
    [EVENT_LEAVE] = {"leave", CLASS_PROCESS, describe_leaving},
    [EVENT_GAP] = {"gap", CLASS_PROCESS, describe_gap},
};

static const struct kind *kind_row(enum event_kind kind)
{
    return &kinds[(unsigned)kind < EVENT_KIND_END ? kind : 0];
}

const char *event_kind_name(enum event_kind kind)
{
    return kind_row(kind)->name;
}

enum event_class event_class_of(enum event_kind kind)
{
    return kind_row(kind)->class;
}

const char *event_class_name(enum event_class class)
{
    static const char *const names[CLASS_COUNT] = {"process", "file", "network"};

    return names[class];
}

const char *event_error_name(const struct event *event)
{
    if (event->error == 0)
        return NULL;

    const char *name = strerrorname_np(event->error);
    return name ? name : "EUNKNOWN";
}

bool event_failed(const struct event *event)
{
    return event->error != 0 && event->error != EINPROGRESS;
}

const char *event_verdict(const struct event *event)
{
    if (event->flags & EVENT_DENIED)
        return "denied";
    return event->flags & EVENT_WOULD_DENY ? "would-deny" : NULL;
}

const char *event_detail(const struct event *event)
{
    return event->kind == EVENT_EXEC ? NULL : argv_next(event->argv, NULL);
}

bool event_is_hole(const struct event *event)
{
    return event->kind == EVENT_LOST || event->kind == EVENT_GAP;
}

struct event event_of_gap(int64_t from_ns, int64_t to_ns, int64_t latest_ns, const char *why)
{
    int64_t time_ns = MAX(from_ns, latest_ns);

    return (struct event){.kind = EVENT_GAP,
                          .time_ns = time_ns,
                          .last_ns = MAX(to_ns, time_ns),
                          .count = 1,
                          .value = time_ns - from_ns,
                          .argv = {why, strlen(why) + 1}};
}

int64_t event_gap_start(const struct event *event)
{
    return event->time_ns - MAX(MIN(event->value, event->time_ns), 0);
}

int64_t event_bytes_sent(const struct event *event)
{
    return event->kind == EVENT_SEND || event->kind == EVENT_LOOKUP ? event->value : 0;
}

const char *event_stream_name(const struct event *event)
{
    static const char *const names[] = {"stdin", "stdout", "stderr"};

    return (uint64_t)event->value < COUNT_OF(names) ? names[event->value] : "stream";
}

bool process_equal(struct process_id a, struct process_id b)
{
    return a.pid == b.pid && a.start_ns == b.start_ns;
}

const char *argv_next(struct bytes argv, const char *previous)
{
    size_t at = previous ? (size_t)(previous - argv.data) + strlen(previous) + 1 : 0;

    return at < argv.size && memchr(argv.data + at, '\0', argv.size - at) ? argv.data + at : NULL;
}

static void add_shell_word(struct buf *out, const char *word)
{
    if (*word && !strpbrk(word, " \t\n\"'\\$`&|;<>()*?[]{}#~!"))
        buf_add_text(out, word);
    else
        shell_quote(out, bytes_of(word));
}

void argv_format(struct buf *out, struct bytes argv)
{
    for (const char *word = argv_next(argv, NULL); word; word = argv_next(argv, word)) {
        if (word != argv.data)
            buf_add_char(out, ' ');
        add_shell_word(out, word);
    }
}

void event_describe(struct buf *out, const struct event *event)
{
    kind_row(event->kind)->describe(out, event);
    if (event->flags & EVENT_PREEXISTING)
        buf_add_text(out, " (pre-existing)");
    if (event->flags & EVENT_CUT)
        buf_add_text(out, " (cut)");
    if (event->flags & EVENT_WOULD_DENY)
        buf_add_text(out, " (policy would deny)");
    if (event->flags & EVENT_DENIED)
        buf_add_text(out, " (denied by policy)");
    else if (event_failed(event))
        buf_printf(out, " (%s)", event_error_name(event));
    else if (event->error)
        buf_add_text(out, " (outcome not seen)");
    if (event->count > 1 && event->kind != EVENT_LOST)
        buf_printf(out, " x%" PRId64, event->count);
}
