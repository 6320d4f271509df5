#include "tui/hold/desk.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#define REPLY_PATIENCE_SECONDS 20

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

bool desk_open(struct lobby *desk, const char *id, struct error *err)
{
    struct sockaddr_un address;
    socklen_t size = make_address(&address, id);

    return lobby_open(desk, &address, size) ||
           fail_errno(err, "cannot listen for orders to hold and resume");
}

static enum hearing hear_order(int caller, void *context)
{
    struct visit *visit = context;
    struct order *order = &visit->order;
    socklen_t sender_size = sizeof visit->sender;
    ssize_t size = recv(caller, order, sizeof *order, MSG_TRUNC);

    if (size < 0 && errno == EAGAIN)
        return HEARD_NOTHING_YET;
    if (size != sizeof *order || order->kind < ORDER_HOLD || order->kind > ORDER_END ||
        getsockopt(caller, SOL_SOCKET, SO_PEERCRED, &visit->sender, &sender_size) != 0)
        return HEARD_NONSENSE;
    order->reason[ORDER_REASON_SIZE - 1] = '\0';
    return HEARD_MESSAGE;
}

bool desk_receive(struct lobby *desk, struct visit *visit)
{
    visit->line = lobby_next(desk, hear_order, visit);
    return visit->line >= 0;
}

void desk_reply(const struct visit *visit, bool obeyed, const struct error *sentence)
{
    struct reply reply = {.obeyed = obeyed};

    error_set(&reply.sentence, "%s", sentence->text);
    send(visit->line, &reply, sizeof reply, MSG_NOSIGNAL);
    close(visit->line);
}
