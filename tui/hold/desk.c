#include "tui/hold/desk.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/base/clock.h"

#define SILENCE_LIMIT_NS (2 * NS_PER_SECOND)

enum {
    REPLY_PATIENCE_SECONDS = 20,
    MOST_CALLERS_WAITING = 16,
};

struct reply {
    int32_t obeyed;
    struct error sentence;
};

const char *order_name(const struct order *order)
{
    if (order->kind == ORDER_HOLD)
        return "hold";
    return order->kind == ORDER_RESUME ? "resume" : "end";
}

bool order_set_reason(struct order *order, const char *reason, struct error *err)
{
    return snprintf(order->reason, sizeof order->reason, "%s", reason ? reason : "") <
               ORDER_REASON_SIZE ||
           fail(err, "a reason may have %d bytes", ORDER_REASON_SIZE - 1);
}

/* Returns its size. */
static socklen_t make_address(struct sockaddr_un *address, const char *id)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    (void)snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "sysalibi-hold-%s", id);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(address->sun_path + 1));
}

static enum hearing_of_order converse(int line, const char *id, const struct order *order,
                                      struct error *sentence)
{
    const struct timeval patience = {.tv_sec = REPLY_PATIENCE_SECONDS};
    struct sockaddr_un address;
    socklen_t size = make_address(&address, id);
    struct reply reply;

    setsockopt(line, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(line, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (connect(line, (const struct sockaddr *)&address, size) != 0) {
        error_set_errno(sentence, "cannot reach the recorder of %s", id);
        return errno == ECONNREFUSED ? ORDER_UNHEARD : ORDER_FAILED;
    }
    if (send(line, order, sizeof *order, MSG_NOSIGNAL) != sizeof *order ||
        TEMP_FAILURE_RETRY(recv(line, &reply, sizeof reply, 0)) != sizeof reply) {
        error_set(sentence, "the recorder of %s did not answer: it may be stopped", id);
        return ORDER_FAILED;
    }
    error_set(sentence, "%.*s", (int)sizeof reply.sentence.text - 1, reply.sentence.text);
    return reply.obeyed ? ORDER_OBEYED : ORDER_FAILED;
}

enum hearing_of_order desk_call(const char *id, const struct order *order, struct error *reply)
{
    int line = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);

    if (line < 0) {
        error_set_errno(reply, "cannot make a socket");
        return ORDER_FAILED;
    }

    enum hearing_of_order hearing = converse(line, id, order, reply);

    close(line);
    return hearing;
}

bool desk_open(struct desk *desk, const char *id, struct error *err)
{
    struct sockaddr_un address;
    socklen_t size = make_address(&address, id);

    desk->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return (desk->listener >= 0 &&
            bind(desk->listener, (const struct sockaddr *)&address, size) == 0 &&
            listen(desk->listener, MOST_CALLERS_WAITING) == 0) ||
           fail_errno(err, "cannot listen for orders to hold and resume");
}

static void hang_up(struct desk *desk)
{
    if (desk->caller >= 0)
        close(desk->caller);
    desk->caller = -1;
}

void desk_close(struct desk *desk)
{
    hang_up(desk);
    if (desk->listener >= 0)
        close(desk->listener);
    *desk = DESK_CLOSED;
}

int desk_descriptor(const struct desk *desk)
{
    return desk->caller >= 0 ? desk->caller : desk->listener;
}

bool desk_receive(struct desk *desk, struct order *order, struct ucred *sender)
{
    socklen_t sender_size = sizeof *sender;

    if (desk->caller < 0) {
        desk->caller = accept4(desk->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        desk->caller_since_ns = clock_steady_ns();
    }
    if (desk->caller < 0)
        return false;
    if (getsockopt(desk->caller, SOL_SOCKET, SO_PEERCRED, sender, &sender_size) != 0) {
        hang_up(desk);
        return false;
    }

    ssize_t size = recv(desk->caller, order, sizeof *order, MSG_TRUNC);

    if (size == sizeof *order && order->kind >= ORDER_HOLD && order->kind <= ORDER_END) {
        order->reason[ORDER_REASON_SIZE - 1] = '\0';
        return true;
    }
    if (size >= 0 || errno != EAGAIN ||
        clock_steady_ns() - desk->caller_since_ns > SILENCE_LIMIT_NS)
        hang_up(desk);
    return false;
}

void desk_reply(struct desk *desk, bool obeyed, const struct error *sentence)
{
    struct reply reply = {.obeyed = obeyed};

    error_set(&reply.sentence, "%s", sentence->text);
    send(desk->caller, &reply, sizeof reply, MSG_NOSIGNAL);
    hang_up(desk);
}
