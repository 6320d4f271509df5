#include "bpf/capture.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf/clock.h"
#include "bpf/deny/guard.h"
#include "bpf/deny/judge.h"
#include "bpf/deny/lock.h"
#include "bpf/existing.h"
#include "bpf/helper.h"
#include "bpf/silence.h"

/* Holds the largest record, and bounds the work of one read. */
#define INBOX_SIZE (512 * KIB)

#define PATIENCE_NS (5 * NS_PER_SECOND)

struct capture {
    pid_t helper;
    int control;
    int records;
    bool is_keeper;
    struct helper_reply ready;
    event_handler *handle;
    void *context;
    const struct policy *policy;
    struct decoder decoder;
    struct existing existing; /* until it is handed over */
    struct silence silence;
    size_t held;
    char inbox[INBOX_SIZE];
};

static bool receive_reply(int control, struct helper_reply *reply, struct error *err)
{
    if (TEMP_FAILURE_RETRY(recv(control, reply, sizeof *reply, 0)) != sizeof *reply)
        return fail(err, "the privileged helper ended unexpectedly");
    if (!reply->ok)
        *err = reply->error;
    return reply->ok;
}

/* Makes a socket pair, and keeps one end in `ours` and the other in `theirs`. */
static bool make_channel(int type, int *ours, int *theirs)
{
    int ends[2];

    if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    *ours = ends[0];
    *theirs = ends[1];
    return true;
}

static void close_channels(int control, int records)
{
    if (control >= 0)
        close(control);
    if (records >= 0)
        close(records);
}

static bool fork_helper(struct capture *capture, const struct scope *target,
                        struct capture_extras extras, struct error *err)
{
    int control = -1, records = -1;

    if (make_channel(SOCK_SEQPACKET, &capture->control, &control) &&
        make_channel(SOCK_STREAM, &capture->records, &records))
        capture->helper = fork();
    if (capture->helper == 0) {
        close_channels(capture->control, capture->records);
        if (capture->is_keeper)
            helper_keep_cgroup(control);
        else
            helper_run(target, control, records, extras);
        _exit(EXIT_SUCCESS);
    }
    if (capture->helper < 0)
        error_set_errno(err, "cannot start the privileged helper");
    close_channels(control, records);
    return capture->helper > 0;
}

static bool receive_existing(struct capture *capture, size_t count, struct error *err)
{
    struct wire_member member;

    for (size_t i = 0; i < count; i++) {
        if (TEMP_FAILURE_RETRY(recv(capture->control, &member, sizeof member, 0)) != sizeof member)
            return fail(err, "the privileged helper ended unexpectedly");
        if (!existing_add(&capture->existing, &member, &capture->decoder, err))
            return false;
    }
    return true;
}

static bool hand_over(void *context, const struct event *event, struct error *err)
{
    const struct capture *capture = context;
    struct event judged = *event;

    if (capture->policy)
        judged.flags |= judge_event(capture->policy, &capture->ready.means, event);
    return capture->handle(capture->context, &judged, err);
}

struct capture *capture_start(const struct scope *target, event_handler *handle, void *context,
                              struct error *err)
{
    return capture_start_with(target, (struct capture_extras){.tls = -1}, handle, context, err);
}

struct capture *capture_start_with(const struct scope *target, struct capture_extras extras,
                                   event_handler *handle, void *context, struct error *err)
{
    struct capture *capture = calloc(1, sizeof *capture);

    if (!capture) {
        error_set(err, "out of memory");
        return NULL;
    }
    capture->helper = capture->control = capture->records = -1;
    capture->is_keeper = !handle;
    capture->handle = handle;
    capture->context = context;
    capture->policy = extras.policy;
    capture->decoder.handle = hand_over;
    capture->decoder.context = capture;
    capture->decoder.clock_offset_ns = clock_boot_to_wall_ns();
    capture->decoder.awaits_command = !target;
    capture->existing.time_ns = clock_wall_ns();

    if ((!extras.policy || probes_check(err)) && guard_prepare(extras.policy, err) &&
        fork_helper(capture, target, extras, err) &&
        receive_reply(capture->control, &capture->ready, err) &&
        receive_existing(capture, capture->ready.found, err))
        return capture;
    capture_free(capture);
    return NULL;
}

struct capture *capture_start_keeper(struct error *err)
{
    return capture_start(NULL, NULL, NULL, err);
}

const char *capture_cgroup(const struct capture *capture, struct error *err)
{
    if (*capture->ready.cgroup)
        return capture->ready.cgroup;
    *err = capture->ready.error;
    return NULL;
}

const struct means *capture_means(const struct capture *capture)
{
    return &capture->ready.means;
}

static bool send_request(int control, char request, struct error *err)
{
    return send(control, &request, sizeof request, MSG_NOSIGNAL) >= 0 ||
           fail_errno(err, "cannot reach the privileged helper");
}

