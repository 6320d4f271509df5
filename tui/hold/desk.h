/*
 * The socket on which a recorder takes orders to hold, resume and end: one connection, one order
 * and one reply. Its name is abstract, made from the trajectory's id, so that a watched process
 * cannot remove it and a dead recorder leaves nothing behind.
 */
#pragma once

#include "core/base/error.h"
#include "core/base/lobby.h"

/* These cross between processes that may be of different versions: add, never renumber. */
enum order_kind {
    ORDER_HOLD = 1,
    ORDER_RESUME,
    ORDER_END,
};

#define ORDER_REASON_SIZE 512

struct order {
    int32_t kind;
    int32_t hold; /* the hold that the user saw, counted from 1; 0 for whichever there is */
    int32_t from_screen;
    char reason[ORDER_REASON_SIZE]; /* may be empty */
};

/* "hold", "resume" or "end". */
const char *order_name(const struct order *order);

/* Refuses a reason, which may be NULL, that is too long. */
MUST_USE bool order_set_reason(struct order *order, const char *reason, struct error *err);

enum hearing_of_order {
    ORDER_OBEYED,
    ORDER_FAILED,
    ORDER_UNHEARD, /* no recorder listens */
};

/* Waits for the reply, which is a sentence whether or not the order was obeyed. */
enum hearing_of_order desk_call(const char *id, const struct order *order, struct error *reply);

/* The recorder's end. */
MUST_USE bool desk_open(struct lobby *desk, const char *id, struct error *err);

struct visit {
    struct order order;
    struct ucred sender;
    int line;
};

/* Takes an order without waiting. If there is one, desk_reply must follow. */
MUST_USE bool desk_receive(struct lobby *desk, struct visit *visit);
void desk_reply(const struct visit *visit, bool obeyed, const struct error *sentence);
