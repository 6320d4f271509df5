#include "bpf/stream/receiver.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>

/* Far beyond what a guest can reach, and low enough that no sum or difference overflows. */
#define TIME_MAX (INT64_MAX / 2)
#define TALLY_MAX (INT64_C(1) << 40)

#define DRIFT_MAX_NS (5 * NS_PER_SECOND)

enum {
    ERRNO_MAX = 4095,
    LABEL_SIZE_MAX = 4096, /* of a text that is not an event's */
    MOST_GAPS = 16,
};

/* Once it is bad, reading yields zeros. */
struct body {
    struct bytes rest;
    bool is_bad;
};

static const char *take(struct body *body, size_t size)
{
    const char *start = body->rest.data;

    body->is_bad |= size > body->rest.size;
    if (body->is_bad)
        return NULL;
    body->rest = (struct bytes){start + size, body->rest.size - size};
    return start;
}

static int64_t take_number(struct body *body, int64_t least, int64_t most)
{
    const char *start = take(body, STREAM_NUMBER_SIZE);
    uint64_t bytes = 0;

    if (start)
        memcpy(&bytes, start, sizeof bytes);

    int64_t number = (int64_t)le64toh(bytes);

    body->is_bad |= number < least || number > most;
    return body->is_bad ? 0 : number;
}

/* Texts, each ending with a NUL. */
static struct bytes take_list(struct body *body, size_t most)
{
    int64_t size = take_number(body, STREAM_ABSENT_TEXT, (int64_t)most);
    const char *start = size == STREAM_ABSENT_TEXT ? NULL : take(body, (size_t)size);

    body->is_bad |= start && size > 0 && start[size - 1] != '\0';
    return start && !body->is_bad ? (struct bytes){start, (size_t)size} : (struct bytes){0};
}

static const char *take_text(struct body *body, size_t most)
{
    struct bytes text = take_list(body, most);

    body->is_bad |= text.data && strnlen(text.data, text.size) + 1 != text.size;
    return body->is_bad ? NULL : text.data;
}

static const char *take_path(struct body *body, size_t most)
{
    const char *path = take_text(body, most);

    body->is_bad |= path && *path != '/';
    return path;
}

static int64_t host_time(const struct receiver *receiver, int64_t guest_ns)
{
    return MIN(MAX(guest_ns + receiver->clock_offset_ns, 1), TIME_MAX);
}

static int64_t take_time(const struct receiver *receiver, struct body *body, int64_t earliest_ns)
{
    int64_t time_ns = host_time(receiver, take_number(body, 0, TIME_MAX));

    return MAX(time_ns, earliest_ns);
}

static struct process_id take_process(const struct receiver *receiver, struct body *body)
{
    int64_t pid = take_number(body, 0, INT32_MAX);
    int64_t start_ns = take_time(receiver, body, 0);

    return pid ? (struct process_id){pid, start_ns} : (struct process_id){0};
}

static void take_event(const struct receiver *receiver, struct body *body, struct event *event)
{
    event->kind = (enum event_kind)take_number(body, EVENT_EXEC, EVENT_KIND_END - 1);
    event->time_ns = take_time(receiver, body, receiver->latest_ns);
    event->last_ns = take_time(receiver, body, event->time_ns);
    event->count = take_number(body, 1, UINT32_MAX);
    event->flags = (unsigned)take_number(body, 0, UINT16_MAX);
    event->error = (int)take_number(body, 0, ERRNO_MAX);
    event->value = take_number(body, INT64_MIN, INT64_MAX);
    event->process = take_process(receiver, body);
    event->parent = take_process(receiver, body);
    event->path = take_path(body, STREAM_BODY_MAX);
    event->named = take_text(body, STREAM_BODY_MAX);
    event->to = take_text(body, STREAM_BODY_MAX);
    event->address = take_text(body, STREAM_BODY_MAX);
    event->argv = take_list(body, STREAM_BODY_MAX);
    body->is_bad |= event_bytes_sent(event) < 0 || event_bytes_sent(event) > TALLY_MAX;
}

