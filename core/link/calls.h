/* The steps of a trajectory, found by time, by command and by path. Private to core/link. */
#pragma once

#include "core/base/array.h"
#include "core/base/map.h"
#include "core/link/call.h"

struct call_list {
    ARRAY_OF(struct call);
};

/* Most have one item, for which a growing array would reserve many. */
struct number_list {
    size_t count;
    int64_t items[];
};

/* Start from zero. */
struct calls {
    struct call_list settled; /* by number, from 1 */
    struct call_list pending;
    struct map by_key;  /* -> number_list */
    struct map by_path; /* -> number_list */
    struct {
        ARRAY_OF(struct window);
    } windows;
    bool has_inferred;
    int64_t first_recorded; /* the first step that is not resumed history, or 0 */
};

/* The earliest times at which calls_settle may have changed an answer; NEVER for none. */
struct calls_change {
    int64_t for_processes_ns;
    int64_t for_events_ns;
};

void calls_free(struct calls *calls);

/* The step takes effect at the next calls_settle. */
MUST_USE bool calls_set(struct calls *calls, const struct step *step, const struct places *places,
                        struct error *err);
MUST_USE bool calls_settle(struct calls *calls, struct calls_change *change, struct error *err);

const struct call *calls_get(const struct calls *calls, int64_t number);

/* The numbers of the calls with this command or path, in no order. Never NULL. */
const struct number_list *calls_with_key(const struct calls *calls, uint64_t key);
const struct number_list *calls_with_path(const struct calls *calls, const char *path, size_t size);

/* Sets of actions, for the searches below. */
#define ACTION_BIT(action) (1u << (action))
#define ANY_CALL (~ACTION_BIT(ACTION_MESSAGE))

/* The last begun of the calls whose windows meet this span of time, or NULL. */
const struct call *calls_during(const struct calls *calls, int64_t from_ns, int64_t to_ns,
                                unsigned actions);

/* The same for one moment, among the calls that were declared. */
const struct call *calls_declared_at(const struct calls *calls, int64_t time_ns, unsigned actions);

/* Walks back over the steps begun by this time: the last for `age` 0. NULL past the first. */
const struct call *calls_before(const struct calls *calls, int64_t time_ns, size_t age);