static bool ask(int control, char request, struct error *err)
{
    struct helper_reply reply;

    return send_request(control, request, err) && receive_reply(control, &reply, err);
}

bool capture_hurry(const struct capture *capture, struct error *err)
{
    return capture->is_keeper || ask(capture->control, HELPER_HURRY, err);
}

bool capture_gather(const struct capture *capture, struct error *err)
{
    return capture->is_keeper || ask(capture->control, HELPER_GATHER, err);
}

bool capture_join(const struct capture *capture, struct error *err)
{
    if (!capture->ready.means.uses_masks)
        return capture_join_through(capture->control, err);
    return lock_open(err) && capture_join_through(capture->control, err) && lock_close(err);
}

int capture_join_descriptor(const struct capture *capture)
{
    return capture->control;
}

/* The working directory is still the folder that lies under any new mask. */
static bool step_onto_masks(struct error *err)
{
    char folder[PATH_MAX];

    return (getcwd(folder, sizeof folder) && chdir(folder) == 0) ||
           fail_errno(err, "cannot enter the working directory under the policy");
}

bool capture_join_through(int descriptor, struct error *err)
{
    struct helper_reply reply;

    return send_request(descriptor, HELPER_ADOPT_ME, err) &&
           receive_reply(descriptor, &reply, err) &&
           (!reply.means.uses_masks || step_onto_masks(err));
}

int capture_descriptor(const struct capture *capture)
{
    return capture->records;
}

static bool hand_over_existing(struct capture *capture, struct error *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < capture->existing.count; i++)
        ok = capture->decoder.handle(capture->decoder.context, &capture->existing.items[i], err);
    existing_free(&capture->existing);
    return ok;
}

/* Receives once, with these MSG_ flags, and decodes what is whole. */
static bool receive_records(struct capture *capture, int flags, bool *ended, struct error *err)
{
    ssize_t size =
        recv(capture->records, capture->inbox + capture->held, INBOX_SIZE - capture->held, flags);
    size_t used;

    *ended = size == 0;
    if (size < 0 && errno == EAGAIN)
        return !silence_is_news(&capture->silence, PATIENCE_NS) ||
               decode_silence(&capture->decoder, capture_now_ns(capture), err);
    if (size < 0)
        return errno == EINTR || fail_errno(err, "cannot read the events");
    capture->silence = (struct silence){0};
    capture->held += (size_t)size;
    if (!decode_records(&capture->decoder, (struct bytes){capture->inbox, capture->held}, &used,
                        err))
        return false;
    capture->held -= used;
    memmove(capture->inbox, capture->inbox + used, capture->held);
    return true;
}

bool capture_read(struct capture *capture, struct error *err)
{
    struct helper_reply reason;
    bool ended;

    if (!hand_over_existing(capture, err) || !receive_records(capture, MSG_DONTWAIT, &ended, err))
        return false;
    if (ended && receive_reply(capture->control, &reason, err))
        error_set(err, "the privileged helper finished early");
    return !ended;
}

bool capture_catch_up(struct capture *capture, struct error *err)
{
    struct pollfd waits[] = {{.fd = capture->records, .events = POLLIN},
                             {.fd = capture->control, .events = POLLIN}};
    struct helper_reply reply;
    int unread = 0;

    if (!send_request(capture->control, HELPER_CATCH_UP, err))
        return false;
    while (!waits[1].revents) {
        if (poll(waits, COUNT_OF(waits), -1) > 0 && !waits[1].revents &&
            !capture_read(capture, err))
            return false;
    }
    if (!receive_reply(capture->control, &reply, err))
        return false;
    if (ioctl(capture->records, FIONREAD, &unread) != 0)
        return fail_errno(err, "cannot read the events");
    /* Each read takes all that waits, or at least half an inbox. */
    for (size_t read = 0; read < (size_t)unread; read += INBOX_SIZE / 2) {
        if (!capture_read(capture, err))
            return false;
    }
    return true;
}

int64_t capture_now_ns(const struct capture *capture)
{
    return clock_boot_ns() + capture->decoder.clock_offset_ns;
}

bool capture_finish(struct capture *capture, struct capture_ending *ending, struct error *err)
{
    struct helper_reply last;

    shutdown(capture->control, SHUT_WR);
    if (!hand_over_existing(capture, err))
        return false;
    for (bool ended = false; !ended;) {
        if (!receive_records(capture, 0, &ended, err))
            return false;
    }
    if (!receive_reply(capture->control, &last, err))
        return false;
    *ending = (struct capture_ending){.survivors = last.survivors, .warning = last.error};
    return true;
}

void capture_free(struct capture *capture)
{
    if (!capture)
        return;
    close_channels(capture->control, capture->records);
    if (capture->helper > 0)
        TEMP_FAILURE_RETRY(waitpid(capture->helper, NULL, 0));
    existing_free(&capture->existing);
    decoder_free(&capture->decoder);
    free(capture);
}
