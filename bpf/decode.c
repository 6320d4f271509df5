#include "bpf/decode.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "bpf/decode/record.h"

enum {
    RECORD_SIZE_MAX = 2 * WIRE_ARGUMENTS_MAX,
    /* The kernel's own codes for an interrupted call, which tracepoints see before it does. */
    FIRST_RESTART_CODE = 512,
    LAST_RESTART_CODE = 516,
};

static const struct {
    enum event_kind kind;
    record_decoder *decode; /* NULL if the kind says it all */
} decoders[WIRE_KIND_END] = {
    [WIRE_EXEC] = {EVENT_EXEC, decode_exec},
    [WIRE_FORK] = {EVENT_FORK, NULL},
    [WIRE_EXIT] = {EVENT_EXIT, decode_exit},
    [WIRE_OPEN] = {EVENT_READ, decode_open},
    [WIRE_DELETE] = {EVENT_DELETE, decode_delete},
    [WIRE_RENAME] = {EVENT_RENAME, decode_rename},
    [WIRE_CONNECT] = {EVENT_CONNECT, decode_address},
    [WIRE_BIND] = {EVENT_BIND, decode_address},
    [WIRE_LISTEN] = {EVENT_LISTEN, decode_address},
    [WIRE_ACCEPT] = {EVENT_ACCEPT, decode_address},
    [WIRE_SEND] = {EVENT_SEND, decode_send},
    [WIRE_SEND_TO] = {EVENT_SEND, decode_send},
    [WIRE_RECEIVE] = {EVENT_LOOKUP, decode_receive},
    [WIRE_TRUNCATE] = {EVENT_TRUNCATE, decode_truncate},
    [WIRE_LINK] = {EVENT_LINK, decode_named},
    [WIRE_SYMLINK] = {EVENT_SYMLINK, decode_symlink},
    [WIRE_MKDIR] = {EVENT_MKDIR, decode_named},
    [WIRE_MKNOD] = {EVENT_MKNOD, decode_mode},
    [WIRE_CHMOD] = {EVENT_CHMOD, decode_mode},
    [WIRE_CHOWN] = {EVENT_CHOWN, decode_chown},
    [WIRE_UTIME] = {EVENT_UTIME, decode_named},
    [WIRE_XATTR] = {EVENT_XATTR, decode_xattr},
    [WIRE_STREAM] = {EVENT_STREAM, decode_stream},
    [WIRE_SETSID] = {EVENT_SETSID, NULL},
    [WIRE_SIGNAL] = {EVENT_SIGNAL, decode_signal},
    [WIRE_PTRACE] = {EVENT_PTRACE, decode_ptrace},
    [WIRE_CREDENTIALS] = {EVENT_CREDENTIALS, decode_credentials},
    [WIRE_UNSHARE] = {EVENT_NAMESPACE, decode_namespace},
    [WIRE_CLONE] = {EVENT_NAMESPACE, decode_namespace},
    [WIRE_SETNS] = {EVENT_NAMESPACE, decode_namespace},
    [WIRE_CHROOT] = {EVENT_NAMESPACE, decode_chroot},
    [WIRE_MOUNT] = {EVENT_MOUNT, decode_mount},
    [WIRE_UNMOUNT] = {EVENT_UNMOUNT, decode_named},
    [WIRE_MODULE] = {EVENT_MODULE, decode_module},
    [WIRE_BPF] = {EVENT_BPF, NULL},
    [WIRE_UNSEEN] = {EVENT_UNSEEN, decode_unseen},
    [WIRE_LEAVE] = {EVENT_LEAVE, decode_leave},
};

/* Wraps rather than overflows, whatever a record holds. */
static int64_t wall_time(const struct decoder *decoder, uint64_t time_ns)
{
    return (int64_t)(time_ns + (uint64_t)decoder->clock_offset_ns);
}

struct process_id decode_process(const struct decoder *decoder, struct wire_process process)
{
    if (process.pid == 0)
        return (struct process_id){0};
    return (struct process_id){(int64_t)process.pid, wall_time(decoder, process.start_ns)};
}

static bool end_folds(struct decoder *decoder, struct error *err)
{
    struct sends *sends = &decoder->sends;
    bool ok = !sends->texts.failed || fail_memory(err);

    for (size_t i = 0; ok && i < sends->count; i++)
        ok = decoder->handle(decoder->context, &sends->folds[i], err);
    sends_clear(sends);
    return ok;
}

static bool pass_on(struct decoder *decoder, const struct event *event, struct error *err)
{
    if (event->kind != EVENT_SEND)
        return end_folds(decoder, err) && decoder->handle(decoder->context, event, err);
    while (!sends_add(&decoder->sends, event)) {
        if (!end_folds(decoder, err))
            return false;
    }
    return true;
}

static unsigned hook_flags(enum wire_hook hook)
{
    return (hook ? EVENT_FROM_LSM : 0) | (hook == HOOK_DENIED ? EVENT_DENIED : 0) |
           (hook == HOOK_WOULD_DENY ? EVENT_WOULD_DENY : 0);
}