/* Counts as lost the events up to `number` that have not come. */
static bool catch_up(struct receiver *receiver, int64_t number, int64_t time_ns, struct error *err)
{
    const struct event loss = {
        .kind = EVENT_LOST,
        .time_ns = receiver->latest_ns ? receiver->latest_ns : time_ns,
        .last_ns = MAX(time_ns, receiver->latest_ns),
        .count = number - receiver->number,
    };

    if (loss.count == 0)
        return true;
    receiver->number = number;
    receiver->latest_ns = loss.last_ns;
    return receiver->listener.event(receiver->listener.context, &loss, err);
}

bool receiver_note_gap(struct receiver *receiver, const char *reason, struct error *err)
{
    if (receiver->gaps == MOST_GAPS)
        return true;
    receiver->gaps++;
    return receiver->listener.gap(receiver->listener.context, reason, err);
}

bool receiver_note_silence(struct receiver *receiver, int64_t now_ns, struct error *err)
{
    const struct event gap = event_of_gap(receiver->clock_ns, now_ns, receiver->latest_ns,
                                          "nothing came from the collector");

    receiver->latest_ns = gap.time_ns;
    return receiver->listener.event(receiver->listener.context, &gap, err);
}

/* Reads a frame's body. It leaves a bad one for its caller to report. */
typedef bool frame_reader(struct receiver *receiver, struct body *body, int64_t now_ns,
                          struct error *err);

static bool read_hello(struct receiver *receiver, struct body *body, int64_t now_ns,
                       struct error *err)
{
    struct stream_subject subject;

    (void)now_ns;
    subject.name = take_text(body, LABEL_SIZE_MAX);
    subject.workspace = take_path(body, LABEL_SIZE_MAX);
    subject.home = take_path(body, LABEL_SIZE_MAX);
    body->is_bad |= receiver->has_subject;
    receiver->has_subject = true;
    return body->is_bad || receiver->listener.subject(receiver->listener.context, &subject, err);
}

/*
 * A message is never early, so the least difference is the best guess at the offset. It must not
 * change after the first event: a process is known by its start time. A late message may only have
 * waited in a queue, but an early one shows that the clocks have parted.
 */
static bool compare_clocks(struct receiver *receiver, int64_t offset_ns, struct error *err)
{
    if (!receiver->has_clock || (receiver->number == 0 && offset_ns < receiver->clock_offset_ns))
        receiver->clock_offset_ns = offset_ns;
    receiver->has_clock = true;
    if (receiver->has_drifted || offset_ns + DRIFT_MAX_NS >= receiver->clock_offset_ns)
        return true;
    receiver->has_drifted = true;
    return receiver_note_gap(receiver,
                             "the guest's clock ran ahead of the host's: its times are late", err);
}

static bool read_clock(struct receiver *receiver, struct body *body, int64_t now_ns,
                       struct error *err)
{
    int64_t number = take_number(body, receiver->number, TALLY_MAX);
    int64_t guest_ns = take_number(body, 0, TIME_MAX);

    if (body->is_bad)
        return true;
    if (!compare_clocks(receiver, now_ns ? now_ns - guest_ns : 0, err))
        return false;
    receiver->clock_ns = host_time(receiver, guest_ns);
    return catch_up(receiver, number, receiver->clock_ns, err);
}

static bool read_event(struct receiver *receiver, struct body *body, int64_t now_ns,
                       struct error *err)
{
    int64_t number = take_number(body, receiver->number + 1, TALLY_MAX);
    struct body members = *body;
    struct event event = {0};

    (void)now_ns;
    body->is_bad |= !receiver->has_clock;
    if (body->is_bad)
        return true;
    take_event(receiver, &members, &event);
    if (members.is_bad)
        return catch_up(receiver, number, receiver->clock_ns, err);
    if (!catch_up(receiver, number - 1, event.time_ns, err))
        return false;
    receiver->number = number;
    receiver->latest_ns = event.time_ns;
    return receiver->listener.event(receiver->listener.context, &event, err);
}

static bool read_gap(struct receiver *receiver, struct body *body, int64_t now_ns,
                     struct error *err)
{
    const char *reason = take_text(body, LABEL_SIZE_MAX);

    (void)now_ns;
    body->is_bad |= !reason;
    return body->is_bad || receiver_note_gap(receiver, reason, err);
}

static bool read_kernel(struct receiver *receiver, struct body *body, int64_t now_ns,
                        struct error *err)
{
    struct kernel_state state = {.taint = take_number(body, KERNEL_TAINT_UNKNOWN, INT64_MAX)};
    const char *release = take_text(body, sizeof state.release);
    const char *lockdown = take_text(body, sizeof state.lockdown);

