/*
 * The socket on which a recorder hears from `hook` and `mcp`. It lies in a folder that only its
 * user can enter, named by the recorder's pid, with a link for each process at the top of the
 * recording. A sender finds it through the environment, or else by the pids of its own ancestors.
 *
 * A message is one connection with one packet, whose body comes along as a sealed memory file.
 * So a sender need not wait, however long the body is and whatever state the recorder is in.
 * It does wait, for an answer on the same connection, if the recorder has marked the socket.
 */
#pragma once

#include "core/base/array.h"
#include "core/base/error.h"
#include "core/base/lobby.h"

#define CHANNEL_VARIABLE "SYSALIBI_SOCKET"
#define CHANNEL_BODY_LIMIT (64 * MIB)

/* These cross between processes that may be of different versions: add, never renumber. */
enum topic {
    TOPIC_HOOK = 1,   /* a hook's payload */
    TOPIC_MCP_CLIENT, /* a line that an MCP client sent */
    TOPIC_MCP_SERVER, /* a line that its server sent */
    TOPIC_TOO_LONG,   /* stands for any of those that was over the limit */
};

struct message {
    enum topic topic;
    int64_t time_ns; /* as the sender tells it */
    struct bytes body;
    int64_t sender;     /* its pid, as the kernel tells it */
    int64_t arrival_ns; /* these two are set by channel_receive */
    int line;           /* on which the sender waits for an answer, or -1 */
};

/* One byte each. A hang-up lets the call go, unless it was held. */
enum answer {
    ANSWER_GO = 1,
    ANSWER_HELD, /* another answer follows */
};

enum delivery {
    DELIVERY_QUEUED,
    DELIVERY_NO_RECORDER,
    DELIVERY_FAILED,
    DELIVERY_REFUSED, /* the call must not run */
};

#define REFUSAL "refused: calls are held for audit, and this one was not cleared"

/*
 * Waits only if the recorder holds calls, and never for a server's line. A body over the limit is
 * sent as TOPIC_TOO_LONG.
 */
enum delivery channel_send(enum topic topic, int64_t time_ns, struct bytes body);

/* A sender whose message has been taken in, and who waits for the answer. */
struct asker {
    int line;
    int64_t time_ns;
    bool knows_of_hold;
};

/* The recorder's end. Start from zero. */
struct channel {
    struct lobby lobby;
    struct sockaddr_un address;
    struct {
        ARRAY_OF(struct sockaddr_un);
    } aliases;
    bool answers;
    struct {
        ARRAY_OF(struct asker);
    } askers;
};

MUST_USE bool channel_open(struct channel *channel, struct error *err);
void channel_close(struct channel *channel);

/* Lets the descendants of this process find the channel, as far as that can be arranged. */
void channel_offer(struct channel *channel, int64_t pid);

/* Takes the next message, which must be released. False if none is waiting. */
MUST_USE bool channel_receive(struct channel *channel, struct message *message);
void message_release(struct message *message);

/* Has senders wait for an answer, or no longer. Neither does anything to a closed channel. */
MUST_USE bool channel_start_answering(struct channel *channel, struct error *err);
void channel_stop_answering(struct channel *channel);

/* Keeps the message's sender, if it waits, for channel_answer. `time_ns` is that of its call. */
MUST_USE bool channel_keep_asker(struct channel *channel, struct message *message, int64_t time_ns,
                                 struct error *err);

/* Whether the sender of the call that began at this time still waits. */
bool channel_is_asked(const struct channel *channel, int64_t time_ns);

/* Gives every asker the same answer. */
void channel_answer(struct channel *channel, enum answer answer);

/* Lets the sender go on, unjudged. */
void message_hang_up(struct message *message);