static bool hand_over_event(struct decoder *decoder, const struct record *record, struct error *err)
{
    const struct wire_record *head = &record->head;
    struct buf *const texts[] = {&decoder->path, &decoder->named, &decoder->to, &decoder->data,
                                 &decoder->address};
    bool interrupted = head->error >= FIRST_RESTART_CODE && head->error <= LAST_RESTART_CODE;
    struct event event = {
        .time_ns = decoder->latest_ns,
        .last_ns = MAX(wall_time(decoder, head->time_ns + head->span_ns), decoder->latest_ns),
        .count = 1 + (int64_t)head->repeats,
        .kind = decoders[head->kind].kind,
        .flags = (head->cut ? EVENT_CUT : 0) | hook_flags(head->hooked),
        .error = interrupted ? EINTR : head->error,
        .process = decode_process(decoder, head->process),
        .parent = decode_process(decoder, head->parent),
    };

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        buf_clear(texts[i]);
    if (decoders[head->kind].decode)
        decoders[head->kind].decode(decoder, record, &event);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (texts[i]->failed)
            return fail_memory(err);
    }
    return !event.kind || pass_on(decoder, &event, err);
}

/* Those that the ring had no room for, and those that it took and that have not come. */
static int64_t count_missing(struct decoder *decoder, const struct wire_record *head)
{
    uint64_t dropped = head->lost > decoder->lost ? head->lost - decoder->lost : 0;
    uint64_t skipped = 0;

    decoder->lost += dropped;
    if (head->number > 0 && head->number > ++decoder->numbered) {
        skipped = head->number - decoder->numbered;
        decoder->numbered = head->number;
    }
    return (int64_t)(dropped + skipped);
}

/* It was made some time before it was spooled, so it says nothing of the records around it. */
static bool judge_beat(struct decoder *decoder, const struct wire_record *beat, struct error *err)
{
    uint64_t from_ns = decoder->beats.judged_ns ? decoder->beats.judged_ns : beat->process.start_ns;
    const char *fault = beats_judge(&decoder->beats, beat);

    if (!fault)
        return true;

    struct event gap = event_of_gap(wall_time(decoder, from_ns), wall_time(decoder, beat->time_ns),
                                    decoder->latest_ns, fault);

    decoder->latest_ns = gap.time_ns;
    return pass_on(decoder, &gap, err);
}

bool decode_silence(struct decoder *decoder, int64_t now_ns, struct error *err)
{
    int64_t from_ns = decoder->latest_ns ? decoder->latest_ns : now_ns;
    struct event gap = event_of_gap(from_ns, now_ns, from_ns, "nothing came from the helper");

    return pass_on(decoder, &gap, err);
}

static bool decode_record(struct decoder *decoder, const struct record *record, struct error *err)
{
    /*
     * A record is stamped just before it joins the buffer, and another CPU can get in between.
     * The later stamp then also lies between those two moments, so it is as true.
     */
    int64_t time_ns = MAX(wall_time(decoder, record->head.time_ns), decoder->latest_ns);
    struct event loss = {
        .kind = EVENT_LOST,
        .time_ns = decoder->latest_ns ? decoder->latest_ns : time_ns,
        .last_ns = time_ns,
        .count = count_missing(decoder, &record->head),
    };

    decoder->latest_ns = time_ns;
    if (loss.count > 0 && !pass_on(decoder, &loss, err))
        return false;
    if (!record->head.is_heartbeat)
        return hand_over_event(decoder, record, err);
    beats_hear(&decoder->beats, &record->head);
    return true;
}

static bool is_sound(const struct wire_record *head)
{
    uint64_t size = sizeof *head;

    for (size_t i = 0; i < FIELD_COUNT; i++)
        size += head->sizes[i];
    return head->kind < WIRE_KIND_END && head->size == size && size <= RECORD_SIZE_MAX;
}

bool decode_records(struct decoder *decoder, struct bytes stream, size_t *used, struct error *err)
{
    struct record record;

    for (*used = 0; stream.size - *used >= sizeof record.head; *used += record.head.size) {
        const char *at = stream.data + *used;

        memcpy(&record.head, at, sizeof record.head);
        if (!is_sound(&record.head))
            return fail(err, "a record from the kernel is malformed");
        if (record.head.size > stream.size - *used)
            break;
        at += sizeof record.head;
        for (size_t i = 0; i < FIELD_COUNT; i++) {
            record.fields[i] = (struct bytes){at, record.head.sizes[i]};
            at += record.head.sizes[i];
        }
        if (record.head.kind == WIRE_BEAT ? !judge_beat(decoder, &record.head, err)
                                          : !decode_record(decoder, &record, err))
            return false;
    }
    return end_folds(decoder, err);
}

void decoder_free(struct decoder *decoder)
{
    sends_clear(&decoder->sends);
    buf_free(&decoder->path);
    buf_free(&decoder->named);
    buf_free(&decoder->to);
    buf_free(&decoder->data);
    buf_free(&decoder->address);
    map_free(&decoder->host_names, free);
}