    (void)now_ns;
    (void)err;
    body->is_bad |= !release || !lockdown;
    if (!release || !lockdown)
        return true;
    memcpy(state.release, release, strlen(release));
    memcpy(state.lockdown, lockdown, strlen(lockdown));
    if (!*receiver->first_kernel.release)
        receiver->first_kernel = state;
    receiver->last_kernel = state;
    return true;
}

/* A stop or a continuation is no way for a command to have ended. */
static bool is_final_status(int status)
{
    return status == STREAM_NO_STATUS || WIFEXITED(status) || WIFSIGNALED(status);
}

static bool read_end(struct receiver *receiver, struct body *body, int64_t now_ns,
                     struct error *err)
{
    int64_t number = take_number(body, receiver->number, TALLY_MAX);

    (void)now_ns;
    receiver->ending.status = (int)take_number(body, STREAM_NO_STATUS, UINT16_MAX);
    receiver->ending.survivors = (int)take_number(body, 0, INT32_MAX);
    body->is_bad |= !receiver->has_clock || !is_final_status(receiver->ending.status);
    receiver->has_ended = !body->is_bad;
    return body->is_bad || catch_up(receiver, number, receiver->clock_ns, err);
}

static const struct {
    const char *name;
    frame_reader *read;
} frames[FRAME_TYPE_END] = {
    [FRAME_HELLO] = {"hello", read_hello}, [FRAME_CLOCK] = {"clock", read_clock},
    [FRAME_EVENT] = {"event", read_event}, [FRAME_GAP] = {"gap", read_gap},
    [FRAME_END] = {"end", read_end},       [FRAME_KERNEL] = {"kernel", read_kernel},
};

static bool read_head(struct receiver *receiver, struct body *stream, struct error *err)
{
    const char *magic = take(stream, strlen(STREAM_MAGIC));
    int64_t version = take_number(stream, INT64_MIN, INT64_MAX);

    if (!magic || memcmp(magic, STREAM_MAGIC, strlen(STREAM_MAGIC)) != 0)
        return fail(err, "what arrived is not a stream of `sysalibi collect`");
    if (version != STREAM_VERSION)
        return fail(err, "the stream is of version %" PRId64 ", and only %d is known here", version,
                    STREAM_VERSION);
    receiver->has_head = true;
    return true;
}

/* Leaves `stream` as it is if the frame is not whole. */
static bool read_frame(struct receiver *receiver, struct body *stream, int64_t now_ns,
                       struct error *err)
{
    struct body frame = *stream;
    int64_t type = take_number(&frame, FRAME_HELLO, INT64_MAX);
    size_t size = (size_t)take_number(&frame, 0, STREAM_BODY_MAX);

    if (frame.is_bad || (!receiver->has_subject && type != FRAME_HELLO))
        return fail(err, "the stream has a frame of a wrong type or size after event %" PRId64,
                    receiver->number);

    struct body body = {.rest = {take(&frame, size), size}};

    if (frame.is_bad)
        return true;
    *stream = frame;
    if (type >= FRAME_TYPE_END)
        return true;
    return frames[type].read(receiver, &body, now_ns, err) &&
           (!body.is_bad || fail(err, "the stream has a bad %s frame after event %" PRId64,
                                 frames[type].name, receiver->number));
}

bool receiver_take(struct receiver *receiver, struct bytes bytes, int64_t now_ns, struct error *err)
{
    struct buf *held = &receiver->held;

    buf_add(held, bytes.data, bytes.size);
    if (held->failed)
        return fail_memory(err);

    struct body stream = {.rest = buf_bytes(held)};

    for (size_t before = 0; stream.rest.size >= STREAM_HEAD_SIZE && stream.rest.size != before &&
                            !receiver->has_ended;) {
        before = stream.rest.size;
        if (receiver->has_head ? !read_frame(receiver, &stream, now_ns, err)
                               : !read_head(receiver, &stream, err))
            return false;
    }
    if (receiver->has_ended) {
        buf_clear(held);
    } else if (stream.rest.size < held->size) {
        memmove(held->data, stream.rest.data, stream.rest.size);
        buf_resize(held, stream.rest.size);
    }
    return true;
}

void receiver_free(struct receiver *receiver)
{
    buf_free(&receiver->held);
}
