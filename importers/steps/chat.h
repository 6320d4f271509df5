/*
 * Makes steps of a model API's messages: OpenAI's chat completions and Responses items, Anthropic's
 * content blocks, and the dialects of both. One conversation may mix them.
 *
 *     chat_start, builder_describe(&chat.session.builder), chat_message..., builder_finish,
 *     chat_free
 *
 * The first prompt gives the trajectory its task and name, as session_prompt says.
 */
#pragma once

#include "importers/steps/session.h"

/* Lets a format add what it knows from elsewhere to a call or a result, just before it is sent. */
struct chat_observer {
    void (*call)(struct chat_observer *observer, struct call *call, bool has_own_id);
    void (*result)(struct chat_observer *observer, const char *id, struct step_result *result);
};

struct chat {
    struct session session;
    struct chat_observer *observer; /* borrowed; may be NULL */
    int64_t replies;                /* so far */
    bool in_reply; /* the last message was a Responses item, which the next may continue */
    struct {
        ARRAY_OF(struct chat_call);
    } calls; /* of the latest reply */
    size_t first_unanswered;
    struct map call_ids; /* of `calls` */
    struct arena reply_arena;
};

/* What a format knows of a message beyond the message itself. Zero means "not known". */
struct chat_facts {
    int64_t line;
    int64_t time_ns;
    const char *agent; /* as in record_facts; like `cwd`, it must not be in the builder's arena */
    const char *cwd;
    const char *id;     /* tells a reply from every other, better than its number does */
    bool has_exit_code; /* of the result that the message holds */
    int exit_code;
};

void chat_start(struct chat *chat, const struct reading *reading);
void chat_free(struct chat *chat);

/* Whether it has a role, or is a Responses item that needs none. */
bool chat_is_message(const struct node *node);

bool chat_is_from_model(const struct node *message);

/* Whether it is a block or an item that answers a call. chat_message takes one by itself too. */
bool chat_is_result(const struct node *node);

/*
 * Takes the next message, first emptying the builder's arena. System messages are dropped, and an
 * unknown role is noted as damage. Where ids are missing or repeat within a reply, results answer
 * calls in order. A reply's text is held back, so the caller may still add a call of its own.
 */
MUST_USE bool chat_message(struct chat *chat, const struct node *message,
                           const struct chat_facts *facts, struct error *err);
